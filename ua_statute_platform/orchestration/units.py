"""A plan cut into Dagster runs: one for each year or state, and one for each unpartitioned asset."""

from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import NamedTuple

from ..settings import Settings
from ..stages.planning import Plan
from ..stages.stage import Stage
from ..store.schema import Key, Partitioning

UNIT_TAG = "ua_statute/unit"
FOLLOWS_TAG = "ua_statute/follows"


@dataclass(frozen=True)
class Unit:
    job: str
    key: Key
    assets: tuple[str, ...]

    @property
    def partition_key(self) -> str | None:
        return None if self.key is None else str(self.key)

    @property
    def name(self) -> str:
        return self.partition_key or self.assets[0]


Waits = dict[Unit, set[Unit]]
"""Each unit, with those that must end before it starts."""


class Failure(NamedTuple):
    asset: str
    partition: str | None
    cause: str


def job_name(partitioning: Partitioning | None) -> str:
    return f"by_{partitioning.column}" if partitioning else "whole_tables"


def units_of(plan: Plan, settings: Settings) -> Waits:
    groups: dict[Stage | tuple[Partitioning, Key], list[tuple[Stage, Key]]] = {}
    for stage, keys in plan.items():
        for key in keys:
            groups.setdefault((stage.partitioning, key) if stage.partitioning else stage, []).append((stage, key))
    unit_of = {
        (stage, key): Unit(job_name(stage.partitioning), key, tuple(member.name for member, _ in group))
        for group in groups.values()
        for stage, key in group
    }
    waits: Waits = {unit: set() for unit in unit_of.values()}
    for (stage, key), unit in unit_of.items():
        needed = [(need, each) for need in stage.needs for each in stage.needed_keys(need, key, settings)]
        waits[unit] |= {unit_of[partition] for partition in needed if partition in unit_of} - {unit}
    return waits


def width(units: Waits) -> int:
    """The most units that become ready together. A worker beyond that would only repeat the imports."""
    order = TopologicalSorter(units)
    order.prepare()
    widest = 0
    while ready := order.get_ready():
        widest = max(widest, len(ready))
        order.done(*ready)
    return widest
