"""The section that compares the graph rankers, and the text rankers."""

from collections.abc import Iterator

import pandas as pd

from ...evaluation.tables import TEXT_METRICS
from ...ranking.catalogue import catalogue_entry
from ...study.series import LEVEL
from ...study.tables import RANKER_COMPARISONS, TEXT_TRENDS
from ..comparing import Side, compare_sides
from ..paper.ranker_tables import hit_table
from .blocks import Block, Figure, Finding, Listing, Section
from .decay import overall_trends, trend_listing, unflagged_first, yearly_listing, years_of
from .line_charts import line_chart, line_notes, ranker_curves
from .results import Results
from .wording import interval, listed, number, p_value, span


def rankers_section(results: Results) -> Section:
    comparisons = results.frame(RANKER_COMPARISONS)
    comparisons = comparisons[comparisons["protocol"] == results.protocol]
    hits = (part for table in hit_table(results, results.last_year) for part in table.as_blocks())
    means = _means(results)
    blocks = [
        _what_each_is(means, results),
        *hits,
        *_listing(unflagged_first(comparisons), results),
        *_text_rankers(results),
    ]
    findings = [*leader_finding(comparisons, results), *_text_finding(means, results)]
    return Section("rankers", "Rankers", blocks, findings)


def _means(results: Results) -> pd.DataFrame:
    """Each ranker's mean MRR over the ordinary years, the best first."""
    texts = results.mrr(TEXT_METRICS).query("group == 'all'").assign(is_text=True)
    points = pd.concat([results.overall.assign(is_text=False), texts[texts["protocol"] == results.protocol]])
    ordinary = points[~points["year"].isin(results.excluded_years)]
    means = (ordinary if len(ordinary) else points).groupby("ranker").agg({"value": "mean", "is_text": "first"})
    return means.sort_values("value", ascending=False, kind="stable")


def _what_each_is(means: pd.DataFrame, results: Results) -> Listing:
    rows = [[f"`{name}`", number(row["value"]), catalogue_entry(name).description] for name, row in means.iterrows()]
    return Listing(f"Every ranker, under `{results.protocol}`", ["Ranker", "Mean MRR", "What it does"], rows, [1])


def _text_finding(means: pd.DataFrame, results: Results) -> Iterator[Finding]:
    texts, graphs = means["value"][means["is_text"]], means["value"][~means["is_text"]]
    if texts.empty or graphs.empty:
        return
    best, rival = texts.index[0], graphs.index[0]
    sides = Side(results.store, best), Side(results.store, rival)
    for row in compare_sides(*sides, results.protocol, by_year=False).to_pylist():
        clear = row["p_value"] is not None and row["p_value"] < LEVEL
        relation = "is level with" if not clear else "beats" if row["difference"] > 0 else "falls short of"
        yield Finding(
            f"With the decision's words, `{best}` {relation} the best graph ranker, `{rival}`.",
            f"On the same predictions their MRR differs by {number(row['difference'], '+.3f')} "
            f"({interval(row['ci_low'], row['ci_high'], '+.3f')}). The text rankers' means are "
            f"{listed(f'{value:.3f} for `{name}`' for name, value in texts.items())}.",
        )


def leader_finding(comparisons: pd.DataFrame, results: Results) -> Iterator[Finding]:
    pairs, points = unflagged_first(comparisons), results.overall
    if len(pairs) and not pairs["with_flagged"].any():
        points = points[~points["year"].isin(results.excluded_years)]
    means = points.groupby("ranker")["value"].mean().sort_values(ascending=False, kind="stable")
    if len(means) < 2:
        return
    leader, second = means.index[:2]
    standing = (
        f"Under `{results.protocol}` its mean MRR is {means.iloc[0]:.3f}, against {means.iloc[1]:.3f} for `{second}`."
    )
    own = pairs[pairs["ranker"] == leader].set_index("rival")
    if second not in own.index:
        yield Finding(f"`{leader}` scores highest, in a comparison that was not tested.", standing)
        return
    row = own.loc[second]
    paired = f"It is ahead in {row.wins} of {years_of(row, results)} (paired test, {p_value(row.p_value)})."
    if level := [f"`{rival}`" for rival in means.index[1:] if not own["p_value"].get(rival, 1) < LEVEL]:
        yield Finding(f"`{leader}` scores highest, but not clearly above {listed(level)}.", f"{standing} {paired}")
    else:
        yield Finding(f"`{leader}` leads the graph rankers.", f"{standing} {paired}")


def _listing(pairs: pd.DataFrame, results: Results) -> Iterator[Listing]:
    """Each ranker against the nearest one below it."""
    if pairs.empty:
        return
    nearest = pairs.sort_values("difference", kind="stable").drop_duplicates("ranker")
    beaten = nearest["ranker"].map(pairs["ranker"].value_counts())
    rows = [
        [
            f"`{row.ranker}`",
            f"`{row.rival}`",
            number(row.difference, "+.3f"),
            span(row.difference_low, row.difference_high, "+.3f"),
            f"{row.wins} of {row.years}",
            p_value(row.p_value),
        ]
        for row in nearest.loc[beaten.sort_values(ascending=False, kind="stable").index].itertuples()
    ]
    caption = f"Each graph ranker against the next, under `{results.protocol}`, over {years_of(pairs.iloc[0], results)}"
    header = ["Ranker", "Next", "Lead in MRR", "95% interval", "Years ahead", "Corrected test"]
    yield Listing(caption, header, rows, numeric=range(2, 6))


def _text_rankers(results: Results) -> Iterator[Block]:
    points = results.mrr(TEXT_METRICS).query("group == 'all'")
    if points.empty:
        yield results.why_missing(TEXT_METRICS, "text ranker was evaluated")
        return
    protocol = results.protocol if (points["protocol"] == results.protocol).any() else points["protocol"].iloc[0]
    points = points[points["protocol"] == protocol]
    curves = ranker_curves(points)
    embeds = [f"`{name}`" for name in points["ranker"].unique() if catalogue_entry(name).embeds]
    embedded = [f"The model of {listed(embeds)} is {results.model_of(TEXT_METRICS)}."] if embeds else []
    yield (
        "The text rankers read the decision with its citations removed; `fusion` is also given the other citations. "
        "They score a sample of each snapshot, so they are not in the tests above."
    )
    yield Figure(
        "text_rankers",
        "Finding the article from the decision's words",
        f"MRR of each text ranker under `{protocol}`, with 95% intervals",
        points,
        lambda canvas: line_chart(canvas, curves, results, 260),
        ["Scored on a sample of each year's snapshot.", *embedded, *line_notes(results, reforms=True)],
    )
    yield from yearly_listing(points, "text", results)
    trends = overall_trends(results.frame(TEXT_TRENDS))
    yield from trend_listing(trends[trends["protocol"] == protocol], "ranker", results)
    errors = (results.store.summary(TEXT_METRICS.name, year).get("error") for year in results.years)
    if error := next(filter(None, errors), None):
        yield f"Not all could be scored: {error}"
