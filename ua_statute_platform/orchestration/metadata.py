"""A receipt's summary as the metadata of a materialisation."""

import re
from typing import Any

import dagster as dg

from ..store.receipts import Summary

PLOTTED_PROTOCOL = "strict"
PLOTTED_METRIC = "mrr"

_METRIC = re.compile(r"([^/]+)/(.+)/(mrr|hit_at_\d+)")


def summary_metadata(summary: Summary) -> dict[str, Any]:
    """Dagster plots every number. So of retrieval metrics only one protocol's MRR stays one, and all go in a table."""
    metrics = {name: found.groups() for name in summary if (found := _METRIC.fullmatch(name))}
    others = {name: _value(value, plotted=not metrics) for name, value in summary.items() if name not in metrics}
    if not metrics:
        return others
    rows: dict[tuple[str, str], dict[str, Any]] = {}
    for name, (protocol, ranker, metric) in sorted(metrics.items(), key=lambda each: each[1][0] != PLOTTED_PROTOCOL):
        rows.setdefault((protocol, ranker), {"protocol": protocol, "ranker": ranker})[metric] = round(summary[name], 4)
    first_protocol, _ = next(iter(rows))
    plotted = {
        name: summary[name]
        for name, (protocol, _, metric) in metrics.items()
        if (protocol, metric) == (first_protocol, PLOTTED_METRIC)
    }
    return {**plotted, "metrics": dg.MetadataValue.table([dg.TableRecord(row) for row in rows.values()]), **others}


def _value(value: object, plotted: bool) -> object:
    if isinstance(value, dict | list):
        return dg.MetadataValue.json(value)
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return str(value) if is_number and not plotted else value
