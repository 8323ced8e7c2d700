"""A release's snapshots, which are scored as they stand: filtering one again would make another benchmark of it."""

import tomllib
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from ..graph.graph import Graph
from ..graph.settings import SnapshotSettings
from ..graph.storage import graph_of_rows
from ..sources.releases import SNAPSHOT_FOLDERS, enclosing_release
from ..store.configuration import Settings
from .protocols import PAPER_FIXED, Protocol
from .settings import EvaluationSettings

SETTINGS = "settings.toml"


@dataclass(frozen=True)
class Release:
    folder: Path
    years: list[int]

    @classmethod
    def at(cls, path: Path, years: Collection[int] | None) -> Self | None:
        """The release that the path is or lies in, if any. A year's own folder or file chooses that year."""
        if (folder := enclosing_release(path)) is None:
            return None
        if not folder.is_dir():
            raise InputError(f"{path} is a packed release: unpack it, and name its folder")
        held = sorted(int(each.name) for each in (folder / SNAPSHOT_FOLDERS["edition"]).glob("[0-9][0-9][0-9][0-9]"))
        wanted = years or [int(part) for part in path.absolute().relative_to(folder).parts if part.isdigit()] or held
        if lacking := sorted(set(wanted).difference(held)):
            raise InputError(f"the release has no snapshot of {lacking[0]}: it has {', '.join(map(str, held))}")
        return cls(folder, sorted(wanted))

    def settings(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The given settings over the release's own. Its filters cannot be changed, since they are already applied."""
        file = self.folder / SETTINGS
        try:
            stored = tomllib.loads(file.read_text("utf-8-sig")) if file.exists() else {}
        except ValueError as error:
            raise InputError(f"{file} is not valid TOML: {error}") from error
        own = {name: value for name, value in stored.items() if name in EvaluationSettings.model_fields}
        # Naming a user's ranker would import it, and a release may come from anyone.
        own["rankers"] = [name for name in own.get("rankers", ()) if ":" not in name] or EvaluationSettings().rankers
        before, after = (Settings(values).values(SnapshotSettings) for values in (own, {**own, **given}))
        if changed := [name for name in before if before[name] != after[name]]:
            raise InputError(f"a release is scored as it was filtered, so {changed[0]} cannot be set: leave it out")
        return {**own, **given}

    def snapshot(self, year: int, protocol: Protocol) -> Graph:
        if protocol is PAPER_FIXED or protocol.trains_on_any_size:
            raise InputError(
                f"{protocol.name} needs citations that a release's filters drop: use strict, forward or paper"
            )
        folder = self.folder / SNAPSHOT_FOLDERS[protocol.identity] / str(year)
        try:
            snapshot = graph_of_rows(*(pq.read_table(folder / f"{name}.parquet") for name in ("articles", "decisions")))
            # The kernels trust their indices.
            snapshot.matrix(bool).check_format()
        except (OSError, KeyError, ValueError, pa.ArrowException) as error:
            raise InputError(f"{folder} is missing or damaged, as `sha256sum -c SHA256SUMS` would show") from error
        return snapshot
