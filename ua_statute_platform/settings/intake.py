"""Limits on what is taken in."""

from .group import SettingsGroup


class IntakeSettings(SettingsGroup):
    pass
