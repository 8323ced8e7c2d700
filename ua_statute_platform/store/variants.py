"""Variants: named sets of settings whose results lie beside the home's own.

An asset that a variant's settings do not reach is the home's. Any other lies in a folder that is named after the
settings which reach it, so that two variants share what is the same for both.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..errors import InputError
from .configuration import Settings, settings_groups
from .files import write_text
from .fingerprint import fingerprint
from .freshness import Freshness, Sources
from .home import Home
from .receipts import Receipt
from .recipes import Pipeline
from .schema import Key
from .settings import YearSettings
from .store import Store


def variant_freshness(
    pipeline: Pipeline, home: Home, settings: Settings, name: str, as_of: Sources | None = None
) -> Freshness:
    """The state of the variant's assets. `settings` are the home's."""
    changed = settings.of_variant(name)
    if changed.of(YearSettings) != settings.of(YearSettings):
        raise InputError(f"variant {name} cannot set first_year, since it shares the home's years")
    assets = Pipeline(recipe for recipe in pipeline.values() if recipe.in_variants)
    own, varied = (Freshness(assets, Store(home), each) for each in (settings, changed))
    everything = _differing(*(each.values(*settings_groups()) for each in (settings, changed)))
    causes: dict[str, dict[str, Any]] = {}
    for asset, recipe in assets.items():
        causes[asset] = _differing(own.settings_of(asset), varied.settings_of(asset))
        for upstream in recipe.deps:
            causes[asset] |= causes[upstream]
        # Sources and models may depend on settings outside the asset's own group.
        other_source = any(own.source(each) != varied.source(each) for each in own.partitions([asset]))
        if other_source or (not causes[asset] and own.code(asset) != varied.code(asset)):
            causes[asset] = everything
    places = frozenset((asset, fingerprint(cause)) for asset, cause in causes.items() if cause)
    return Freshness(assets, Store(home, places=places), changed, as_of)


def started_variants(home: Home, settings: Settings) -> list[str]:
    """Those that have been run once, and so are kept current."""
    return [name for name in settings.variants if _record(home, name).exists()]


def record_variant(store: Store, name: str) -> None:
    """Note where the variant's tables lie, for readers that do not load the assets."""
    write_text(_record(store.home, name), json.dumps(dict(sorted(store.places)), indent=1))


def stored_variant(home: Home, name: str) -> Store:
    """The variant's tables as last materialised."""
    home.settings().of_variant(name)
    if (store := _recorded(home, name)) is None:
        raise InputError(f"variant {name} has not been materialised: `ua-statute run --variant {name}` builds it")
    return store


def recorded_variants(home: Home) -> dict[str, Store]:
    stores = {file.stem: _recorded(home, file.stem) for file in sorted(home.variants.glob("*.json"))}
    return {name: store for name, store in stores.items() if store}


def current_variants(pipeline: Pipeline, home: Home, settings: Settings) -> dict[str, Store]:
    """Each started variant's store, with only the partitions that are current."""
    names = started_variants(home, settings)
    return {name: variant_freshness(pipeline, home, settings, name).usable_store() for name in names}


def variant_results(store: Store, settings: Settings, key: Key) -> dict[str, object]:
    """The source of an asset that shows the variants."""
    stores = {name: _recorded(store.home, name) for name in settings.variants}
    return {"variants": [[name, settings.variants[name], *_versions(each)] for name, each in stores.items() if each]}


def drop_unused(home: Home, settings: Settings) -> None:
    """Delete the results that no variant in the settings has any more."""
    for file in home.variants.glob("*.json"):
        if file.stem not in settings.variants:
            file.unlink(missing_ok=True)
    used = {place for store in recorded_variants(home).values() for _, place in store.places}
    for folder in home.variants.glob("*/"):
        if folder.is_dir() and folder.name not in used:
            shutil.rmtree(folder, ignore_errors=True)


def _versions(store: Store) -> Iterator[str]:
    for asset, _ in sorted(store.places):
        for file in sorted(store.receipt_file(asset).parent.glob("*.json")):
            receipt = Receipt.load(file)
            yield receipt.fingerprint if receipt else ""


def _recorded(home: Home, name: str) -> Store | None:
    with suppress(OSError, ValueError, AttributeError, TypeError):
        return Store(home, places=frozenset(json.loads(_record(home, name).read_bytes()).items()))
    return None


def _record(home: Home, name: str) -> Path:
    return home.variants / f"{name}.json"


def _differing(own: dict[str, Any], varied: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in varied.items() if own[name] != value}
