"""Limits on what is taken in."""

from pydantic import Field

from .group import SettingsGroup


class IntakeSettings(SettingsGroup):
    max_text_mb: int = Field(32, ge=1, le=256)
    """The largest text, as a file or in a row, in megabytes. A typical decision takes 0.01."""

    max_expansion: int = Field(200, ge=1)
    """How many times its own size a zip or gzip file may hold, beyond 32 MB. The register's dumps hold about 5."""

    inbox_quiet_seconds: float = Field(5, ge=0, le=3600)
    """How long a file in the inbox must have stayed unchanged before it is taken."""
