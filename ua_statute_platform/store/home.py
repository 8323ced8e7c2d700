"""The one folder under which the product writes, and the place of each thing in it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from filelock import FileLock

from ..errors import InputError
from ..settings import Settings, load_settings
from .files import write_text

FORMAT_VERSION = 1
HOME_VARIABLE = "UA_STATUTE_HOME"
DEFAULT_HOME = "ua-statute-data"

HomePath = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def locate(cls, path: HomePath = None, default: str = DEFAULT_HOME) -> Self:
        """The home at `path`, else at $UA_STATUTE_HOME, else the default. It need not exist yet."""
        home = cls(Path(path or os.environ.get(HOME_VARIABLE) or default).expanduser().resolve())
        home._refuse_other_formats()
        return home

    @classmethod
    def create(cls, path: HomePath = None) -> Self:
        """The home, set up if it is new."""
        home = cls.locate(path)
        home.inbox.mkdir(parents=True, exist_ok=True)
        if not home.settings_file.exists():
            write_text(home.settings_file, "# One `key = value` a line, as in `min_citations = 50`.\n")
        if not home.exists:
            write_text(home._format_file, f"{FORMAT_VERSION}\n")
        return home

    @classmethod
    def existing(cls, path: HomePath = None) -> Self:
        """The home, for commands that only read and so should not leave a new folder behind."""
        home = cls.locate(path)
        if not home.exists:
            raise InputError(f"{home.root} holds no data yet: start with `ua-statute ingest`, or give --home")
        return home

    @property
    def exists(self) -> bool:
        return self._format_file.exists()

    @property
    def settings_file(self) -> Path:
        return self.root / "settings.toml"

    @property
    def inbox(self) -> Path:
        return self.root / "inbox"

    @property
    def intake(self) -> Path:
        """What was ingested. Everything under `tables` can be rebuilt from it."""
        return self.root / "intake"

    @property
    def tables(self) -> Path:
        return self.root / "tables"

    @property
    def receipts(self) -> Path:
        return self.root / "receipts"

    @property
    def checks(self) -> Path:
        return self.root / "checks"

    @property
    def downloads(self) -> Path:
        return self.root / "downloads"

    @property
    def cache(self) -> Path:
        """Costly results that are safe to delete."""
        return self.root / "cache"

    @property
    def scratch(self) -> Path:
        """Work in progress, on the tables' file system so that it can be renamed into place."""
        return self.root / "scratch"

    @property
    def catalog(self) -> Path:
        return self.root / "catalog.duckdb"

    @property
    def dagster(self) -> Path:
        return self.root / "dagster"

    @property
    def mlflow(self) -> Path:
        return self.root / "mlflow"

    @property
    def report(self) -> Path:
        return self.root / "report" / "index.html"

    @property
    def data_docs(self) -> Path:
        return self.root / "report" / "data_docs"

    def settings(self, overrides: Mapping[str, Any] | None = None) -> Settings:
        return load_settings(self.settings_file, overrides)

    def lock(self, name: str) -> FileLock:
        """A lock among processes, which the system frees when its holder dies."""
        return FileLock(self.root / "locks" / f"{name}.lock")

    @property
    def _format_file(self) -> Path:
        return self.root / "format_version"

    def _refuse_other_formats(self) -> None:
        if self.exists and (found := self._format_file.read_text("utf-8").strip()) != str(FORMAT_VERSION):
            raise InputError(
                f"{self.root} has store format {found}, and this release reads format {FORMAT_VERSION}: "
                "upgrade ua-statute-platform"
            )
