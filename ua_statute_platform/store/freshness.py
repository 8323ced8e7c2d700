"""Which partitions are current under given settings. `run`, `status`, the sensor and every build ask here.

A partition's fingerprint is worked out from the sources, the settings and the code alone, all the way upstream. It is
current if its receipt bears that fingerprint and its files are as the receipt lists them.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from .check_results import saved_result
from .configuration import Settings, spell_settings
from .fingerprint import fingerprint
from .receipts import Receipt
from .recipes import Pipeline, Recipe
from .schema import BY_YEAR, Partition
from .store import Store

Sources = Mapping[str, str]
"""The digest of each partition's source, by the partition's name."""


@dataclass(frozen=True)
class Plan:
    partitions: dict[Partition, list[Partition]]
    """What to materialise, in order, each with those of them that it must wait for."""
    held_back: dict[Partition, str]
    """Roll-ups that would rest on a year which is out of date and was not asked for, each with the reason."""


class Freshness:
    """The state of a home at one moment: answers are remembered, so make another to see a change.

    `as_of` is what `sources` gave when a run began. A source that has changed since then counts as it was built, so
    that an ingest which goes on for hours does not keep a run from ever finishing.
    """

    def __init__(self, pipeline: Pipeline, store: Store, settings: Settings, as_of: Sources | None = None) -> None:
        self.pipeline, self.store, self.settings, self._as_of = pipeline, store, settings, as_of or {}
        self._planned: dict[Partition, list[Partition]] = {}
        self.receipt = cache(lambda partition: store.receipt(*partition))
        self.source, self.inputs, self.code = cache(self._source), cache(self._inputs), cache(self._code)
        self.fingerprint, self.why_unusable = cache(self._fingerprint), cache(self._why_unusable)
        self.settings_of, self.exists = cache(self._settings_of), cache(self._exists)
        self.has_data = cache(self._has_data)

    def partitions(self, assets: Iterable[str] | None = None) -> Iterator[Partition]:
        """Every partition that the settings cover, of these assets or of all."""
        for name in self.pipeline if assets is None else assets:
            yield from (Partition(name, key) for key in self.pipeline[name].keys(self.settings))

    def sources(self) -> Sources:
        return {str(each): source for each in self.partitions() if (source := self.source(each))}

    def is_usable(self, partition: Partition) -> bool:
        return self.why_unusable(partition) is None

    def is_current(self, partition: Partition) -> bool:
        """Usable, and with no part missing. A partial result may be shown, but is tried again."""
        receipt = self.receipt(partition)
        return bool(receipt and self.is_usable(partition) and "error" not in receipt.summary)

    def usable_store(self, assets: Iterable[str] | None = None) -> Store:
        """The store with only the usable partitions of these assets, or of all."""
        return replace(self.store, visible=frozenset(filter(self.is_usable, self.partitions(assets))))

    def left_out(self, partition: Partition) -> list[Partition]:
        """Upstream partitions that were built once, and that this one does not read since they are out of date."""
        unread = (each for each in self._upstream(partition) if each not in self.inputs(partition))
        return [each for each in unread if self.has_data(each) and self.exists(each)]

    def basis(self, partition: Partition) -> str:
        """What the partition's fingerprint rests on, less the asset's own settings and models."""
        recipe, inputs = self.pipeline[partition.asset], sorted(map(self.fingerprint, self.inputs(partition)))
        return fingerprint(partition, recipe.code_version, _schemas(recipe), self.source(partition), inputs)

    def obstacle(self, partition: Partition) -> str | None:
        """Why the partition cannot be built now: the first of its inputs that is out of date."""
        stale = (each for each in self.inputs(partition) if not self._is_ready(each))
        return next((f"{each} {self.why_unusable(each)}" for each in stale), None)

    def plan(self, assets: Collection[str], years: Collection[int] | None = None, force: bool = False) -> Plan:
        """What must be materialised for these assets to be current in these years, all that they need included.

        `force` adds the assets' own partitions though they are current. Afterwards this object answers as if the plan
        had been carried out.
        """
        needed = set(assets)
        for name in (name for name in assets if not self.pipeline[name].shows_what_is_current):
            needed.update(recipe.name for recipe in self.pipeline.upstream(name))
        held_back = {}
        for partition in self.partitions(name for name in self.pipeline if name in needed):
            recipe = self.pipeline[partition.asset]
            if recipe.partitioning is BY_YEAR and years is not None and partition.key not in years:
                continue
            if not self.has_data(partition):
                if self.exists(partition):
                    self._planned[partition] = []
                continue
            earlier = [each for each in self._upstream(partition) if each in self._planned]
            if (
                (force and recipe.name in assets)
                or (earlier and recipe.shows_what_is_current)
                or self._has_work(partition)
            ):
                if reason := self.obstacle(partition):
                    held_back[partition] = reason
                else:
                    self._planned[partition] = earlier
        return Plan(dict(self._planned), held_back)

    def _has_work(self, partition: Partition) -> bool:
        checks = () if self.store.places else self.pipeline[partition.asset].checks  # a variant's results are not kept
        results = (saved_result(self.store.home, *partition, check) for check in checks)
        return not self.is_current(partition) or any(
            result is None or (result.blocking and not result.passed) for result in results
        )

    def _is_ready(self, partition: Partition) -> bool:
        return partition in self._planned or self.is_usable(partition)

    def _upstream(self, partition: Partition) -> Iterator[Partition]:
        """The same key where an upstream asset is partitioned alike, else all its partitions."""
        own = self.pipeline[partition.asset]
        for recipe in self.pipeline.upstream(own.name):
            keys = [partition.key] if recipe.partitioning is own.partitioning else recipe.keys(self.settings)
            yield from (Partition(recipe.name, key) for key in keys)

    def _inputs(self, partition: Partition) -> list[Partition]:
        """The upstream partitions that it is built from. A roll-up does not wait for a year that was never built."""
        own, with_data = self.pipeline[partition.asset], filter(self.has_data, self._upstream(partition))
        if own.shows_what_is_current:
            return list(filter(self._is_ready, with_data))
        return [
            each
            for each in with_data
            if not isinstance(each.key, int) or each.key == partition.key or each in self._planned or self.exists(each)
        ]

    def _has_data(self, partition: Partition) -> bool:
        recipe = self.pipeline[partition.asset]
        if recipe.source and self.source(partition) is None:
            return False
        if recipe.shows_what_is_current or not recipe.deps:
            return True
        alike = [dep for dep in recipe.deps if recipe.partitioning and self.pipeline[dep].partitioning]
        return any(each.asset in (alike or recipe.deps) for each in self.inputs(partition))

    def _exists(self, partition: Partition) -> bool:
        folders = (self.store.folder(table, partition.key) for table in self.pipeline[partition.asset].tables)
        return self.store.receipt_file(*partition).exists() or any(folder.exists() for folder in folders)

    def _source(self, partition: Partition) -> str | None:
        describe = self.pipeline[partition.asset].source
        described = describe(self.store, self.settings, partition.key) if describe else None
        now = fingerprint(described) if described else None
        has_moved = self._as_of.get(str(partition), now) != now
        return receipt.source if has_moved and (receipt := self.receipt(partition)) else now

    def _lineage(self, asset: str) -> list[Recipe]:
        return [*self.pipeline.upstream(asset), self.pipeline[asset]]

    def _settings_of(self, asset: str) -> dict[str, Any]:
        return self.settings.values(*(recipe.settings for recipe in self._lineage(asset) if recipe.settings))

    def _code(self, asset: str) -> str:
        recipe = self.pipeline[asset]
        models = recipe.models(self.settings) if recipe.models else None
        return fingerprint(recipe.code_version, _schemas(recipe), models, sorted(map(self.code, recipe.deps)))

    def _fingerprint(self, partition: Partition) -> str:
        asset = partition.asset
        inputs = sorted(map(self.fingerprint, self.inputs(partition)))
        unfinished = []
        if self.pipeline[asset].shows_what_is_current:
            partial = (each for each in self.inputs(partition) if not self.is_current(each))
            unfinished = sorted(map(str, [*self.left_out(partition), *partial]))
        return fingerprint(
            partition, self.code(asset), self.settings_of(asset), self.source(partition), inputs, unfinished
        )

    def _why_unusable(self, partition: Partition) -> str | None:
        """Words that follow the partition's name; None if it was built from the right inputs and is whole."""
        receipt = self.receipt(partition)
        if receipt is None:
            return "has a damaged receipt" if self.exists(partition) else "is not built"
        if not self.has_data(partition) or receipt.fingerprint != self.fingerprint(partition):
            others = self.other_settings(partition.asset, receipt)
            return f"was built with {others}" if others else "is out of date"
        folders = [self.store.folder(table, partition.key) for table in self.pipeline[partition.asset].tables]
        damaged = self.store.damaged_file(receipt, folders)
        return f"has a damaged or missing file, {damaged.relative_to(self.store.home.root)}" if damaged else None

    def other_settings(self, asset: str, receipt: Receipt) -> str:
        """The receipt's settings that differ from the present ones, as in `min_cited=2`."""
        wanted = self.settings_of(asset)
        return spell_settings(
            {name: value for name, value in receipt.settings.items() if wanted.get(name, value) != value}
        )


def _schemas(recipe: Recipe) -> object:
    return [(table.name, [(each.name, each.type, each.nullable) for each in table.columns]) for table in recipe.tables]
