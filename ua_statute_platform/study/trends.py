"""Each yearly curve's trend and its steps at reforms, and how much of the raw trend each single control leaves."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..evaluation.intervals import holm
from ..evaluation.tables import WHOLE_YEAR
from .series import FEWEST_YEARS, LEVEL, Change, change_points, find_steps, find_trend
from .tables import DECAY_STEPS, DECAY_SURVIVAL, DECAY_TRENDS, LEFT, STEPS
from .verdicts import mid_years, verdict_on

Row = dict[str, Any]

CURVE = ["protocol", "control", "ranker", "group", "metric"]
Z_95 = 1.959964


def curve_points(metrics: pa.Table, controls: pa.Table | None = None, steps: pa.Table | None = None) -> pd.DataFrame:
    """The curves to test, from rows of the metrics' shape with a year, `decay_controls` and `like_for_like`."""
    measured = metrics.to_pandas().query("metric == 'mrr' or (metric == 'hit_at_10' and group == 'all')")
    measured = measured[measured["group"] != WHOLE_YEAR]
    controlled = [controls.to_pandas()] if controls else []
    controlled += [steps.to_pandas().query(f"step == '{STEPS[-1]}'").assign(control=LEFT)] if steps else []
    points = pd.concat(
        [
            measured.assign(control="none", last_year=measured["year"]),
            *(each.assign(protocol="strict", group="all", metric="mrr") for each in controlled),
        ]
    )
    return points.assign(time=mid_years(points)).sort_values("year", kind="stable").reset_index(drop=True)


def curve_trends(points: pd.DataFrame, flagged: Collection[int], between: Sequence[int]) -> pa.Table:
    """Rows of `decay_trends`."""
    years, times, values = (points[name].to_numpy() for name in ("year", "time", "value"))
    errors = ((points["ci_high"] - points["ci_low"]) / (2 * Z_95)).to_numpy()
    unflagged = ~np.isin(years, list(flagged))
    rows = []
    for names, every in sorted(points.groupby(CURVE).indices.items()):
        for with_flagged, at in ((True, every), (False, every[unflagged[every]])):
            if len(at) > 1:
                row = dict(zip(CURVE, names, strict=True)) | {"with_flagged": with_flagged, "years": len(at)}
                row |= _change(years[at], values[at], errors[at], between)
                rows.append(row | _trend(years[at], times[at], values[at]))
    return _table(rows, DECAY_TRENDS.schema)


def reform_steps(points: pd.DataFrame, flagged: Collection[int], reforms: Collection[int]) -> pa.Table:
    """Rows of `decay_steps`."""
    overall = points.query("group == 'all' and metric == 'mrr' and value > 0")
    rows = []
    for names, curve in overall[~overall["year"].isin(flagged)].groupby(CURVE[:3]):
        steps = find_steps(curve["time"], curve["value"], list(reforms))
        for (year, step), p_value in zip(steps.items(), holm([each.p_value for each in steps.values()]), strict=True):
            found = dict(zip(("change", "ci_low", "ci_high"), step.shares, strict=True))
            rows.append(dict(zip(CURVE, names, strict=False)) | found | {"year": year, "p_value": p_value})
    return _table(rows, DECAY_STEPS.schema)


def decay_survival(controls: pa.Table, flagged: Collection[int]) -> pa.Table:
    """Rows of `decay_survival`."""
    rows = []
    for with_flagged, points in with_and_without(controls.to_pandas(), flagged):
        for ranker, own in points.groupby("ranker"):
            raw = own[own["control"] == "raw"][["year", "value"]]
            for control, curve in own[own["control"] != "raw"].groupby("control", sort=False):
                both = curve.merge(raw, on="year", suffixes=("", "_raw")).sort_values("year")
                if len(both) >= FEWEST_YEARS and both["value"].min() > 0:
                    rows.append({"ranker": ranker, "control": control, "with_flagged": with_flagged, **_survival(both)})
    return _table(rows, DECAY_SURVIVAL.schema)


def with_and_without(points: pd.DataFrame, flagged: Collection[int]) -> Iterator[tuple[bool, pd.DataFrame]]:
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


def _trend(years: Any, times: Any, values: Any) -> Row:
    if len(years) < FEWEST_YEARS:
        return {"verdict": verdict_on(None)}
    earlier, later = np.triu_indices(len(values), 1)
    row = {
        "tau": np.sign(values[later] - values[earlier]).mean(),
        "change_points": ", ".join(map(str, change_points(years, values))),
    }
    if values.min() <= 0:
        return row
    trend = find_trend(times, values)
    slopes = np.exp(np.log(values).mean()) * np.array([trend.log, trend.log_low, trend.log_high]) / np.ptp(times)
    return (
        row
        | _with_bounds("trend_change", trend.shares)
        | _with_bounds("slope", slopes)
        | {"p_value": trend.p_value, "verdict": verdict_on(trend)}
    )


def _survival(both: pd.DataFrame) -> Row:
    raw, controlled = (find_trend(mid_years(both), both[name]) for name in ("value_raw", "value"))
    return _with_bounds("change", controlled.shares) | {
        "years": len(both),
        "raw_change": raw.shares[0],
        "p_value": controlled.p_value,
        "surviving_share": controlled.shares[0] / raw.shares[0] if raw.p_value < LEVEL else None,
        "verdict": "idle" if both["idle"].notna().all() else _effect(raw, controlled),
    }


def _effect(raw: Change, controlled: Change) -> str:
    """Name what the control did to the trend. One that is merely no longer significant is not thereby explained."""
    if raw.p_value >= LEVEL:
        return "appears" if controlled.p_value < LEVEL else "no trend"
    if controlled.p_value < LEVEL:
        return "survives" if raw.log * controlled.log > 0 else "reversed"
    return "undecided" if controlled.log_low <= raw.log <= controlled.log_high else "explained"


def _with_bounds(name: str, values: Any) -> Row:
    return dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))


def _table(rows: Sequence[Row], schema: pa.Schema) -> pa.Table:
    """The rows as a table, with null for a bound that is unknown."""
    known = [
        {name: value for name, value in row.items() if not isinstance(value, float) or np.isfinite(value)}
        for row in rows
    ]
    return pa.Table.from_pylist(known, schema)
