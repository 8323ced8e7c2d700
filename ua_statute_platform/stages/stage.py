"""A stage: the library's side of one asset."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import duckdb

from ..settings import Settings
from ..settings.group import SettingsGroup
from ..store.draft import Draft
from ..store.engine import scan
from ..store.schema import Key, Partitioning, Table
from ..store.store import Store, Summary


@dataclass(frozen=True)
class Build:
    """All that a stage gets in order to build one partition."""

    store: Store
    settings: Settings
    key: Key
    sql: duckdb.DuckDBPyConnection
    draft: Draft

    @property
    def year(self) -> int:
        assert isinstance(self.key, int)
        return self.key

    def scan(self, table: Table, key: Key = None) -> duckdb.DuckDBPyRelation:
        """A published partition as a lazy relation; empty if it is not published."""
        files = self.store.files(table, key)
        return scan(self.sql, files) if files else self.sql.from_arrow(table.schema.empty_table())

    def built_keys(self, stage: "Stage") -> list[Key]:
        """Those partitions of a needed stage that exist and that the settings cover."""
        return [key for key in stage.keys(self.settings) if self.store.receipt(stage.name, key)]


@dataclass(frozen=True, eq=False)
class Stage:
    """A partition is redone when its version, settings, source or any needed partition has changed."""

    name: str
    build: Callable[[Build], Summary]
    """Writes `tables` to the draft. Its docstring describes the asset in the UI."""
    tables: Sequence[Table]
    partitioning: Partitioning | None = None
    needs: Sequence["Stage"] = ()
    """Read at the same key where partitioned alike, else whole. The first is the one without which there is no work."""
    always: bool = False
    """It is built even when none of its needs exists."""
    settings: Sequence[type[SettingsGroup]] = ()
    source: Callable[[Store, Settings, Key], object] | None = None
    """A cheap JSON description of inputs that no stage makes. With no `needs`, an empty one means no work."""
    version: int | str = 1
    """Changed whenever the same inputs would give other results."""

    def keys(self, settings: Settings) -> Sequence[Key]:
        return self.partitioning.keys(settings) if self.partitioning else [None]

    def needed_keys(self, need: "Stage", key: Key, settings: Settings) -> Sequence[Key]:
        return [key] if need.partitioning is self.partitioning else need.keys(settings)
