"""Building one partition safely while other processes ingest and build."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial

import duckdb

from ..errors import InputError
from .configuration import Settings
from .draft import Draft
from .engine import scan
from .files import Rows
from .freshness import Freshness, Sources
from .receipts import Receipt, Summary
from .recipes import Pipeline
from .removal import remove_partition
from .schema import Key, Partition, Table
from .store import Store
from .variants import current_variants

ATTEMPTS = 5


class OutdatedInputError(InputError):
    """A partition upstream of the one asked for is not current under the same settings."""


@dataclass(frozen=True)
class Build:
    """What an asset's function gets in order to build one partition."""

    store: Store
    """Shows the upstream partitions that are current, and nothing else."""
    key: Key
    sql: duckdb.DuckDBPyConnection
    draft: Draft
    all_settings: Settings
    """For those that change no result, such as limits and addresses. The others come as the function's `settings`."""
    code: str
    """The version of the code, for naming the parts that a later build may reuse."""
    basis: str
    """A digest of the asset's own code and of all that it reads, but for its own settings and models."""
    variants: Callable[[], Mapping[str, Store]]
    """Gives each variant's store, with the partitions that are current."""
    left_out: Sequence[Partition] = ()
    """Upstream partitions that `store` hides, since they are out of date."""

    @property
    def year(self) -> int:
        assert isinstance(self.key, int)
        return self.key

    def scan(self, table: Table) -> duckdb.DuckDBPyRelation:
        """An upstream table's partition of the same key, as a lazy relation."""
        return scan(self.sql, self.store.files(table, self.key))

    def write(self, table: Table, rows: Rows, part: str = "data") -> int:
        """Add rows to the draft, and return their number."""
        return self.draft.write(table, rows, part)

    def written(self, table: Table) -> duckdb.DuckDBPyRelation:
        """What the draft holds of a table, as a lazy relation."""
        return scan(self.sql, self.draft.files(table))


def build_partition(
    pipeline: Pipeline,
    partition: Partition,
    store: Store,
    settings: Settings,
    sql: duckdb.DuckDBPyConnection,
    validate: Callable[[Build], None] = lambda build: None,
    *,
    force: bool = False,
    as_of: Sources | None = None,
) -> Receipt | None:
    """Build and publish the partition unless it is current, and return its receipt; None if there is no data for it.

    `validate` raises to keep a draft unpublished. Inputs are not locked, so that a long build never holds up an ingest:
    a build whose inputs moved under it starts again. `as_of` is as in `Freshness`.
    """
    recipe = pipeline[partition.asset]
    if partition.key not in recipe.keys(settings):
        raise InputError(f"{partition.key} is outside the years that the setting first_year allows")
    upstream_as_of = {name: source for name, source in (as_of or {}).items() if name != str(partition)}
    look = partial(Freshness, pipeline, store, settings, upstream_as_of)
    with store.home.lock(f"{partition.asset}-{partition.key}"):
        for _ in range(ATTEMPTS):
            before = look()
            if not before.has_data(partition):
                remove_partition(store, recipe, partition.key)
                return None
            if before.is_current(partition) and not force:
                return before.receipt(partition)
            if obstacle := before.obstacle(partition):
                raise OutdatedInputError(f"{obstacle}: materialise it first, with the same settings")
            build, read = _prepare(before, partition, sql, force), _what_it_reads(before, partition)
            try:
                summary = recipe.run(build)
                validate(build)
            except Exception:
                after = look()
                if _what_it_reads(after, partition) == read and not after.obstacle(partition):
                    raise
                continue
            if _what_it_reads(look(), partition, before.inputs(partition)) == read:
                return _publish(build, before, partition, summary)
    raise InputError(f"the inputs of {partition} kept changing while it was built: run again when they are at rest")


def _prepare(freshness: Freshness, partition: Partition, sql: duckdb.DuckDBPyConnection, force: bool) -> Build:
    store = freshness.store
    draft = Draft(store, freshness.pipeline[partition.asset], partition.key, reuses=not force)
    inputs = replace(store, visible=frozenset(freshness.inputs(partition)))
    code, left_out = freshness.code(partition.asset), freshness.left_out(partition)
    variants = partial(current_variants, freshness.pipeline, store.home, freshness.settings)
    return Build(
        inputs, partition.key, sql, draft, freshness.settings, code, freshness.basis(partition), variants, left_out
    )


def _what_it_reads(freshness: Freshness, partition: Partition, inputs: Sequence[Partition] | None = None) -> object:
    """Whole receipts are compared, so that an input which another run replaced and then put back still shows."""
    receipts = list(map(freshness.receipt, freshness.inputs(partition) if inputs is None else inputs))
    return freshness.source(partition), freshness.code(partition.asset), receipts


def _publish(build: Build, freshness: Freshness, partition: Partition, summary: Summary) -> Receipt:
    """A summary's `error` says what part could not be made: the rest is published, and the error is then raised."""
    receipt = Receipt(
        fingerprint=freshness.fingerprint(partition),
        built_at=datetime.now(UTC).isoformat(timespec="seconds"),
        settings=freshness.settings_of(partition.asset),
        summary=json.loads(json.dumps(summary)),  # as it will be read back, with no NumPy scalar left
        code=build.code,
        source=freshness.source(partition),
        inputs=[[*each, freshness.fingerprint(each)] for each in freshness.inputs(partition)],
    )
    receipt = build.draft.publish(receipt)
    if "error" in summary:
        raise InputError(summary["error"])
    return receipt
