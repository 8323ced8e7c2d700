"""`run`: materialise what is out of date."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

import dagster as dg
import pyarrow as pa

from .. import intake
from ..errors import InputError
from ..intake.manifest import Manifest
from ..intake.withdrawals import erase_from_tables
from ..store.catalog import update_catalog
from ..store.configuration import Settings
from ..store.freshness import Freshness
from ..store.home import FORMAT_VERSION, Home, HomePath
from ..store.removal import cover_years
from ..store.schema import Partition
from ..store.settings import YearSettings
from ..store.store import Store
from ..store.turns import taking_turns
from .executing import execute_plan
from .instance import StepFailure
from .pipeline import declared_assets, load_pipeline
from .planned_runs import planned_runs
from .tags import FORCE_TAG, NOT_FOLLOWED_TAG, SOURCES_TAG

ATTEMPTS = 3
SHOWN_FAILURES = 3
SCHEMA = pa.schema(dict.fromkeys(["asset", "partition", "note"], pa.string()))


class IncompleteRunError(InputError):
    """Some assets failed. All that does not need them was built."""


def run(
    home: HomePath = None,
    years: Collection[int] | None = None,
    select: str | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    force: bool = False,
    warn: Callable[[str], None] = lambda message: None,
) -> pa.Table:
    """Materialise the partitions that are out of date, and return them as `asset`, `partition` and `note`.

    All that can be built is built before a failure is raised.

    Args:
        years: Only these years of the yearly assets; by default all.
        select: Only these assets, in Dagster's syntax, and what they need that is out of date.
        settings: Values that go before those of `settings.toml`.
        force: Build the selected assets again though they are current.
        warn: Is told of roll-ups that were left as they are, since a year outside `years` is out of date.

    Example:
        >>> ua.run("my-home", years=[2024], select="+evaluation_metrics", settings={"min_citations": 10})
    """
    store, current = open_for_run(home, settings)
    covered = current.of(YearSettings).years
    if outside := sorted(set(years or ()) - set(covered)):
        raise InputError(
            f"{outside[0]} is outside the years {covered[0]}-{covered[-1]}; the setting first_year is their start"
        )
    pipeline = load_pipeline()
    assets = _selected(select) if select else list(pipeline)
    done: dict[Partition, None] = {}
    with taking_turns(store.home, current):
        cover_years(pipeline, store, current)
        for attempt in range(ATTEMPTS):
            freshness, forced = Freshness(pipeline, store, current), force and not attempt
            plan = freshness.plan(assets, years, forced)
            tags = {NOT_FOLLOWED_TAG: "command", SOURCES_TAG: json.dumps(freshness.sources())}
            tags |= {FORCE_TAG: " ".join(assets)} if forced else {}
            runs = planned_runs(plan, pipeline)
            codes = {asset: freshness.code(asset) for asset, _ in plan.partitions}
            failures = list(execute_plan(runs, store.home, dict(settings or {}), tags)) if runs else []
            done |= dict.fromkeys(plan.partitions)
            after = Freshness(pipeline, store, current)
            # A model's first download tells its revision, which the steps before it did not know.
            downloaded = any(after.code(asset) != code for asset, code in codes.items())
            # After an ingest, another run may have replaced the inputs of this one's steps.
            if not downloaded and (not failures or after.sources() == freshness.sources()):
                break
        erase_from_tables(Freshness(pipeline, store, current))
        update_catalog(store)
    if plan.held_back:
        names, reason = ", ".join(map(str, plan.held_back)), next(iter(plan.held_back.values()))
        warn(f"Left as they were, since {reason}: {names}.")
    if failures:
        raise IncompleteRunError(_described(failures))
    rows = [[asset, key and str(key), store.summary(asset, key).get("note")] for asset, key in done]
    return pa.Table.from_pylist([dict(zip(SCHEMA.names, row, strict=True)) for row in rows], SCHEMA)


def open_for_run(home: HomePath, overrides: Mapping[str, Any] | None) -> tuple[Store, Settings]:
    needs_no_ingest = "housing_source" in Home.locate(home).settings(overrides).given
    opened = Home.create(home) if needs_no_ingest else Home.existing(home)
    if opened.format < FORMAT_VERSION or Manifest.load(opened).needs_migration:
        intake.migrate(opened)
    return Store(opened), opened.settings(overrides)


def _described(failures: Iterable[StepFailure]) -> str:
    """A line for each cause, since one missing model fails twenty years alike."""
    partitions: dict[tuple[str, str], list[str]] = {}
    for asset, partition, cause in failures:
        partitions.setdefault((asset, cause), []).extend(filter(None, [partition]))
    lines = [f"{asset} {', '.join(sorted(keys))}".strip() + f": {cause}" for (asset, cause), keys in partitions.items()]
    more = [f"(and {len(lines) - SHOWN_FAILURES} more)"] if len(lines) > SHOWN_FAILURES else []
    return "\n".join(lines[:SHOWN_FAILURES] + more)


def _selected(select: str) -> list[str]:
    names = list(load_pipeline())
    # With bare names Dagster falls back to its old syntax, in which + is one step upstream and not, as in its UI, all.
    spelt_out = re.sub(rf'(?<![\w:"*])(?<!\+\+)({"|".join(names)})(?![\w*]|\+\+)', r"key:\1", select)
    assets = [each for each in declared_assets() if isinstance(each, dg.AssetsDefinition)]
    try:
        keys = dg.AssetSelection.from_string(spelt_out.replace(",", " or ")).resolve(assets)
    except dg.DagsterError:
        keys = set()
    if not (selected := [name for name in names if dg.AssetKey(name) in keys]):
        raise InputError(f"--select {select!r} names no asset; there are {', '.join(names)}")
    return selected
