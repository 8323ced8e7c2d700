"""Housing Statute QA as MLflow runs: one for each retriever, and one for each kind of passage shown to the model."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import pyarrow.compute as pc

from ..qa.tables import HOUSING_ANSWERS, HOUSING_METRICS, HOUSING_QUESTIONS, HOUSING_STATUTES
from ..store.fingerprint import fingerprint
from ..store.store import Store
from .curves import interval_points, run_params
from .tracking import TrackedRun

EXPERIMENT = "housing-statute-qa"


def housing_runs(store: Store) -> Iterator[TrackedRun]:
    inputs = fingerprint(
        [each.fingerprint for table in (HOUSING_QUESTIONS, HOUSING_STATUTES) if (each := store.receipt(table.asset))]
    )
    for table, column in ((HOUSING_METRICS, "retriever"), (HOUSING_ANSWERS, "passages")):
        rows = store.read(table).filter(pc.field("group") == "all").sort_by(column).to_pylist()
        for (name, uses_labels), results in groupby(rows, itemgetter(column, "uses_labels")):
            yield TrackedRun(
                EXPERIMENT,
                f"{column} {name}" + " (uses labels)" * uses_labels,
                {column: name, **run_params(store, table, None)},
                inputs,
                [point for row in results for point in interval_points(row, step=0)],
                {"uses_labels": str(uses_labels).lower()},
            )
