"""Limits on the files that are read."""

from pydantic import Field

from ..store.settings import SettingsGroup


class ReadingSettings(SettingsGroup):
    max_text_mb: int = Field(32, ge=1, le=256)
    """The largest text, as a file or in a row, in megabytes. A typical decision takes 0.01."""

    max_expansion: int = Field(200, ge=1)
    """How many times its own size a zip or gzip file may hold, beyond 32 MB. The register's dumps hold about 5."""
