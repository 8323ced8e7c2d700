"""The tables of the data, of the change over the years, and of drift."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from ...codes.catalogue import CODES
from ...drift.tables import GROUP_DRIFT
from ...evaluation.breakdowns import PAPER_BINS, SHARE_BINS
from ...graph.tables import SNAPSHOT
from ...study.tables import DECAY_TRENDS, DECAY_VERDICT
from ..report.decay import unflagged_first
from ..report.results import Results
from .cells import STARS_NOTE, Cell, PaperTable, stars

_TREND_NOTE = (
    f"{STARS_NOTE} The trend is the change along a line through all the years, and its test allows for autocorrelation."
)
MOST_GROUPS = 20


def data_table(results: Results) -> Iterator[PaperTable]:
    summaries = {year: each for year in results.years if (each := results.store.summary(SNAPSHOT.name, year))}
    rows: list[list[str | Cell]] = [
        [results.year_label(year), *(Cell(each[name], spec=",") for name in ("decisions", "articles", "edges"))]
        for year, each in summaries.items()
    ]
    if rows:
        header = ["Year", "Decisions", "Articles", "Citations"]
        yield PaperTable("snapshots", "The yearly snapshots", header, rows, results.year_notes)


def verdict_table(results: Results) -> Iterator[PaperTable]:
    rows: list[list[str | Cell]] = [
        [
            f"`{row.ranker}`",
            Cell(row.raw_change, spec="+.0%"),
            Cell(row.adjusted_change, row.ci_low, row.ci_high, "+.0%", stars(row.p_value)),
            row.verdict,
        ]
        for row in results.frame(DECAY_VERDICT).query("periods > 0").itertuples()
    ]
    if rows:
        caption = "The change in MRR under `strict`, raw and with the years made alike, with its 95% interval"
        yield PaperTable("verdict", caption, ["Ranker", "Raw", "Like for like", "Verdict"], rows, [STARS_NOTE])


def change_tables(results: Results) -> Iterator[PaperTable]:
    trends = unflagged_first(results.frame(DECAY_TRENDS).query("control == 'none' and metric == 'mrr'"))
    own = trends[trends["ranker"] == results.ranker]
    of_ranker = f"MRR of `{results.ranker}`"
    overall = own.query("group == 'all'")
    yield from _changes(
        "protocols", f"{of_ranker} under each protocol", "Protocol", overall, lambda row: f"`{row.protocol}`"
    )
    own, under = own[own["protocol"] == results.protocol], f"{of_ranker} under `{results.protocol}`"
    by_group = own.set_index("group", drop=False)
    sizes = results.groups.groupby("group")["predictions"].sum().sort_values(ascending=False, kind="stable")
    codes = [group for group in sizes.index if group.startswith("code=") and group in by_group.index][:MOST_GROUPS]
    bins = [group for name in SHARE_BINS | PAPER_BINS if (group := f"bin={name}") in by_group.index]
    yield from _changes("by_code", f"{under} by the hidden article's code", "Code", by_group.loc[codes], _group_name)
    yield from _changes(
        "by_frequency", f"{under} by how often it is cited", "Cited by", by_group.loc[bins], _group_name
    )


def drift_table(results: Results) -> Iterator[PaperTable]:
    groups = results.frame(GROUP_DRIFT).sort_values("mean_drift", ascending=False, kind="stable")
    rows: list[list[str | Cell]] = [
        [
            _group_name(row) or "All",
            Cell(row.mean_drift, marks=stars(row.p_value)),
            Cell(row.mean_noise_floor),
            Cell(row.articles, spec=","),
            Cell(row.drifted, spec=","),
        ]
        for row in groups.itertuples()
    ]
    if rows:
        caption = f"Mean embedding drift by code, from {groups['year_from'].iloc[0]} to {groups['year_to'].iloc[0]}"
        notes = [
            f"{STARS_NOTE} Each is of a permutation test of the code's articles together, corrected for the codes."
        ]
        yield PaperTable("drift_by_code", caption, ["Code", "Drift", "Noise floor", "Articles", "Drifted"], rows, notes)


def _changes(
    name: str, caption: str, named: str, trends: pd.DataFrame, label: Callable[[Any], str]
) -> Iterator[PaperTable]:
    rows: list[list[str | Cell]] = [
        [
            label(row),
            f"{row.year_from}–{row.year_to}",
            Cell(row.value_from),
            Cell(row.value_to),
            Cell(row.relative_change, row.relative_change_low, row.relative_change_high, "+.0%"),
            Cell(row.trend_change, row.trend_change_low, row.trend_change_high, "+.0%", stars(row.p_value)),
        ]
        for row in trends.itertuples()
    ]
    if rows:
        header = [named, "Years", "First", "Last", "Change", "Trend"]
        yield PaperTable(name, f"{caption}, with 95% intervals and nothing held equal", header, rows, [_TREND_NOTE])


def _group_name(row: Any) -> str:
    """A code of Ukraine goes by its English name, which any LaTeX can set."""
    kind, _, name = row.group.partition("=")
    return CODES[name].english if kind == "code" and name in CODES else str(name).replace("`", "'")
