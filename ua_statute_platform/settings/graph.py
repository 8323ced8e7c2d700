"""The snapshot's filters and what is evaluated on it."""

from .group import SettingsGroup


class SnapshotSettings(SettingsGroup):
    pass


class EvaluationSettings(SettingsGroup):
    pass
