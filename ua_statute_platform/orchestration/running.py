"""`run`: materialise what is out of date."""

import json
import re
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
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
from ..store.variants import drop_unused, started_variants, variant_freshness
from .executing import execute_plan
from .instance import StepFailure
from .pipeline import declared_assets, load_pipeline
from .planned_runs import as_variant_runs, planned_runs
from .tags import FORCE_TAG, NOT_FOLLOWED_TAG, SOURCES_TAG
from .variant_job import start_variant

ATTEMPTS = 3
SHOWN_FAILURES = 3
SCHEMA = pa.schema(dict.fromkeys(["asset", "partition", "note", "variant"], pa.string()))


class IncompleteRunError(InputError):
    """Some assets failed. All that does not need them was built."""


def run(
    home: HomePath = None,
    years: Collection[int] | None = None,
    select: str | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    force: bool = False,
    variant: str | None = None,
    warn: Callable[[str], None] = lambda message: None,
) -> pa.Table:
    """Materialise what is out of date, and return it as `asset`, `partition`, `note` and `variant`.

    All that can be built is built before a failure is raised.

    Args:
        years: Only these years of the yearly assets; by default all.
        select: Only these assets, in Dagster's syntax, and what they need that is out of date.
        settings: Values that go before those of `settings.toml`.
        force: Build the selected assets again though they are current.
        variant: Build this `[variants.NAME]` of `settings.toml`. Later runs keep it current beside the home's own.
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
    names = [variant] if variant else started_variants(store.home, current)
    for name in names:
        _refuse_conflict(current, name, settings or {} if variant else {})
    building = _Building(store, dict(settings or {}), years, warn)
    with taking_turns(store.home, current):
        cover_years(pipeline, store, current)
        last = [name for name in assets if names and pipeline[name].files]  # they show the variants too
        if not variant:
            building.build(current, [name for name in assets if name not in last], force)
        for name in names:
            building.build_variant(current, name, assets, force and bool(variant))
        building.build(current, last, force)
        if not settings:
            drop_unused(store.home, current)
        erase_from_tables(Freshness(pipeline, store, current))
        update_catalog(store)
    if building.failures:
        raise IncompleteRunError(_described(building.failures))
    return pa.Table.from_pylist([dict(zip(SCHEMA.names, row, strict=True)) for row in building.done.values()], SCHEMA)


@dataclass
class _Building:
    store: Store
    overrides: dict[str, Any]
    years: Collection[int] | None
    warn: Callable[[str], None]
    done: dict[tuple[str | None, Partition], list[Any]] = field(default_factory=dict)
    failures: list[StepFailure] = field(default_factory=list)

    def build_variant(self, settings: Settings, variant: str, assets: Sequence[str], force: bool) -> None:
        """What it shares with the home is built as the home's, so that Dagster and the checks know of it."""
        state = start_variant(self.store, settings, variant)
        chosen = [name for name in assets if name in state.pipeline]
        needed = {each.asset for each in state.plan(chosen, self.years).partitions}
        self.build(settings, [name for name in needed if not state.store.variant_root(name)], False)
        self.build(settings, [name for name in chosen if state.store.variant_root(name)], force, variant)

    def build(self, settings: Settings, assets: Sequence[str], force: bool, variant: str | None = None) -> None:
        def look() -> Freshness:
            if variant:
                return variant_freshness(load_pipeline(), self.store.home, settings, variant)
            return Freshness(load_pipeline(), self.store, settings)

        if not assets:
            return
        for attempt in range(ATTEMPTS):
            freshness, forced = look(), force and not attempt
            plan = freshness.plan(assets, self.years, forced)
            tags = {NOT_FOLLOWED_TAG: "command", SOURCES_TAG: json.dumps(freshness.sources())}
            tags |= {FORCE_TAG: " ".join(assets)} if forced else {}
            runs = planned_runs(plan, freshness.pipeline)
            runs = as_variant_runs(runs, variant, self.years) if variant else runs
            codes = {asset: freshness.code(asset) for asset, _ in plan.partitions}
            failures = list(execute_plan(runs, self.store.home, self.overrides, tags)) if runs else []
            after = look()
            for asset, key in plan.partitions:
                note = after.store.summary(asset, key).get("note")
                self.done[variant, Partition(asset, key)] = [asset, key and str(key), note, variant]
            # A model's first download tells its revision, which the steps before it did not know.
            downloaded = any(after.code(asset) != code for asset, code in codes.items())
            # After an ingest, another run may have replaced the inputs of this one's steps.
            if not downloaded and (not failures or after.sources() == freshness.sources()):
                break
        self.failures += failures
        if plan.held_back:
            names, reason = ", ".join(map(str, plan.held_back)), next(iter(plan.held_back.values()))
            self.warn(f"Left as they were, since {reason}: {names}.")


def _refuse_conflict(settings: Settings, variant: str, overrides: Mapping[str, Any]) -> None:
    settings.of_variant(variant)
    if both := sorted(settings.variants[variant].keys() & overrides.keys()):
        raise InputError(f"variant {variant} sets {both[0]} itself: change it in settings.toml, not with --set")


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
    warnings.filterwarnings("ignore", "Parameter `include_sources`", dg.BetaWarning)  # which Dagster passes to itself
    try:
        keys = dg.AssetSelection.from_string(spelt_out.replace(",", " or ")).resolve(assets)
    except dg.DagsterError:
        keys = set()
    if not (selected := [name for name in names if dg.AssetKey(name) in keys]):
        raise InputError(f"--select {select!r} names no asset; there are {', '.join(names)}")
    return selected
