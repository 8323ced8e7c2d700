"""The metrics tables as MLflow runs: one for each protocol, ranker and set of settings, with the year as the step."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from statistics import fmean, median
from typing import Any

import pyarrow.compute as pc

from ..extraction.tables import CITATIONS
from ..store.fingerprint import fingerprint
from ..store.schema import Key, Table
from ..store.settings import running_year
from ..store.store import Store
from ..study.year_flags import flag_rows
from .caveats import ResultCaveats
from .exports import metric_tables
from .report.wording import year_ranges
from .tracking import TrackedRun

EXPERIMENT = "ua-statute-retrieval"
SUMMARISED_METRICS = ("mrr", "hit_at_10")

Row = Mapping[str, Any]


def yearly_runs(store: Store, variant: str | None = None) -> Iterator[TrackedRun]:
    """For a variant, the runs of the tables that are its own."""
    curves: dict[tuple[str, str, str], list[Row]] = {}
    for table in (each for each in metric_tables() if not variant or store.variant_root(each.asset)):
        for key in store.keys(table):
            params = json.dumps(run_params(store, table, key), sort_keys=True)
            for row in store.read_all(table, [key]).filter(pc.field("group") == "all").to_pylist():
                curves.setdefault((row["protocol"], row["ranker"], params), []).append(row)
    # Not read from `year_flags`, or building that table would make new runs of the same results.
    flagged = {row["year"] for row in flag_rows(store).to_pylist() if row["flagged"]}
    caveats = replace(ResultCaveats.of(store), flagged=flagged)
    for (protocol, ranker, params), rows in curves.items():
        run = _curve(store, caveats, {"protocol": protocol, "ranker": ranker, **json.loads(params)}, rows)
        yield replace(run, name=f"{variant}: {run.name}", params={**run.params, "variant": variant}) if variant else run


def run_params(store: Store, table: Table, key: Key) -> dict[str, Any]:
    """The settings behind a partition, less the lists of what else was evaluated beside this run."""
    receipt = store.receipt(table.asset, key)
    listing = ("rankers", "protocols", "retrievers")
    return {name: value for name, value in (receipt.settings if receipt else {}).items() if not name.endswith(listing)}


def interval_points(row: Row, step: int) -> Iterator[tuple[str, int, float]]:
    for column in ("value", "ci_low", "ci_high", "seed_sd"):
        if row.get(column) is not None:
            yield f"{row['metric']}_{column}".removesuffix("_value"), step, row[column]


def _summary_points(rows: Sequence[Row], years: Collection[int]) -> Iterator[tuple[str, int, float]]:
    """Each curve's mean, its change from the first of these years to the last, and Sen's slope a year."""
    for metric in SUMMARISED_METRICS:
        curve = sorted((row["year"], row["value"]) for row in rows if row["metric"] == metric and row["year"] in years)
        yield f"{metric}_mean", 0, fmean(value for _, value in curve)
        if slopes := [(last - first) / (end - start) for (start, first), (end, last) in combinations(curve, 2)]:
            yield f"{metric}_change", 0, curve[-1][1] - curve[0][1]
            yield f"{metric}_slope", 0, median(slopes)


def _curve(store: Store, caveats: ResultCaveats, params: Row, rows: Sequence[Row]) -> TrackedRun:
    years = sorted({row["year"] for row in rows})
    points = [point for row in rows for point in interval_points(row, row["year"])]
    points += [("predictions", row["year"], row["predictions"]) for row in rows if row["metric"] == "mrr"]
    sampled = [year for year in years if year in caveats.sampling_rates]
    points += [("sampling_rate", year, caveats.sampling_rates[year]) for year in sampled]
    ordinary = [year for year in years if year not in caveats.flagged and year != running_year()] or years
    points += _summary_points(rows, ordinary)
    tags = {
        "years": year_ranges(ordinary),
        "synthetic": str(caveats.synthetic).lower(),
        "flagged_years": ", ".join(str(year) for year in years if year in caveats.flagged),
        "sampled_years": ", ".join(map(str, sampled)),
    }
    if params["protocol"].startswith("paper"):
        tags["mlflow.note.content"] = "The paper's protocol, for comparison with published figures only."
    receipts = [store.receipt(CITATIONS.name, year) for year in years]
    inputs = fingerprint([receipt.fingerprint for receipt in receipts if receipt])
    name = (
        f"{params['protocol']} {params['ranker']}" + " (synthetic)" * caveats.synthetic + " (sampled)" * bool(sampled)
    )
    return TrackedRun(EXPERIMENT, name, params, inputs, points, tags)
