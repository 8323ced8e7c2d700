"""The section that leads the report: the verdict on decay, the parts of the raw change, and the two curves."""

from collections.abc import Iterator
from math import nan

import pandas as pd

from ...evaluation.tables import EVALUATION_METRICS
from ...study.series import LEVEL
from ...study.tables import DECAY_CONTROLS, DECAY_PARTS, DECAY_STEPS, DECAY_VERDICT, LEFT, LIKE_FOR_LIKE, STEPS
from ..verdict_words import PART_NAMES, Row, evidence, headline, percent, waterfall_rows
from .blocks import Block, Figure, Finding, Listing, Section
from .canvas import BLUE, GREY
from .line_charts import Curve, line_chart, line_notes
from .results import Results
from .waterfall import Part, waterfall
from .wording import interval, p_value, span

INTRODUCTION = (
    "One article that a decision cites is hidden, and a ranker orders all articles from the others. The mean "
    "reciprocal rank (MRR) is 1 if the hidden article always comes first, and 0.1 if it always comes tenth. It also "
    "depends on what courts decide: more routine cases raise it, though the law is no easier to find. So the verdict "
    "rests on years that are made alike."
)


def verdict_section(results: Results) -> Section:
    verdicts = results.store.read(DECAY_VERDICT).to_pylist()
    verdict = leading_verdict(results)
    if verdict is None or not verdict["periods"]:
        finding = _without_verdict(results)
        return Section("verdict", "Verdict", [INTRODUCTION if len(results.overall) else finding.evidence], [finding])
    parts = [row for row in results.store.read(DECAY_PARTS).to_pylist() if row["ranker"] == verdict["ranker"]]
    steps = results.frame(DECAY_STEPS).query(f"control == '{LEFT}'")
    steps = steps[steps["ranker"] == verdict["ranker"]]
    blocks = [*_waterfall(verdict, parts), INTRODUCTION, _curves(verdict, results), *_steps(steps), *_others(verdicts)]
    jumps = [
        f"In {row.year} it jumps by {percent(row.change)} ({interval(row.ci_low, row.ci_high, '+.0%')})."
        for row in steps[steps["p_value"] < LEVEL].itertuples()
    ]
    return Section(
        "verdict", "Verdict", blocks, [Finding(headline(verdict), " ".join([evidence(verdict, parts), *jumps]))]
    )


def leading_verdict(results: Results) -> Row | None:
    verdicts: list[Row] = results.store.read(DECAY_VERDICT).to_pylist()
    return min(verdicts, key=lambda row: row["ranker"] != results.ranker, default=None)


def verdict_in_brief(results: Results) -> str:
    rows = [row for row in results.store.read(DECAY_VERDICT).to_pylist() if row["periods"]]
    return "; ".join(f"{percent(row['adjusted_change'])}, {row['verdict']}" for row in rows) or "not tested"


def _without_verdict(results: Results) -> Finding:
    if results.overall.empty:
        reason = results.why_missing(EVALUATION_METRICS, "year could be evaluated")
        return Finding("There are no results on the decisions yet.", reason)
    points = results.groups.query("group == 'all'")
    last = points.iloc[-1]
    level = (
        f"Under `{results.protocol}`, `{results.ranker}` has an MRR of {last.value:.3f} in {last.year} "
        f"({interval(last.ci_low, last.ci_high)})."
    )
    if len(points) == 1:
        return Finding("One year cannot show decay.", level)
    return Finding("The trend has not been tested.", f"{level} {results.why_missing(DECAY_CONTROLS, 'verdict')}")


def _waterfall(verdict: Row, parts: list[Row]) -> Iterator[Block]:
    if not parts:
        return
    total = Part("Raw change", verdict["raw_change"], nan, nan)
    bars = [Part(PART_NAMES[p["part"]], p["change"], p["ci_low"], p["ci_high"], bool(p["idle"])) for p in parts]
    years = {name: verdict[name] for name in ("year_from", "year_to")}
    yield Figure(
        "waterfall",
        "From the raw change to what is left",
        f"The change in the MRR of `{verdict['ranker']}` from {verdict['year_from']} to {verdict['year_to']} along its "
        "trend line, and the part that goes as each thing is held equal, with 95% intervals",
        pd.DataFrame([{"ranker": verdict["ranker"], "part": "raw", "change": total.change}, *parts]).assign(**years),
        lambda canvas: waterfall(canvas, total, bars),
        ["The parts add up to the raw change. How it is shared among them depends on their order."],
        by_year=False,
        spans_years=True,
    )
    yield Listing("The parts as a table", ["Part", "Change", "95% interval"], waterfall_rows(verdict, parts), [1], True)


def _curves(verdict: Row, results: Results) -> Figure:
    points = results.frame(LIKE_FOR_LIKE)
    points = points[(points["ranker"] == verdict["ranker"]) & points["step"].isin(["raw", STEPS[-1]])]
    styles = {STEPS[-1]: ("like for like", BLUE), "raw": ("raw", GREY)}
    curves = [Curve(styles[step][0], own, styles[step][1]) for step, own in points.groupby("step")]
    notes = ["Only the slopes compare: the matched years are smaller, and count a run of articles as one."]
    if size := verdict["matched_decisions"]:
        notes.append(f"Each gives {size:,} decisions, the same number from each kind.")
    return Figure(
        "like_for_like",
        "The curve as it stands, and with the years made alike",
        f"MRR of `{verdict['ranker']}` under `strict`, with 95% intervals",
        points,
        lambda canvas: line_chart(canvas, curves, results, 240),
        [*notes, *results.period_notes, *line_notes(results, reforms=True)],
    )


def _steps(steps: pd.DataFrame) -> Iterator[Listing]:
    rows = [
        [str(row.year), percent(row.change), span(row.ci_low, row.ci_high, "+.0%"), p_value(row.p_value)]
        for row in steps.itertuples()
    ]
    if rows:
        header = ["First year after", "Step", "95% interval", "Corrected test"]
        yield Listing("Steps of the like-for-like curve at reforms, beyond its trend", header, rows, range(1, 4))


def _others(verdicts: list[Row]) -> Iterator[Listing]:
    rows = [
        [
            f"`{row['ranker']}`",
            percent(row["raw_change"]),
            percent(row["adjusted_change"]),
            span(row["ci_low"], row["ci_high"], "+.0%"),
            row["verdict"],
        ]
        for row in verdicts
    ]
    if len(rows) > 1:
        header = ["Ranker", "Raw change", "Like for like", "95% interval", "Verdict"]
        yield Listing("The verdict for each ranker of the study", header, rows, range(1, 4))
