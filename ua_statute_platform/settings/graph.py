"""The snapshot's filters and what is evaluated on it."""

from typing import Literal, Self

from pydantic import Field, model_validator

from .group import SettingsGroup, Several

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


class EvaluationSettings(SettingsGroup):
    protocols: Several[Literal["strict", "forward", "paper", "paper-split"]] = Field(
        ("strict", "forward", "paper"), min_length=1
    )
    """The protocols of `evaluation_metrics`. `paper-fixed` needs other years, so it comes with the study."""

    rankers: Several[str] = Field(
        ("common_neighbours", "adamic_adar", "adamic_adar_candidate", "ease", "degree", "random"), min_length=1
    )
    """The rankers to evaluate: these, `blend`, or your own as `package.module:Class`."""

    min_decisions: int = Field(10, ge=2)
    """A snapshot with fewer decisions is not evaluated."""

    sample: int | None = Field(None, ge=1)
    """Score only this many decisions, picked by a hash of their ids. Training still uses all."""

    blend_sample: int = Field(10_000, ge=1)
    """`blend` scores at most this many decisions of a snapshot."""

    fixed_years: Several[int] = Field((2012, 2024), min_length=1)
    """A fixed article set holds the articles that reach `min_citations` in each of these years."""
