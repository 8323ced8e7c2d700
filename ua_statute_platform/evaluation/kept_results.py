"""A partition's results ranker by ranker, so that a build computes only those that it does not hold yet."""

from collections.abc import Callable, Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..ranking.catalogue import ranker_sources
from ..store.building import Build
from ..store.fingerprint import fingerprint
from ..store.receipts import Summary
from ..store.schema import Table
from ..store.settings import SettingsGroup

VERSIONS = "ranker_versions"


class KeptResults:
    """The published rows that still hold, because the data, the code and every setting but `listing` are the same.

    When `listing` names other rankers than the home's own settings do, they are on trial, and the others' rows stay.
    """

    def __init__(
        self,
        build: Build,
        tables: Sequence[Table],
        settings: SettingsGroup,
        listing: str,
        models: Callable[[str], object] = lambda ranker: None,
    ) -> None:
        self._build, self._models = build, models
        self._basis = fingerprint(build.basis, settings.model_dump(mode="json", exclude={listing}))
        self._files = {table: build.draft.published(table, "data") for table in tables}
        self.summary = build.draft.published_summary() if all(self._files.values()) else {}
        held = [name for name, version in self.summary.get(VERSIONS, {}).items() if version == self._version(name)]
        listed: Sequence[str] = getattr(settings, listing)
        on_trial = listed != getattr(build.store.home.settings().of(type(settings)), listing)
        self.kept = [name for name in held if on_trial or name in listed]
        self.missing = [name for name in listed if name not in held]
        self.order = list(dict.fromkeys([*self.kept, *listed] if on_trial else listed))
        self.has_same_basis = bool(held)

    def published(self, table: Table) -> pa.Table:
        """All the published rows, of whatever ranker."""
        file = self._files[table]
        return pq.read_table(file, partitioning=None) if file and self.has_same_basis else table.schema.empty_table()

    def joined(self, table: Table, computed: Iterable[pa.Table]) -> list[pa.Table]:
        """The kept rows and the computed ones, ranker by ranker, as a build from nothing orders them."""
        published, parts = self.published(table), list(filter(len, computed))
        return [
            part
            for name in self.order
            for part in (
                [published.filter(pc.field("ranker") == name)]
                if name in self.kept
                else (part for part in parts if part["ranker"][0].as_py() == name)
            )
        ]

    def versions(self, rankers: Iterable[str]) -> Summary:
        """What the summary must hold of the rankers that have results, for the next build to keep them."""
        return {VERSIONS: {name: self._version(name) for name in rankers}}

    def _version(self, ranker: str) -> str:
        return fingerprint(self._basis, ranker, ranker_sources([ranker]), self._models(ranker))
