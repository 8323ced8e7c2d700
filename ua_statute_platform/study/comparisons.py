"""Rankers compared in pairs, year by year."""

from collections.abc import Collection
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.special import stdtr, stdtrit

from ..evaluation.intervals import holm
from .series import LEVEL
from .tables import RANKER_COMPARISONS
from .trends import with_and_without


def compare_rankers(metrics: pa.Table, flagged: Collection[int]) -> pa.Table:
    """Rows of `ranker_comparisons`.

    The question is about the mean over these very years. Their sampling errors are independent, and a true difference
    that moves with the years only widens the interval, so the plain paired test errs on the safe side.
    """
    rows = []
    for with_flagged, points in with_and_without(
        metrics.to_pandas().query("group == 'all' and metric == 'mrr'"), flagged
    ):
        for protocol, own in points.groupby("protocol"):
            by_year = own.pivot(index="year", columns="ranker", values="value")
            pairs = [pair for names in combinations(by_year.columns, 2) if (pair := _paired(by_year[list(names)]))]
            for pair, p_value in zip(pairs, holm([pair["p_value"] for pair in pairs]), strict=True):
                pair["p_value"] = p_value
            rows += [{"protocol": protocol, "with_flagged": with_flagged, **pair} for pair in pairs]
    return pa.Table.from_pylist(rows, RANKER_COMPARISONS.schema)


def _paired(two: pd.DataFrame) -> dict[str, Any] | None:
    two = two.dropna()
    if len(two) < 2:
        return None
    ranker, rival = two.mean().sort_values(ascending=False, kind="stable").index
    differences = (two[ranker] - two[rival]).to_numpy()
    mean, error = differences.mean(), max(differences.std(ddof=1) / np.sqrt(len(two)), 1e-12)
    margin = stdtrit(len(two) - 1, 1 - LEVEL / 2) * error
    return {
        "ranker": ranker,
        "rival": rival,
        "years": len(two),
        "wins": np.count_nonzero(differences > 0),
        "difference": mean,
        "difference_low": mean - margin,
        "difference_high": mean + margin,
        "p_value": 2 * stdtr(len(two) - 1, -mean / error),
    }
