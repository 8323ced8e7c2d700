"""The experiments across years."""

from .group import SettingsGroup


class StudySettings(SettingsGroup):
    pass
