"""The one folder under which the product writes, and the place of each thing in it."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from filelock import FileLock

from ..errors import InputError
from .configuration import Settings, load_settings
from .files import UNFINISHED, write_text
from .fingerprint import fingerprint

FORMAT_VERSION = 2
HOME_VARIABLE = "UA_STATUTE_HOME"
DEFAULT_HOME = "ua-statute-data"

_RESTORE_FORMAT = f"restore it from a backup, or write {FORMAT_VERSION} in it if this release has used the home"
_BEFORE_A_HOME = {"settings.toml", "inbox", "lost+found", ".DS_Store", ".gitignore", ".gitkeep"}
_KEPT_BY_QA = {"cache": {"embeddings", "replies"}, "downloads": {"housing"}}
"""`qa` needs no home, but keeps these where the home would be."""

HomePath = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Home:
    root: Path

    def __fspath__(self) -> str:
        return str(self.root)

    @classmethod
    def locate(cls, path: HomePath = None, default: str = DEFAULT_HOME) -> Self:
        """The home at `path`, else at $UA_STATUTE_HOME, else the default. It need not exist yet."""
        home = cls(Path(path or os.environ.get(HOME_VARIABLE) or default).expanduser().resolve())
        home._refuse_other_formats()
        return home

    @classmethod
    def create(cls, path: HomePath = None) -> Self:
        """The home, set up if it is new. A folder that holds anything but `settings.toml` and `inbox/` is refused."""
        home = cls.locate(path)
        home._refuse_to_adopt()
        home.inbox.mkdir(parents=True, exist_ok=True)
        if not home.settings_file.exists():
            write_text(home.settings_file, "# One `key = value` a line, as in `min_citations = 50`.\n")
        if not home.exists:
            home.mark_format()
        return home

    @classmethod
    def existing(cls, path: HomePath = None) -> Self:
        """The home, for commands that only read and so should not leave a new folder behind."""
        home = cls.locate(path)
        if not home.exists:
            home._refuse_lost_format()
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
    def manifest(self) -> Path:
        return self.intake / "manifest.json"

    @property
    def tables(self) -> Path:
        return self.root / "tables"

    @property
    def receipts(self) -> Path:
        return self.root / "receipts"

    @property
    def variants(self) -> Path:
        return self.root / "variants"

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
        """The defaults, then those that follow the data, then `settings.toml`, then the overrides."""
        fitted: dict[str, int] = {}
        with suppress(OSError, ValueError, LookupError, TypeError):  # whoever reads the intake names the damage
            stored = json.loads(self.manifest.read_bytes())
            fitted = stored["defaults"] if stored.pop("checksum") == fingerprint(stored) else {}
        return load_settings(self.settings_file, overrides, fitted)

    @property
    def format(self) -> int:
        found = self._format_file.read_text("ascii", "replace").strip() if self.exists else str(FORMAT_VERSION)
        if not found.isdigit() or int(found) < 1:
            raise InputError(f"{self._format_file} is damaged: {_RESTORE_FORMAT}")
        return int(found)

    def mark_format(self) -> None:
        """Say that the home may hold what only this format has, so that an older release leaves it alone."""
        if not self.exists or self.format < FORMAT_VERSION:
            write_text(self._format_file, f"{FORMAT_VERSION}\n")

    def lock(self, name: str) -> FileLock:
        """A lock among processes, which the system frees when its holder dies."""
        return FileLock(self.root / "locks" / f"{name}.lock")

    @property
    def _format_file(self) -> Path:
        return self.root / "format_version"

    def _refuse_other_formats(self) -> None:
        if self.format > FORMAT_VERSION:
            raise InputError(
                f"{self._format_file} says store format {self.format}, and this release reads up to {FORMAT_VERSION}: "
                "upgrade ua-statute-platform"
            )

    def _refuse_lost_format(self) -> None:
        if not self.exists and ((self.intake / "ledger").is_dir() or (self.root / "locks" / "intake.lock").exists()):
            raise InputError(f"{self._format_file} is missing: {_RESTORE_FORMAT}")

    def _refuse_to_adopt(self) -> None:
        """The product replaces and deletes files under common names, such as `report/`, so it needs its own folder."""
        self._refuse_lost_format()
        others = sorted(filter(_is_a_users, self.root.iterdir())) if self.root.is_dir() and not self.exists else []
        if others and not self.exists:  # another process may just have set the home up
            raise InputError(
                f"{self.root} is not a home, and holds other files ({others[0].name}) that a home's could replace: "
                "name a new or empty folder"
            )


def _is_a_users(entry: Path) -> bool:
    if entry.name in _KEPT_BY_QA and entry.is_dir():
        return not {each.name for each in entry.iterdir()} <= _KEPT_BY_QA[entry.name]
    return entry.name not in _BEFORE_A_HOME and not entry.name.endswith(UNFINISHED)
