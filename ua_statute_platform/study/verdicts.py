"""The verdict on decay, and the raw change split into what each rival explanation accounts for."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ..store.receipts import Summary
from .series import FEWEST_YEARS, LEVEL, Change, find_trend
from .tables import DECAY_PARTS, DECAY_VERDICT, LEAST_CHANGE, LEFT, LENGTH_BY_CUTTING, STEPS

Row = dict[str, Any]

NOT_ESTABLISHED, TOO_FEW_YEARS = "not established", "too few years"


def verdict_on(trend: Change | None) -> str:
    """`harder` or `easier` needs a significant trend of at least `LEAST_CHANGE`."""
    if trend is None:
        return TOO_FEW_YEARS
    if trend.p_value >= LEVEL:
        return NOT_ESTABLISHED
    change = trend.shares[0]
    return "small" if abs(change) < LEAST_CHANGE else "harder" if change < 0 else "easier"


def mid_years(points: pd.DataFrame) -> pd.Series:
    """Where each point stands in time: its year, or the middle of its period."""
    return (points["year"] + points["last_year"].fillna(points["year"])) / 2


def decay_verdicts(steps: pa.Table, rankers: Sequence[str], matched: Summary) -> tuple[pa.Table, pa.Table]:
    """Rows of `decay_verdict` and of `decay_parts`, from those of `like_for_like` and its summary."""
    points = steps.to_pandas().query("ordinary")
    points = points.assign(time=mid_years(points))
    verdicts, parts = [], []
    for ranker in rankers:
        own = points[points["ranker"] == ranker]
        curves = own.pivot(index="time", columns="step", values="value").reindex(columns=["raw", *STEPS])
        row = _verdict(curves, own) | {"ranker": ranker}
        verdicts.append(({**matched, "note": matched.get("caveat")} if "adjusted_change" in row else {}) | row)
        if "p_value" in row:
            idle = own.groupby("step")["idle"].first().dropna()
            parts += [part | {"ranker": ranker, "idle": idle.get(part["part"])} for part in _parts(curves.dropna())]
            parts.append(row | {"part": LEFT, "change": row["adjusted_change"]})
    return pa.Table.from_pylist(verdicts, DECAY_VERDICT.schema), pa.Table.from_pylist(parts, DECAY_PARTS.schema)


def _verdict(curves: pd.DataFrame, points: pd.DataFrame) -> Row:
    raw, whole = curves[["raw"]].dropna(), curves.dropna()
    unmatched = len(whole) < min(FEWEST_YEARS, len(raw))
    used = raw if unmatched else whole
    spanned = points[points["time"].isin(used.index)]
    row: Row = {"verdict": TOO_FEW_YEARS if len(raw) < FEWEST_YEARS else NOT_ESTABLISHED, "periods": len(used)}
    if len(used) > 1:
        row |= {"year_from": spanned["year"].min(), "year_to": spanned["last_year"].max()}
        row["raw_change"] = _line_change(used["raw"])
    if len(raw) < FEWEST_YEARS:
        row["note"] = f"a trend needs {FEWEST_YEARS} ordinary years that can be evaluated, and the data has {len(raw)}"
    elif unmatched:
        step = next(name for name in STEPS if curves.loc[:, :name].notna().all(axis=1).sum() < FEWEST_YEARS)
        row["note"] = f"the years have too few decisions in common once `{step}` is held equal"
    if len(used) > 1 and not unmatched:
        row["adjusted_change"] = _line_change(used[STEPS[-1]])
    if len(whole) >= FEWEST_YEARS:
        trend = find_trend(whole.index, whole[STEPS[-1]])
        if len(cut := points[points["step"] == LENGTH_BY_CUTTING]) >= FEWEST_YEARS:
            trend = _spanning(trend, find_trend(cut["time"], cut["value"]))
        _, low, high = trend.shares
        row |= {"ci_low": low, "ci_high": high, "p_value": trend.p_value, "verdict": verdict_on(trend)}
    return row


def _spanning(trend: Change, check: Change) -> Change:
    """The trend, with an interval that holds both, and significant only if both are and they agree in sign."""
    p_value = max(trend.p_value, check.p_value) if trend.log * check.log > 0 else 1.0
    return Change(trend.log, min(trend.log_low, check.log_low), max(trend.log_high, check.log_high), p_value)


def _line_change(curve: pd.Series) -> float:
    if len(curve) >= FEWEST_YEARS:
        return find_trend(curve.index, curve).shares[0]
    return float(np.expm1(np.polyfit(curve.index, np.log(curve), 1)[0] * np.ptp(curve.index)))


def _parts(curves: pd.DataFrame) -> Iterator[Row]:
    """A step's part is the change before it less the change after it, so the parts and what is left add up."""
    trends = {name: find_trend(curves.index, curves[name]) for name in curves}
    for before, step in pairwise(curves):
        # Both curves rest on the same years, so the doubt is that about the trend of their ratio.
        ratio = find_trend(curves.index, curves[before] / curves[step])
        levels = np.exp(trends[before].log + np.array([ratio.log, ratio.log_low, ratio.log_high]) - ratio.log)
        change, low, high = np.round(levels - np.exp(trends[step].log), 12)
        yield {"part": step, "change": change, "ci_low": low, "ci_high": high}
