"""Housing Statute QA."""

from .group import SettingsGroup


class HousingSettings(SettingsGroup):
    pass
