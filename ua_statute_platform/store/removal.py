"""Taking partitions out of the tables: for good, or onto a shelf while the setting `first_year` leaves them out."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from .check_results import result_file
from .configuration import Settings
from .draft import draft_folder
from .fingerprint import fingerprint
from .receipts import Receipt
from .recipes import Pipeline, Recipe
from .schema import BY_YEAR, Key
from .store import Store


def remove_partition(store: Store, recipe: Recipe, key: Key) -> None:
    for path in _places(store, recipe, key):
        _delete(path)


def cover_years(pipeline: Pipeline, store: Store, settings: Settings) -> None:
    """Make the tables hold the settings' years and no others, as they would after a build from nothing.

    Other years wait in `cache/years/`, since extracting one again can take hours. A year that waits there is deleted
    when its decisions change, so that nothing of a withdrawn decision stays.
    """
    yearly = [recipe for recipe in pipeline.values() if recipe.partitioning is BY_YEAR]
    covered, root, shelf = BY_YEAR.keys(settings), store.home.root, store.home.cache / "years"
    published = {year for recipe in yearly for table in recipe.tables for year in store.years(table)}
    drafted = {
        int(each.name) for recipe in yearly for each in draft_folder(store, recipe.name, 0).parent.glob("[0-9]*")
    }
    shelved = {int(folder.name) for folder in shelf.glob("[0-9]*")}
    for year in sorted((published | drafted).difference(covered) | shelved):
        folder = shelf / str(year)
        for recipe in yearly:
            with store.home.lock(f"{recipe.name}-{year}"):
                for place in _places(store, recipe, year):
                    on_shelf = folder / place.relative_to(root)
                    _move(*((on_shelf, place) if year in covered else (place, on_shelf)))
        roots = (recipe for recipe in yearly if not recipe.deps)
        if year in covered or any(_source_changed(store, settings, recipe, year, folder) for recipe in roots):
            _delete(folder)


def _source_changed(store: Store, settings: Settings, recipe: Recipe, year: int, shelf: Path) -> bool:
    receipt = Receipt.load(shelf / store.receipt_file(recipe.name, year).relative_to(store.home.root))
    return not receipt or not recipe.source or receipt.source != fingerprint(recipe.source(store, settings, year))


def _places(store: Store, recipe: Recipe, key: Key) -> Iterator[Path]:
    """The receipt comes last, so that after a crash the partition is still known to be there, and damaged."""
    yield draft_folder(store, recipe.name, key)
    if not store.variant_root(recipe.name):
        yield from (result_file(store.home, recipe.name, key, check) for check in recipe.checks)
    yield from (store.folder(table, key) for table in recipe.tables)
    yield store.receipt_file(recipe.name, key)


def _move(source: Path, target: Path) -> None:
    if source.exists():
        _delete(target)
        target.parent.mkdir(parents=True, exist_ok=True)
        source.rename(target)


def _delete(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)
