"""The text rankers."""

from .group import SettingsGroup


class TextSettings(SettingsGroup):
    pass
