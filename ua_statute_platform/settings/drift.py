"""The embedding model, and the snippets whose drift is measured."""

from .group import SettingsGroup


class EmbeddingSettings(SettingsGroup):
    pass


class DriftSettings(SettingsGroup):
    pass
