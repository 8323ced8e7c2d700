"""The metrics tables as MLflow runs: one for each protocol, ranker and set of settings, with the year as the step."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import pyarrow.compute as pc

from ..settings import Settings
from ..stages.citations import CITATIONS_STAGE
from ..stages.stage import Stage
from ..store.fingerprint import fingerprint
from ..store.schema import Key
from ..store.store import Store
from .exports import metric_tables
from .marks import Marks
from .tracking import TrackedRun

EXPERIMENT = "ua-statute-retrieval"

Row = Mapping[str, Any]


def yearly_runs(store: Store, settings: Settings, stages: Iterable[Stage]) -> Iterator[TrackedRun]:
    curves: dict[tuple[str, str, str], list[Row]] = {}
    for stage in stages:
        for table in (table for table in stage.tables if table in metric_tables()):
            for key in stage.keys(settings):
                params = json.dumps(run_params(store, stage, key), sort_keys=True)
                for row in store.read_all(table, [key]).filter(pc.field("group") == "all").to_pylist():
                    curves.setdefault((row["protocol"], row["ranker"], params), []).append(row)
    marks = Marks.of(store)
    for (protocol, ranker, params), rows in curves.items():
        yield _curve(store, marks, {"protocol": protocol, "ranker": ranker, **json.loads(params)}, rows)


def run_params(store: Store, stage: Stage, key: Key) -> dict[str, Any]:
    """The settings behind a partition, less the lists of what else was evaluated beside this run."""
    receipt = store.receipt(stage.name, key)
    listing = ("rankers", "protocols", "retrievers")
    return {name: value for name, value in (receipt.settings if receipt else {}).items() if not name.endswith(listing)}


def interval_points(row: Row, step: int) -> Iterator[tuple[str, int, float]]:
    for column, suffix in (("value", ""), ("ci_low", "_ci_low"), ("ci_high", "_ci_high")):
        if row[column] is not None:
            yield row["metric"] + suffix, step, row[column]


def _curve(store: Store, marks: Marks, params: Row, rows: Sequence[Row]) -> TrackedRun:
    years = sorted({row["year"] for row in rows})
    points = [point for row in rows for point in interval_points(row, row["year"])]
    points += [("predictions", row["year"], row["predictions"]) for row in rows if row["metric"] == "mrr"]
    sampled = [year for year in years if year in marks.sampling_rates]
    points += [("sampling_rate", year, marks.sampling_rates[year]) for year in sampled]
    tags = {
        "synthetic": str(marks.synthetic).lower(),
        "flagged_years": ", ".join(str(year) for year in years if year in marks.flagged),
        "sampled_years": ", ".join(map(str, sampled)),
    }
    if params["protocol"].startswith("paper"):
        tags["mlflow.note.content"] = "The paper's protocol, for comparison with published figures only."
    receipts = [store.receipt(CITATIONS_STAGE.name, year) for year in years]
    inputs = fingerprint([receipt.fingerprint for receipt in receipts if receipt])
    name = f"{params['protocol']} {params['ranker']}" + " (synthetic)" * marks.synthetic + " (sampled)" * bool(sampled)
    return TrackedRun(EXPERIMENT, name, params, inputs, points, tags)
