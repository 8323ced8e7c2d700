"""Rows of `like_for_like` from plain curves."""

import pyarrow as pa

from ua_statute_platform.study.tables import LIKE_FOR_LIKE, STEPS


def steps(raw, length_by_cutting=(), **changed):
    """A step that is not named is idle, and has the curve of the one before."""
    curves = {"raw": raw}
    for step in STEPS:
        curves[step] = changed.get(step, [*curves.values()][-1])
    rows = [
        {"step": step, "ranker": "a", "year": year, "last_year": year, "value": value, "ordinary": True}
        | {"idle": "no reason" if step in STEPS and step not in changed else None}
        for step, curve in (curves | {"length_by_cutting": length_by_cutting}).items()
        for year, value in enumerate(curve, 2007)
    ]
    return pa.Table.from_pylist(rows, LIKE_FOR_LIKE.schema)
