"""The section on decay: each ranker's MRR by year, and its trend."""

from typing import Any

import pandas as pd

from ...evaluation.tables import EVALUATION_METRICS
from ...study.series import FEWEST_YEARS, LEVEL
from ...study.tables import DECAY_TRENDS
from .blocks import Figure, Finding, Listing, Section
from .line_charts import BASELINES, line_chart, line_notes, ranker_curves
from .results import Results
from .wording import NOTHING, counted, interval, number, p_value, span

INTRODUCTION = (
    "One article that a decision cites is hidden, and a ranker orders all articles from the others. The mean "
    "reciprocal rank (MRR) is 1 if the hidden article always comes first, and 0.1 if it always comes tenth."
)


def decay_section(results: Results) -> Section:
    if results.overall.empty:
        reason = results.why_missing(EVALUATION_METRICS, "year could be evaluated")
        findings = [Finding("There are no results on the decisions yet.", reason)] if results.years else []
        return Section("decay", "Decay", [reason], findings)
    curves = ranker_curves(results.overall, results.ranker)
    figure = Figure(
        "decay",
        "How well the hidden article is found, year by year",
        f"MRR of each ranker under `{results.protocol}`, with 95% intervals",
        results.overall,
        lambda canvas: line_chart(canvas, curves, results),
        line_notes(results, reforms=True),
    )
    trends = results.frame(DECAY_TRENDS).query("control == 'none' and group == 'all' and metric == 'mrr'")
    trends = trends[trends["protocol"] == results.protocol]
    listings = [_trend_listing(trends, results)] if len(trends) else []
    return Section("decay", "Decay", [INTRODUCTION, figure, *listings], [decay_finding(trends, results)])


def unflagged_first(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows that leave the flagged years out, unless too few years were left to give any."""
    without = rows[~rows["with_flagged"]]
    return without if len(without) else rows


def years_of(row: Any, results: Results) -> str:
    """The years that a row of the study rests on."""
    if not results.excluded_years:
        return counted(row.years, "year")
    return f"{row.years} years, flagged ones among them" if row.with_flagged else f"{row.years} unflagged years"


def decay_finding(trends: pd.DataFrame, results: Results) -> Finding:
    name, own = f"`{results.ranker}`", trends[trends["ranker"] == results.ranker]
    if own.empty:
        points = results.groups.query("group == 'all'")
        last = points.iloc[-1]
        return Finding(
            "One year cannot show decay." if len(points) == 1 else "The trend has not been tested.",
            f"Under `{results.protocol}`, {name} has an MRR of {last.value:.3f} in {last.year} "
            f"({interval(last.ci_low, last.ci_high)}).",
        )
    row = unflagged_first(own).iloc[0]
    change = (
        f"Under `{results.protocol}`, the MRR of {name} went from {row.value_from:.3f} in {row.year_from} to "
        f"{row.value_to:.3f} in {row.year_to}, a change of {number(row.relative_change, '+.0%')} "
        f"({interval(row.relative_change_low, row.relative_change_high, '+.0%')})."
    )
    if pd.isna(row.p_value):
        lacking = f"A trend test needs {FEWEST_YEARS} years, and there are {years_of(row, results)}."
        return Finding("There are too few years to tell whether there is decay.", f"{change} {lacking}")
    direction = _direction(row)
    headline = {
        "falls": "There is decay: the hidden article gets harder to find.",
        "rises": "There is no decay: the hidden article gets easier to find.",
    }.get(direction, "No trend is established, which does not rule one out.")
    test = f"Over {years_of(row, results)} the slope is {number(row.slope, '+.4f')} a year ({p_value(row.p_value)})."
    doubts = [
        f"With the flagged years, MRR {_direction(other)} ({p_value(other.p_value)})."
        for other in own[own["with_flagged"]].itertuples()
        if _direction(other) != direction
    ]
    doubts += [
        f"The MRR of `{other.ranker}` {_direction(other)} ({p_value(other.p_value)})."
        for other in unflagged_first(trends).itertuples()
        if other.ranker not in BASELINES and not pd.isna(other.p_value) and _direction(other) != direction
    ]
    return Finding(headline, " ".join([change, test, *doubts]))


def _direction(trend: Any) -> str:
    if not trend.p_value < LEVEL:
        return "has no established trend"
    return "falls" if trend.tau < 0 else "rises"


def _trend_listing(trends: pd.DataFrame, results: Results) -> Listing:
    shown = unflagged_first(trends).sort_values("value_to", ascending=False, kind="stable")
    rows = [
        [
            f"`{row.ranker}`",
            f"{row.value_from:.3f} ({row.year_from})",
            f"{row.value_to:.3f} ({row.year_to})",
            number(row.relative_change, "+.0%"),
            span(row.relative_change_low, row.relative_change_high, "+.0%"),
            "too few years" if pd.isna(row.p_value) else p_value(row.p_value),
            NOTHING if pd.isna(row.change_points) else row.change_points or "none",
        ]
        for row in shown.itertuples()
    ]
    caption = f"Change and trend under `{results.protocol}`, over {years_of(shown.iloc[0], results)}"
    header = ["Ranker", "From", "To", "Change", "95% interval", "Trend", "New levels from"]
    return Listing(caption, header, rows, numeric=range(1, 6))
