"""Housing Statute QA as MLflow runs: one for each retriever, and one for each kind of passage shown to the model."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import pyarrow.compute as pc

from ..stages.housing import HOUSING_ANSWERS_STAGE, HOUSING_METRICS_STAGE, HOUSING_RETRIEVAL_STAGE
from ..store.fingerprint import fingerprint
from ..store.store import Store
from ..store.tables.housing import HOUSING_ANSWERS, HOUSING_METRICS, HOUSING_RETRIEVAL
from .curves import interval_points, run_params
from .tracking import TrackedRun

EXPERIMENT = "housing-statute-qa"


def housing_runs(store: Store) -> Iterator[TrackedRun]:
    retrieval = run_params(store, HOUSING_RETRIEVAL_STAGE, next(iter(store.keys(HOUSING_RETRIEVAL)), None))
    inputs = fingerprint(
        [each.fingerprint for need in HOUSING_RETRIEVAL_STAGE.needs if (each := store.receipt(need.name))]
    )
    for stage, table, column in (
        (HOUSING_METRICS_STAGE, HOUSING_METRICS, "retriever"),
        (HOUSING_ANSWERS_STAGE, HOUSING_ANSWERS, "passages"),
    ):
        rows = store.read(table).filter(pc.field("group") == "all").sort_by(column).to_pylist()
        for (name, uses_labels), results in groupby(rows, itemgetter(column, "uses_labels")):
            yield TrackedRun(
                EXPERIMENT,
                f"{column} {name}" + " (uses labels)" * uses_labels,
                {column: name, **retrieval, **run_params(store, stage, None)},
                inputs,
                [point for row in results for point in interval_points(row, step=0)],
                {"uses_labels": str(uses_labels).lower()},
            )
