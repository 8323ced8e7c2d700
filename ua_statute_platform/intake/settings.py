"""The inbox."""

from pydantic import Field

from ..store.settings import SettingsGroup


class InboxSettings(SettingsGroup):
    inbox_quiet_seconds: float = Field(5, ge=0, le=3600)
    """How long a file in the inbox must have stayed unchanged before it is taken."""
