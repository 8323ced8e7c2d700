"""The settings of particular rankers."""

from pydantic import Field, field_validator

from ..store.settings import SettingsGroup
from ..text.settings import EmbeddingSettings, has_gpu
from .catalogue import TEXT_RANKERS, is_users
from .names import RankerNames, base_name


class GraphRankerSettings(SettingsGroup):
    blend_sample: int = Field(10_000, ge=1)
    """`blend` scores at most this many decisions of a snapshot."""


class SimilarSettings(SettingsGroup):
    similar_sample: int = Field(20_000, ge=10, le=200_000)
    """How many decisions are searched for similar ones: of each year in `text_metrics`, of the latest in `suggest`."""


class TextRankerSettings(SimilarSettings, EmbeddingSettings):
    text_rankers: RankerNames = Field(("bm25", "bm25_paper", "similar_decisions", "fusion", "dense"), min_length=1)
    """The rankers of `text_metrics`: built in, or your own. Only `dense` and `centroid` need the embedding model."""
    text_sample: int = Field(10_000, ge=1, le=50_000)
    """The text rankers score this many decisions a year, picked by a hash of their ids. Memory grows with it."""

    dense_sample: int = Field(default_factory=lambda: 50_000 if has_gpu() else 200, ge=1)
    """`dense` scores only this many of those. Unset, all with a GPU, and else 200."""

    dense_passages: int = Field(8, ge=1, le=1000)
    """`dense` embeds at most this many passages of a decision, spread evenly over it."""

    @field_validator("text_rankers")
    @classmethod
    def _in_the_catalogue(cls, rankers: tuple[str, ...]) -> tuple[str, ...]:
        if not all(base_name(name) in TEXT_RANKERS or is_users(name) for name in rankers):
            raise ValueError(f"choose from {', '.join(TEXT_RANKERS)}, or give package.module:Class")
        return rankers
