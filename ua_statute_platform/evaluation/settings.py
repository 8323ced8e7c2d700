"""What is evaluated on a snapshot."""

from typing import Literal

from pydantic import Field

from ..graph.settings import SnapshotSettings
from ..ranking.names import RankerNames
from ..ranking.settings import GraphRankerSettings, TextRankerSettings
from ..store.settings import SettingsGroup, Several

PAPER_YEARS = (2012, 2024)


class ScoringSettings(SnapshotSettings, GraphRankerSettings):
    min_decisions: int = Field(10, ge=2)
    """A snapshot with fewer decisions is not evaluated."""

    min_rivals: int = Field(10, ge=0)
    """Nor is one in which the median decision leaves fewer articles uncited, since any ranker would look good."""

    sample: int | None = Field(None, ge=1)
    """Score only this many decisions, picked by a hash of their ids. Training still uses all."""


class ProtocolSettings(ScoringSettings):
    protocols: Several[Literal["strict", "forward", "paper", "paper-split"]] = Field(
        ("strict", "forward", "paper"), min_length=1
    )
    """The protocols of `evaluation_metrics`. `paper-fixed` needs other years, so it comes with the study."""

    seeds: int = Field(1, ge=1, le=100)
    """A ranker that takes a `seed` is run with this many, from 0. Its figures are their mean, with `seed_sd`."""
    query_sample: int | None = Field(20_000, ge=1)
    """A year keeps its ranks by prediction, and a release has queries, for this many decisions. With `none`, all."""


class EvaluationSettings(ProtocolSettings):
    rankers: RankerNames = Field(
        ("common_neighbours", "adamic_adar", "adamic_adar_candidate", "ease", "degree", "random"), min_length=1
    )
    """The rankers to evaluate: built in or `package.module:Class`, with any parameters: `ease(lambda=50)`."""


class FixedYearSettings(SettingsGroup):
    fixed_years: Several[int] | None = Field(None, min_length=1)
    """A fixed set holds the articles that reach `min_citations` in each of these years. Unset, 2012 and 2024 if the
    data is Ukraine's and has both, else its first and last ordinary years."""


class TextEvaluationSettings(ProtocolSettings, TextRankerSettings):
    text_protocols: Several[Literal["strict", "forward"]] = Field(("strict",), min_length=1)
    """The protocols of `text_metrics`. `bm25_paper` is also scored under `paper`, if `protocols` has it."""


class RunFileSettings(SettingsGroup):
    trec_depth: int = Field(1000, ge=1)
    """`evaluate --trec` writes this many articles a query."""
