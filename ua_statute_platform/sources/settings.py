"""Limits on the files that are read, and the names of their columns."""

from collections.abc import Mapping
from typing import Any

from pydantic import Field, field_validator

from ..store.settings import SettingsGroup, Several
from .columns import KNOWN_NAMES, column_name


class ReadingSettings(SettingsGroup):
    max_text_mb: int = Field(32, ge=1, le=256)
    """The largest text, as a file or in a row, in megabytes. A typical decision takes 0.01."""

    max_expansion: int = Field(200, ge=1)
    """How many times its own size a zip or gzip file may hold, beyond 32 MB. The register's dumps hold about 5."""


class HubSettings(SettingsGroup):
    hub_url: str | None = None
    """Where `hf://` data sets are fetched from. Unset, `$HF_ENDPOINT`, else huggingface.co."""


class InputSettings(ReadingSettings):
    columns: Several[str] = ()
    """Your files' names for the columns that are read, each as `NAME=THEIRS`: `text=content`."""

    @field_validator("columns", mode="before")
    @classmethod
    def _from_mapping(cls, given: Any) -> Any:
        return [f"{ours}={theirs}" for ours, theirs in given.items()] if isinstance(given, Mapping) else given or ()

    @field_validator("columns")
    @classmethod
    def _known(cls, pairs: tuple[str, ...]) -> tuple[str, ...]:
        for ours, equals, theirs in (pair.partition("=") for pair in pairs):
            if not equals or column_name(ours) not in KNOWN_NAMES or not (theirs or column_name(ours) == "text"):
                raise ValueError(f"write NAME=THEIRS, where NAME is one of {', '.join(sorted(KNOWN_NAMES))}")
        return pairs

    @property
    def renamed_columns(self) -> dict[str, str]:
        """Our name for each of theirs. The empty name says that a table has no texts."""
        return {column_name(theirs): column_name(ours) for ours, _, theirs in (p.partition("=") for p in self.columns)}
