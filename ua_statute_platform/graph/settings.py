"""The snapshot's filters."""

from typing import Self

from pydantic import Field, model_validator

from ..store.settings import SettingsGroup

LEAST_SCALED_CITATIONS = 5


class SnapshotSettings(SettingsGroup):
    min_citations: int = Field(50, ge=1)
    """An article enters the vocabulary if this many decisions cite it. A sampled year scales it, down to 5."""

    max_articles: int = Field(5000, ge=2, le=15_000)
    """The vocabulary keeps at most this many articles, the most cited. Memory grows with its square."""

    min_cited: int = Field(3, ge=2)
    """A decision enters the snapshot if it cites at least this many articles of the vocabulary."""

    max_cited: int = Field(200, ge=2)
    """A decision that cites more articles of the vocabulary than this is left out."""

    include_constitution: bool = False
    """Count articles of Ukraine's Constitution beside those of the codes."""

    @model_validator(mode="after")
    def _cited_bounds_in_order(self) -> Self:
        if self.min_cited > self.max_cited:
            raise ValueError("min_cited is greater than max_cited")
        return self

    def for_sample(self, sampling_rate: float) -> Self:
        """The filters for a sample of a year, under which about the same articles pass as in the whole year."""
        floor = min(self.min_citations, LEAST_SCALED_CITATIONS)
        return self.model_copy(update={"min_citations": max(round(self.min_citations * sampling_rate), floor)})
