"""A plan cut into Dagster runs: one for each year, and one for each asset that is not by year."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter

from ..store.freshness import Plan
from ..store.recipes import Pipeline
from ..store.schema import BY_YEAR, Partition, Partitioning

VARIANTS_JOB = "variants"


@dataclass(frozen=True)
class PlannedRun:
    job: str
    year: int | None
    assets: tuple[str, ...]
    config: str = "{}"
    """The run's config, as JSON."""

    @property
    def partition_key(self) -> str | None:
        return None if self.year is None else str(self.year)

    @property
    def selection(self) -> Sequence[str] | None:
        """None for the job of the variants, which is of ops."""
        return None if self.job == VARIANTS_JOB else self.assets

    @property
    def name(self) -> str:
        return self.partition_key or self.assets[0]


RunDependencies = dict[PlannedRun, set[PlannedRun]]
"""Each run, with those that must end before it starts."""


def job_name(partitioning: Partitioning | None) -> str:
    return "by_year" if partitioning is BY_YEAR else "whole_tables"


def planned_runs(plan: Plan, pipeline: Pipeline) -> RunDependencies:
    run_of = _grouped(plan.partitions, pipeline)
    dependencies: RunDependencies = {run: set() for run in run_of.values()}
    for partition, earlier in plan.partitions.items():
        dependencies[run_of[partition]] |= {run_of[each] for each in earlier} - {run_of[partition]}
    return dependencies


def as_variant_runs(runs: RunDependencies, variant: str, years: Collection[int] | None) -> RunDependencies:
    def moved(run: PlannedRun) -> PlannedRun:
        choice = {"variant": variant, "assets": run.assets, "years": [run.year] if run.year else sorted(years or ())}
        return PlannedRun(VARIANTS_JOB, None, run.assets, json.dumps({"ops": {"build_variant": {"config": choice}}}))

    return {moved(run): set(map(moved, earlier)) for run, earlier in runs.items()}


def first_runs(plan: Plan, pipeline: Pipeline) -> list[PlannedRun]:
    """As much of the plan as waits for no other run."""
    run_of = _grouped(plan.partitions, pipeline)
    ready = (each for each, earlier in plan.partitions.items() if all(run_of[one] == run_of[each] for one in earlier))
    return list(dict.fromkeys(_grouped(ready, pipeline).values()))


def width(runs: RunDependencies) -> int:
    """The most runs that become ready together. A worker beyond that would only repeat the imports."""
    order = TopologicalSorter(runs)
    order.prepare()
    widest = 0
    while ready := order.get_ready():
        widest = max(widest, len(ready))
        order.done(*ready)
    return widest


def _grouped(partitions: Iterable[Partition], pipeline: Pipeline) -> dict[Partition, PlannedRun]:
    groups: dict[int | str, list[Partition]] = {}
    for each in partitions:
        groups.setdefault(each.key if isinstance(each.key, int) else each.asset, []).append(each)
    run_of: dict[Partition, PlannedRun] = {}
    for name, group in groups.items():
        assets = tuple(dict.fromkeys(each.asset for each in group))
        run = PlannedRun(job_name(pipeline[assets[0]].partitioning), name if isinstance(name, int) else None, assets)
        run_of |= dict.fromkeys(group, run)
    return run_of
