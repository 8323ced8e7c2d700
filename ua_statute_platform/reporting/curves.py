"""The metrics tables as MLflow runs: one for each protocol, ranker and set of settings, with the year as the step."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow.compute as pc

from ..extraction.tables import CITATIONS
from ..store.fingerprint import fingerprint
from ..store.schema import Key, Table
from ..store.store import Store
from .caveats import ResultCaveats
from .exports import metric_tables
from .tracking import TrackedRun

EXPERIMENT = "ua-statute-retrieval"

Row = Mapping[str, Any]


def yearly_runs(store: Store) -> Iterator[TrackedRun]:
    curves: dict[tuple[str, str, str], list[Row]] = {}
    for table in metric_tables():
        for key in store.keys(table):
            params = json.dumps(run_params(store, table, key), sort_keys=True)
            for row in store.read_all(table, [key]).filter(pc.field("group") == "all").to_pylist():
                curves.setdefault((row["protocol"], row["ranker"], params), []).append(row)
    caveats = ResultCaveats.of(store)
    for (protocol, ranker, params), rows in curves.items():
        yield _curve(store, caveats, {"protocol": protocol, "ranker": ranker, **json.loads(params)}, rows)


def run_params(store: Store, table: Table, key: Key) -> dict[str, Any]:
    """The settings behind a partition, less the lists of what else was evaluated beside this run."""
    receipt = store.receipt(table.asset, key)
    listing = ("rankers", "protocols", "retrievers")
    return {name: value for name, value in (receipt.settings if receipt else {}).items() if not name.endswith(listing)}


def interval_points(row: Row, step: int) -> Iterator[tuple[str, int, float]]:
    for column, suffix in (("value", ""), ("ci_low", "_ci_low"), ("ci_high", "_ci_high")):
        if row[column] is not None:
            yield row["metric"] + suffix, step, row[column]


def _curve(store: Store, caveats: ResultCaveats, params: Row, rows: Sequence[Row]) -> TrackedRun:
    years = sorted({row["year"] for row in rows})
    points = [point for row in rows for point in interval_points(row, row["year"])]
    points += [("predictions", row["year"], row["predictions"]) for row in rows if row["metric"] == "mrr"]
    sampled = [year for year in years if year in caveats.sampling_rates]
    points += [("sampling_rate", year, caveats.sampling_rates[year]) for year in sampled]
    tags = {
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
