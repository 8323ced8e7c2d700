"""All settings under flat names, read from the home's `settings.toml` and from `--set KEY=VALUE`."""

import difflib
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ..errors import InputError
from .drift import DriftSettings, EmbeddingSettings, SnippetSettings
from .fetch import FetchSettings
from .graph import EvaluationSettings, SnapshotSettings
from .group import SettingsGroup
from .housing import HousingSettings
from .intake import IntakeSettings
from .platform import MachineSettings, YearSettings
from .study import StalenessSettings, StudySettings, TrendSettings
from .suggest import SuggestSettings
from .text import TextSettings


class Settings(
    YearSettings,
    MachineSettings,
    IntakeSettings,
    FetchSettings,
    SnapshotSettings,
    EvaluationSettings,
    StudySettings,
    StalenessSettings,
    TrendSettings,
    SuggestSettings,
    TextSettings,
    EmbeddingSettings,
    SnippetSettings,
    DriftSettings,
    HousingSettings,
):
    """Every group in one. A library function asks only for the group that it reads."""

    def values(self, *groups: type[SettingsGroup]) -> dict[str, Any]:
        """The given groups' settings as plain JSON values."""
        return self.model_dump(mode="json", include={name for group in groups for name in group.model_fields})


def load_settings(file: Path | None = None, overrides: Mapping[str, Any] | None = None) -> Settings:
    """The defaults, then the file if it exists, then the overrides."""
    try:
        stored = tomllib.loads(file.read_text("utf-8-sig")) if file and file.exists() else {}
    except ValueError as error:
        raise InputError(f"{file} is not valid TOML: {error}") from error
    try:
        return Settings.model_validate({**stored, **(overrides or {})})
    except ValidationError as error:
        raise InputError("; ".join(_explain(problem) for problem in error.errors())) from error


def parse_assignments(assignments: Iterable[str]) -> dict[str, str | None]:
    """`KEY=VALUE` strings as overrides; the value `none` clears a setting."""
    overrides: dict[str, str | None] = {}
    for assignment in assignments:
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not {assignment!r}")
        overrides[key] = None if value.lower() == "none" else value
    return overrides


def _explain(problem: Mapping[str, Any]) -> str:
    if not problem["loc"]:
        return str(problem["msg"])
    key = str(problem["loc"][0])
    if problem["type"] != "extra_forbidden":
        return f"setting {key} cannot be {problem['input']!r}: {problem['msg']}"
    close = difflib.get_close_matches(key, Settings.model_fields, n=1)
    return f"unknown setting {key!r}" + (f" (did you mean {close[0]}?)" if close else "")
