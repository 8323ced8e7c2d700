"""The stored models behind `suggest`."""

from pydantic import Field

from ..graph.settings import SnapshotSettings
from ..ranking.settings import SimilarSettings
from ..text.settings import EmbeddingSettings


class SuggestSettings(SnapshotSettings):
    suggest_years: int = Field(5, ge=1, le=100)
    """A year's model learns from this many years, itself included."""

    suggest_half_life: float = Field(1.0, ge=0.1, le=1000)
    """A decision counts half as much after this many years."""


class SimilarModelSettings(SnapshotSettings, SimilarSettings):
    """All that `similar_decisions` reads."""


class StatuteIndexSettings(EmbeddingSettings):
    suggest_by_meaning: bool = True
    """Embed the articles, so that `suggest` finds them from a client's own words. Else it needs the law's."""
