"""The tables that set rankers and variants side by side. Their marks come from paired tests over cases."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

import pandas as pd

from ...evaluation.intervals import holm
from ...evaluation.tables import EVALUATION_METRICS, HIT_CUTOFFS, TEXT_METRICS
from ...store.store import Store
from ..comparing import Side, compare_sides, scored_rankers
from ..report.results import Results
from .cells import STARS_NOTE, Cell, PaperTable, stars


def hit_table(results: Results, year: int) -> Iterator[PaperTable]:
    """Hit@k and MRR of every ranker in one year, the best first."""
    rows = _overall(results)
    rows = rows[rows["year"] == year].set_index(["ranker", "metric"])
    if rows.empty:
        return
    order = rows.xs("mrr", level="metric")["value"].sort_values(ascending=False, kind="stable").index.tolist()
    p_values = [_p_values(results, *pair, [year]).get(year, 1) for pair in pairwise(order)]
    marks = dict(zip(order, map(stars, holm(p_values)), strict=False))
    best = rows.groupby("metric")["value"].max()

    def cell(ranker: str, metric: str) -> Cell:
        row = rows.loc[ranker, metric]
        own = marks.get(ranker, "") if metric == "mrr" else ""
        return Cell(row["value"], row["ci_low"], row["ci_high"], marks=own, bold=row["value"] == best[metric])

    metrics = {"mrr": "MRR"} | {f"hit_at_{cutoff}": f"Hit@{cutoff}" for cutoff in HIT_CUTOFFS}
    yield PaperTable(
        "hit_at_k",
        f"MRR and Hit@k in {year} under `{results.protocol}`, with 95% intervals",
        ["Ranker", *metrics.values(), "Predictions"],
        [
            [f"`{name}`", *(cell(name, each) for each in metrics), Cell(rows["predictions"][name, "mrr"], spec=",")]
            for name in order
        ],
        [f"{STARS_NOTE} Each is of a paired test of MRR against the next row, with Holm's correction."],
    )


def yearly_tables(results: Results) -> Iterator[PaperTable]:
    for name, table, what in (("mrr_by_year", EVALUATION_METRICS, "graph"), ("text_by_year", TEXT_METRICS, "text")):
        rows = results.mrr(table).query("group == 'all'")
        rows = rows[rows["protocol"] == results.protocol]
        if rows.empty:
            continue
        order = rows.groupby("ranker")["value"].mean().sort_values(ascending=False, kind="stable").index.tolist()
        p_values = _p_values(results, order[0], order[1], None) if order[1:] else {}
        best, cells = rows.groupby("year")["value"].max(), {}
        for row in rows.itertuples():
            marks = stars(p_values.get(row.year)) * (row.ranker == order[0])
            cells[row.year, row.ranker] = Cell(
                row.value, row.ci_low, row.ci_high, ".3f", marks, row.value == best[row.year]
            )
        tested = [
            f"{STARS_NOTE} Each is of a paired test against `{each}`, corrected over the years." for each in order[1:2]
        ]
        yield PaperTable(
            name,
            f"MRR of the {what} rankers by year under `{results.protocol}`, with 95% intervals",
            ["Year", *(f"`{ranker}`" for ranker in order)],
            [
                [results.year_label(year), *(cells.get((year, each), Cell(None)) for each in order)]
                for year in best.index
            ],
            [*tested, *results.year_notes],
        )


def variant_table(results: Results, variants: Mapping[str, Store]) -> Iterator[PaperTable]:
    """Each variant against the home's own results, over all their common years."""
    rows = []
    for name, store in variants.items():
        for ranker, ranks in scored_rankers(store, results.protocol).items():
            if store.variant_root(ranks.asset) and (not results.only_rankers or ranker in results.only_rankers):
                sides = Side(store, ranker), Side(results.store, ranker)
                rows += [(name, row) for row in compare_sides(*sides, results.protocol, by_year=False).to_pylist()]
    corrected = holm([1 if row["p_value"] is None else row["p_value"] for _, row in rows])
    cells: list[list[str | Cell]] = [
        [
            f"`{name}`",
            f"`{row['ranker']}`",
            Cell(row["difference"], row["ci_low"], row["ci_high"], "+.3f", stars(p_value)),
            Cell(row["a"]),
            Cell(row["b"]),
            Cell(row["shared"] / max(row["predictions_a"], row["predictions_b"]), spec=".0%"),
        ]
        for (name, row), p_value in zip(rows, corrected, strict=True)
    ]
    if cells:
        yield PaperTable(
            "variants",
            f"Each variant's MRR against the main settings' under `{results.protocol}`, all years pooled",
            ["Variant", "Ranker", "Difference", "MRR", "Main MRR", "Shared predictions"],
            cells,
            [f"{STARS_NOTE} The tests and 95% intervals draw the same cases on both sides, with Holm's correction."],
        )


def _overall(results: Results) -> pd.DataFrame:
    rows = pd.concat([results.frame(EVALUATION_METRICS), results.frame(TEXT_METRICS)]).query("group == 'all'")
    return rows[rows["protocol"] == results.protocol]


def _p_values(results: Results, first: str, second: str, years: list[int] | None) -> dict[int, float]:
    sides = Side(results.store, first), Side(results.store, second)
    rows = compare_sides(*sides, results.protocol, years=years, pooled=False).to_pylist()
    return {row["year"]: row["p_value"] for row in rows if row["p_value"] is not None}
