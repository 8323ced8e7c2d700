"""Where the official sources are, and how gently they are asked."""

from .group import SettingsGroup


class FetchSettings(SettingsGroup):
    pass
