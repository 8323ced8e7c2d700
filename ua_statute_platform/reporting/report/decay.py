"""The section on the raw curves: each ranker's MRR by year, and its trend with nothing held equal."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from ...evaluation.tables import WHOLE_YEAR
from ...study.tables import DECAY_TRENDS, DECAY_VERDICT
from .blocks import Block, Figure, Listing, Section
from .line_charts import line_chart, line_notes, ranker_curves
from .results import Results
from .wording import NOTHING, counted, number, p_value, span, year_ranges

INTRODUCTION = "These curves hold nothing equal, so a trend in them may be a change in what courts decide."
SAMPLED = (
    "A sample's MRR is not its year's: it lacks the rare articles, which are the hard ones, and its models learn from "
    "less. Where it can be, the whole year's is estimated."
)


def decay_section(results: Results) -> Section:
    curves = ranker_curves(results.overall, results.ranker)
    of_samples = " in each year's sample" * bool(results.caveats.sampling_rates)
    figure = Figure(
        "decay",
        "How well the hidden article is found, year by year",
        f"MRR of each ranker{of_samples} under `{results.protocol}`, with 95% intervals",
        results.overall,
        lambda canvas: line_chart(canvas, curves, results),
        line_notes(results, reforms=True),
    )
    trends = overall_trends(results.frame(DECAY_TRENDS))
    listings = trend_listing(trends[trends["protocol"] == results.protocol], "ranker", results)
    return Section(
        "decay",
        "Raw curves",
        [
            INTRODUCTION,
            figure,
            *yearly_listing(results.overall, "graph", results),
            *listings,
            *_beside_verdict(trends, results),
            *_whole_years(results),
        ],
    )


def yearly_listing(points: pd.DataFrame, kind: str, results: Results) -> Iterator[Listing]:
    """Every point of a figure of rankers, with its interval."""
    cells = points.assign(
        cell=[f"{row.value:.3f}\n{span(row.ci_low, row.ci_high, '.3f')}" for row in points.itertuples()]
    )
    order = points.groupby("ranker")["value"].mean().sort_values(ascending=False, kind="stable").index
    table = cells.pivot(index="year", columns="ranker", values="cell")[order].fillna(NOTHING)
    rows = [[f"{year}{', atypical' * (year in results.excluded_years)}", *row] for year, *row in table.itertuples()]
    caption = f"Each {kind} ranker's MRR in each year, with its 95% interval"
    yield Listing(caption, ["Year", *(f"`{name}`" for name in order)], rows, range(1, len(order) + 1), folded=True)


def _beside_verdict(trends: pd.DataFrame, results: Results) -> Iterator[str]:
    """Why the verdict gives another raw change for a ranker of this table, if it does."""
    yearly = (
        trends.query("protocol == 'strict'").set_index("ranker")["trend_change"] if results.protocol == "strict" else {}
    )
    for row in results.frame(DECAY_VERDICT).dropna(subset="raw_change").itertuples():
        if (own := number(row.raw_change, "+.0%")) != number(yearly.get(row.ranker, row.raw_change), "+.0%"):
            points = "periods of pooled years" if results.period_notes else "years"
            yield (
                f"The verdict starts from another curve of `{row.ranker}`, which changes by {own}: it has only the "
                f"{row.periods} {points} of {row.year_from}–{row.year_to} that can be made alike, and at most "
                f"{results.settings.study_sample:,} decisions of each."
            )


def unflagged_first(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows that leave the flagged years out, unless too few years were left to give any."""
    without = rows[~rows["with_flagged"]]
    return without if len(without) else rows


def years_of(row: Any, results: Results) -> str:
    """The years that a row of the study rests on."""
    if not results.excluded_years:
        return counted(row.years, "year")
    return f"{row.years} years, flagged ones among them" if row.with_flagged else f"{row.years} unflagged years"


def overall_trends(trends: pd.DataFrame) -> pd.DataFrame:
    """Of rows like those of `decay_trends`, the ones of whole, uncontrolled MRR curves."""
    return unflagged_first(trends.query("control == 'none' and group == 'all' and metric == 'mrr'"))


def trend_listing(trends: pd.DataFrame, named_by: str, results: Results) -> Iterator[Listing]:
    """A row for each curve, named by its `ranker` or its `protocol`."""
    if trends.empty:
        return
    rows = [
        [
            f"`{getattr(row, named_by)}`",
            str(row.years),
            number(row.trend_change, "+.0%"),
            span(row.trend_change_low, row.trend_change_high, "+.0%"),
            NOTHING if pd.isna(row.p_value) else p_value(row.p_value),
            NOTHING if pd.isna(row.verdict) else row.verdict,
            NOTHING if pd.isna(row.change_points) else row.change_points or "none",
        ]
        for row in trends.sort_values("value_to", ascending=False, kind="stable").itertuples()
    ]
    flagged = ", flagged years left out" * (bool(results.excluded_years) and not trends["with_flagged"].any())
    header = [named_by.capitalize(), "Years", "Change", "95% interval", "Test", "Raw verdict", "New levels from"]
    yield Listing(
        f"Change along the trend line of the years {year_ranges(results.span)}, with nothing held equal{flagged}",
        header,
        rows,
        numeric=range(1, 5),
    )


def _whole_years(results: Results) -> Iterator[Block]:
    if not results.caveats.sampling_rates:
        return
    yield SAMPLED
    measured = results.groups.query("group == 'all'").set_index("year")["value"]
    rows = [
        [str(row.year), number(measured[row.year]), number(row.value), span(row.ci_low, row.ci_high, ".3f")]
        for row in results.groups[results.groups["group"] == WHOLE_YEAR].itertuples()
    ]
    if rows:
        header = ["Year", "The sample's", "The whole year's, estimated", "Interval"]
        yield Listing(f"MRR of `{results.ranker}` in the sampled years", header, rows, numeric=range(1, 4))
