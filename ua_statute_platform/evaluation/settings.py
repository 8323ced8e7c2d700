"""What is evaluated on a snapshot."""

from typing import Literal

from pydantic import Field

from ..graph.settings import SnapshotSettings
from ..ranking.settings import GraphRankerSettings, TextRankerSettings
from ..store.settings import Several


class ScoringSettings(SnapshotSettings, GraphRankerSettings):
    min_decisions: int = Field(10, ge=2)
    """A snapshot with fewer decisions is not evaluated."""

    sample: int | None = Field(None, ge=1)
    """Score only this many decisions, picked by a hash of their ids. Training still uses all."""


class EvaluationSettings(ScoringSettings):
    protocols: Several[Literal["strict", "forward", "paper", "paper-split"]] = Field(
        ("strict", "forward", "paper"), min_length=1
    )
    """The protocols of `evaluation_metrics`. `paper-fixed` needs other years, so it comes with the study."""

    rankers: Several[str] = Field(
        ("common_neighbours", "adamic_adar", "adamic_adar_candidate", "ease", "degree", "random"), min_length=1
    )
    """The rankers to evaluate: any that are built in, or your own as `package.module:Class`."""

    fixed_years: Several[int] = Field((2012, 2024), min_length=1)
    """A fixed article set holds the articles that reach `min_citations` in each of these years."""


class TextEvaluationSettings(EvaluationSettings, TextRankerSettings):
    """All that `text_metrics` reads."""
