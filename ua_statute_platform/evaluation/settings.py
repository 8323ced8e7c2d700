"""What is evaluated on a snapshot."""

from typing import Literal

from pydantic import Field

from ..graph.settings import SnapshotSettings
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


class EvaluationSettings(ScoringSettings):
    protocols: Several[Literal["strict", "forward", "paper", "paper-split"]] = Field(
        ("strict", "forward", "paper"), min_length=1
    )
    """The protocols of `evaluation_metrics`. `paper-fixed` needs other years, so it comes with the study."""

    rankers: Several[str] = Field(
        ("common_neighbours", "adamic_adar", "adamic_adar_candidate", "ease", "degree", "random"), min_length=1
    )
    """The rankers to evaluate: any that are built in, or your own as `package.module:Class`."""


class FixedYearSettings(SettingsGroup):
    fixed_years: Several[int] | None = Field(None, min_length=1)
    """A fixed set holds the articles that reach `min_citations` in each of these years. Unset, 2012 and 2024 if the
    data is Ukraine's and has both, else its first and last ordinary years."""


class TextEvaluationSettings(EvaluationSettings, TextRankerSettings):
    """All that `text_metrics` reads."""
