"""Telling apart partitions that were built under different settings or code, where they are read as one table."""

import json
from collections import defaultdict
from collections.abc import Iterable

from .configuration import spell_settings
from .schema import Partition, Table
from .store import Store

BUILT_WITH = "built_with"


def built_with(store: Store, tables: Iterable[Table]) -> dict[Partition, str]:
    """For each partition of the tables, what sets it apart from others, as in `min_cited=2`. Empty if all are alike."""
    partitions = (Partition(table.asset, key) for table in tables for key in store.keys(table))
    receipts = {partition: receipt for partition in partitions if (receipt := store.receipt(*partition))}
    values: dict[str, set[str]] = defaultdict(set)
    codes: dict[str, set[str]] = defaultdict(set)
    for partition, receipt in receipts.items():
        codes[partition.asset].add(receipt.code)
        for name, value in receipt.settings.items():
            values[name].add(json.dumps(value))
    labels = {}
    for partition, receipt in receipts.items():
        differing = {name: value for name, value in receipt.settings.items() if len(values[name]) > 1}
        code = {"code": receipt.code or "0.1"} if len(codes[partition.asset]) > 1 else {}
        labels[partition] = spell_settings(differing | code)
    return labels if any(labels.values()) else {}
