"""`run`: materialise what is out of date, years side by side. With nothing to do, Dagster is not even imported."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from graphlib import TopologicalSorter
from typing import Any

import pyarrow as pa

from ..errors import InputError
from ..intake.manifest import Manifest
from ..progress import progress
from ..settings import Settings
from ..stages.planning import plan, with_needs
from ..stages.stage import Stage
from ..store.catalog import write_catalog
from ..store.home import Home, HomePath
from ..store.store import Store
from ..workers import process_pool
from .pipeline import STAGES
from .units import Failure, Unit, Waits, units_of, width

MOST_LAUNCHED = 64
"""Runs handed to other machines at once; each has a thread here that waits for it."""
SHOWN_FAILURES = 3
LARGE_YEAR = 1_000_000
"""Such a year keeps every core busy by itself, and two at once would double the memory."""


class IncompleteRunError(InputError):
    """Some assets failed. All that does not need them was built."""


def run(
    home: HomePath = None,
    years: Collection[int] | None = None,
    select: str | None = None,
    settings: Mapping[str, Any] | None = None,
) -> pa.Table:
    """Materialise the out-of-date partitions and return them as `asset`, `partition` and `note`.

    `select` is Dagster's selection syntax. All that can be built is built before a failure is raised.
    """
    needs_no_ingest = "housing_source" in (settings or {})
    store = Store(Home.create(home) if needs_no_ingest else Home.existing(home))
    current = store.home.settings(settings)
    if outside := sorted(set(years or ()) - set(current.years)):
        first, last = current.years[0], current.years[-1]
        raise InputError(
            f"{outside[0]} is outside the years {first}-{last}; the setting first_year says where they start"
        )
    stages = _selected(select, store.home, settings) if select else STAGES
    outdated = plan(stages, store, current, years)
    if not outdated and (needed := plan(with_needs(stages[:1]), store, current, years)):
        raise InputError(f"{next(iter(needed)).name} is out of date and comes first: select +{stages[0].name}")
    if outdated:
        overrides = json.dumps(dict(settings or {}), default=str)
        failures = list(_carry_out(units_of(outdated, current), store.home, overrides, current))
        write_catalog(store)
        if failures:
            raise IncompleteRunError(_described(failures))
    rows = [
        {"asset": stage.name, "partition": key and str(key), "note": store.summary(stage.name, key).get("note")}
        for stage, keys in outdated.items()
        for key in keys
    ]
    return pa.Table.from_pylist(rows, pa.schema(dict.fromkeys(["asset", "partition", "note"], pa.string())))


def _described(failures: Iterable[Failure]) -> str:
    """A line for each cause, since one missing model fails twenty years alike."""
    partitions: dict[tuple[str, str], list[str]] = {}
    for asset, partition, cause in failures:
        partitions.setdefault((asset, cause), []).extend(filter(None, [partition]))
    lines = [f"{asset} {', '.join(sorted(keys))}".strip() + f": {cause}" for (asset, cause), keys in partitions.items()]
    more = [f"(and {len(lines) - SHOWN_FAILURES} more)"] if len(lines) > SHOWN_FAILURES else []
    return "\n".join(lines[:SHOWN_FAILURES] + more)


def _selected(select: str, home: Home, overrides: Mapping[str, Any] | None) -> list[Stage]:
    import dagster as dg

    from .definitions import build_definitions

    # With bare names Dagster falls back to its old syntax, in which + is one step upstream and not, as in its UI, all.
    names = "|".join(stage.name for stage in STAGES)
    spelt_out = re.sub(rf'(?<![\w:"*])(?<!\+\+)({names})(?![\w*]|\+\+)', r"key:\1", select).replace(",", " or ")
    try:
        keys = dg.AssetSelection.from_string(spelt_out).resolve(
            build_definitions(home.root, overrides).resolve_asset_graph()
        )
    except dg.DagsterError:
        keys = set()
    if not keys:
        raise InputError(f"--select {select!r} names no asset; there are {', '.join(stage.name for stage in STAGES)}")
    return [stage for stage in STAGES if dg.AssetKey(stage.name) in keys]


def _carry_out(units: Waits, home: Home, overrides: str, settings: Settings) -> Iterator[Failure]:
    from .executing import execute, launches_elsewhere
    from .instance import fail_abandoned_runs, open_instance

    with open_instance(home) as instance:
        fail_abandoned_runs(instance, home)
        elsewhere = launches_elsewhere(instance)
    task = partial(execute, home, overrides)
    large = any(held.decisions >= LARGE_YEAR for held in Manifest.load(home).years().values())
    workers = min(settings.parallel_years or (1 if large else 2), width(units))
    if elsewhere:
        results = _side_by_side(task, units, ThreadPoolExecutor(MOST_LAUNCHED))
    elif workers > 1:
        results = _side_by_side(task, units, process_pool(workers))
    else:
        results = map(task, TopologicalSorter(units).static_order())
    with progress("Materialising", len(units)) as advance:
        for failures in results:
            yield from failures
            advance(1)


def _side_by_side(task: Callable[[Unit], list[Failure]], units: Waits, pool: Executor) -> Iterator[list[Failure]]:
    order = TopologicalSorter(units)
    order.prepare()
    running: dict[Future[list[Failure]], Unit] = {}
    try:
        while order.is_active():
            running |= {pool.submit(task, unit): unit for unit in order.get_ready()}
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield future.result()
                order.done(running.pop(future))
    except BrokenProcessPool as error:
        raise InputError("a worker was killed, perhaps for memory: try --set parallel_years=1") from error
    finally:
        for future in running:
            future.cancel()
        pool.shutdown(wait=not running)
