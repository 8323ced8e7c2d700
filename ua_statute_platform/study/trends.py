"""Trends of the yearly curves, how much of them survives the controls, and paired comparisons of rankers."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.special import stdtr, stdtrit

from ..evaluation.intervals import holm
from .series import FEWEST_YEARS, LEVEL, Trend, change_points, find_trend
from .tables import DECAY_SURVIVAL, DECAY_TRENDS, RANKER_COMPARISONS

Row = dict[str, Any]

CURVE = ["protocol", "control", "ranker", "group", "metric"]
Z_95 = 1.959964


def curve_trends(metrics: pa.Table, controls: pa.Table, flagged: Collection[int], between: Sequence[int]) -> pa.Table:
    """Rows of `decay_trends`, from rows of the metrics' shape with a year and from `decay_controls`."""
    measured = metrics.to_pandas().query("metric == 'mrr' or (metric == 'hit_at_10' and group == 'all')")
    controlled = controls.to_pandas().assign(protocol="strict", group="all", metric="mrr")
    points = pd.concat([measured.assign(control="none"), controlled]).sort_values("year").reset_index(drop=True)
    years, values = points["year"].to_numpy(), points["value"].to_numpy()
    errors = ((points["ci_high"] - points["ci_low"]) / (2 * Z_95)).to_numpy()
    unflagged = ~np.isin(years, list(flagged))
    rows = []
    for names, every in sorted(points.groupby(CURVE).indices.items()):
        for with_flagged, at in ((True, every), (False, every[unflagged[every]])):
            if len(at) > 1:
                row = dict(zip(CURVE, names, strict=True)) | {"with_flagged": with_flagged, "years": len(at)}
                rows.append(row | _change(years[at], values[at], errors[at], between) | _trend(years[at], values[at]))
    return _table(rows, DECAY_TRENDS.schema)


def decay_survival(controls: pa.Table, flagged: Collection[int]) -> pa.Table:
    """Rows of `decay_survival`."""
    rows = []
    for with_flagged, points in _with_and_without(controls.to_pandas(), flagged):
        for ranker, own in points.groupby("ranker"):
            raw = own[own["control"] == "raw"]
            for control, curve in own[own["control"] != "raw"].groupby("control", sort=False):
                both = curve.merge(raw, on="year", suffixes=("", "_raw")).sort_values("year")
                if len(both) >= FEWEST_YEARS and (survival := _survival(both)):
                    rows.append({"ranker": ranker, "control": control, "with_flagged": with_flagged, **survival})
    return _table(rows, DECAY_SURVIVAL.schema)


def compare_rankers(metrics: pa.Table, flagged: Collection[int]) -> pa.Table:
    """Rows of `ranker_comparisons`.

    The question is about the mean over these very years. Their sampling errors are independent, and a true difference
    that moves with the years only widens the interval, so the plain paired test errs on the safe side.
    """
    rows = []
    for with_flagged, points in _with_and_without(
        metrics.to_pandas().query("group == 'all' and metric == 'mrr'"), flagged
    ):
        for protocol, own in points.groupby("protocol"):
            by_year = own.pivot(index="year", columns="ranker", values="value")
            pairs = [pair for names in combinations(by_year.columns, 2) if (pair := _paired(by_year[list(names)]))]
            for pair, p_value in zip(pairs, holm([pair["p_value"] for pair in pairs]), strict=True):
                pair["p_value"] = p_value
            rows += [{"protocol": protocol, "with_flagged": with_flagged, **pair} for pair in pairs]
    return _table(rows, RANKER_COMPARISONS.schema)


def _with_and_without(points: pd.DataFrame, flagged: Collection[int]) -> Iterator[tuple[bool, pd.DataFrame]]:
    yield True, points
    yield False, points[~points["year"].isin(flagged)]


def _change(years: Any, values: Any, errors: Any, between: Sequence[int]) -> Row:
    """The change between two years, as independent samples. The ratio's interval is taken on the log scale."""
    ends = np.searchsorted(years, between) if np.isin(between, years).all() else np.array([0, -1])
    (before, after), errors = values[ends], errors[ends]
    change, margin = after - before, Z_95 * np.hypot(*errors)
    row = {
        "year_from": years[ends[0]],
        "year_to": years[ends[1]],
        "value_from": before,
        "value_to": after,
        "change": change,
        "change_low": change - margin,
        "change_high": change + margin,
    }
    if before > 0:
        row["relative_change"] = change / before
    if before > 0 and after > 0:
        factor = np.exp(min(Z_95 * np.hypot(*errors / values[ends]), 100))
        row |= {"relative_change_low": after / before / factor - 1, "relative_change_high": after / before * factor - 1}
    return row


def _trend(years: Any, values: Any) -> Row:
    if len(years) < FEWEST_YEARS:
        return {}
    return vars(find_trend(years, values)) | {"change_points": ", ".join(map(str, change_points(years, values)))}


def _survival(both: pd.DataFrame) -> Row | None:
    """The relative change with and without a control, which moves a curve's level as well as its slope."""
    raw, controlled = (find_trend(both["year"], both[name]) for name in ("value_raw", "value"))
    if min(raw.start, controlled.start) <= 0:
        return None
    span = both["year"].max() - both["year"].min()
    raw_change = raw.slope * span / raw.start
    change, low, high = (
        np.array([controlled.slope, controlled.slope_low, controlled.slope_high]) * span / controlled.start
    )
    return {
        "years": len(both),
        "raw_change": raw_change,
        "change": change,
        "change_low": low,
        "change_high": high,
        "p_value": controlled.p_value,
        "surviving_share": change / raw_change if raw.p_value < LEVEL else None,
        "verdict": _verdict(raw, controlled, could_be_raw=low <= raw_change <= high),
    }


def _verdict(raw: Trend, controlled: Trend, could_be_raw: bool) -> str:
    """Name what the control did to the trend. One that is merely no longer significant is not thereby explained."""
    if raw.p_value >= LEVEL:
        return "appears" if controlled.p_value < LEVEL else "no trend"
    if controlled.p_value < LEVEL:
        return "survives" if raw.tau * controlled.tau > 0 else "reversed"
    return "undecided" if could_be_raw else "explained"


def _paired(two: pd.DataFrame) -> Row | None:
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


def _table(rows: Sequence[Row], schema: pa.Schema) -> pa.Table:
    """The rows as a table, with null for a bound that is infinite or unknown."""
    known = [
        {name: value for name, value in row.items() if not isinstance(value, float) or np.isfinite(value)}
        for row in rows
    ]
    return pa.Table.from_pylist(known, schema)
