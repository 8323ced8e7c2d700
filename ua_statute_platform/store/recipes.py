"""What the store must know of each asset in order to tell whether it is current, and to build it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import TYPE_CHECKING

from .configuration import Settings
from .receipts import Summary
from .schema import Key, Partitioning, Table
from .settings import SettingsGroup
from .store import Store

if TYPE_CHECKING:
    from .building import Build


@dataclass(frozen=True, eq=False)
class Recipe:
    """One asset, as read from its definition in `assets/`. `publishes` says what the fields mean."""

    name: str
    build: Callable[..., Summary]
    tables: Sequence[Table] = ()
    files: Sequence[str] = ()
    settings: type[SettingsGroup] | None = None
    source: Callable[[Store, Settings, Key], object] | None = None
    models: Callable[[Settings], object] | None = None
    shows_what_is_current: bool = False
    in_variants: bool = True
    partitioning: Partitioning | None = None
    deps: Sequence[str] = ()
    checks: Sequence[str] = ()
    code_version: str = ""

    def keys(self, settings: Settings) -> Sequence[Key]:
        return self.partitioning.keys(settings) if self.partitioning else [None]

    def run(self, build: "Build") -> Summary:
        """Call the asset's function, with the one group of settings that it asked for."""
        return self.build(build, build.all_settings.of(self.settings)) if self.settings else self.build(build)


class Pipeline(Mapping[str, Recipe]):
    """The recipes by name, each after those upstream of it."""

    def __init__(self, recipes: Iterable[Recipe]) -> None:
        by_name = {recipe.name: recipe for recipe in recipes}
        order = TopologicalSorter({name: recipe.deps for name, recipe in by_name.items()}).static_order()
        self._recipes = {name: by_name[name] for name in order}
        self._upstream: dict[str, set[str]] = {}
        for name, recipe in self._recipes.items():
            self._upstream[name] = set(recipe.deps).union(*(self._upstream[dep] for dep in recipe.deps))

    def __getitem__(self, name: str) -> Recipe:
        return self._recipes[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._recipes)

    def __len__(self) -> int:
        return len(self._recipes)

    def upstream(self, name: str) -> list[Recipe]:
        """All that the asset rests on, directly or not."""
        return [recipe for recipe in self._recipes.values() if recipe.name in self._upstream[name]]
