"""The stored model behind `suggest`."""

from .group import SettingsGroup


class SuggestSettings(SettingsGroup):
    pass
