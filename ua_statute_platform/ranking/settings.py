"""The text rankers."""

from typing import Literal, get_args

from pydantic import Field

from ..store.settings import SettingsGroup, Several

TextRanker = Literal["bm25", "bm25_paper", "similar_decisions", "fusion", "dense"]


class SimilarSettings(SettingsGroup):
    similar_sample: int = Field(20_000, ge=10, le=200_000)
    """How many decisions are searched for similar ones: of each year in `text_metrics`, of the latest in `suggest`."""


class TextSettings(SimilarSettings):
    text_rankers: Several[TextRanker] = Field(get_args(TextRanker), min_length=1)
    """The rankers of `text_metrics`. Only `dense` needs the embedding model."""

    text_sample: int = Field(10_000, ge=1, le=50_000)
    """The text rankers score this many decisions a year, picked by a hash of their ids. Memory grows with it."""

    dense_sample: int = Field(200, ge=1)
    """`dense` scores only this many of those."""

    dense_passages: int = Field(8, ge=1, le=1000)
    """`dense` embeds at most this many passages of a decision, spread evenly over it."""
