"""The experiments across years."""

from typing import Annotated

from pydantic import Field, field_validator

from ..evaluation.settings import EvaluationSettings, FixedYearSettings, ScoringSettings
from ..ranking.catalogue import TEXT_RANKERS, catalogue_entry
from ..ranking.names import RankerNames, base_name
from ..store.settings import SettingsGroup, Several


class StudySettings(ScoringSettings):
    study_rankers: RankerNames = Field(("adamic_adar_candidate",), min_length=1)
    """The rankers of the controls, the strict fixed sets and the staleness matrix. They must fit from counts alone."""

    study_sample: int = Field(20_000, ge=1)
    """How many of a year's decisions those experiments score. Training uses all."""

    @field_validator("study_rankers")
    @classmethod
    def _fit_from_counts(cls, rankers: tuple[str, ...]) -> tuple[str, ...]:
        for name in rankers:
            if catalogue_entry(name).needs_decisions or base_name(name) in TEXT_RANKERS:
                raise ValueError(f"{name} needs decisions, and across years there are only counts; use ease")
        return rankers


class FixedSetSettings(StudySettings, EvaluationSettings, FixedYearSettings):
    """All that `fixed_metrics` reads."""


class ControlSettings(StudySettings):
    period_years: int | None = Field(None, ge=1, le=50)
    """The controls and the verdict pool this many years into a period. Unset, 1, or more where the years are thin."""


class StalenessSettings(StudySettings):
    windows: Several[Annotated[int, Field(ge=1)]] = (1, 3, 5, 10)
    """Train on this many years before the scored one. A window over all of them is always added."""

    recency_rates: Several[Annotated[float, Field(gt=0, le=10)]] = (0.2, 0.5, 1.0)
    """Train on all earlier years, each weighted by exp(-rate × age)."""

    tolerated_loss: float = Field(0.05, gt=0, lt=1)
    """Retraining is due when a model has lost this share of the MRR of one trained on the year before."""


class TrendSettings(SettingsGroup):
    change_years: Several[int] = Field((2012, 2024), min_length=2, max_length=2)
    """`decay_trends` also compares these two years of each curve; its ends, if it lacks either."""

    reform_years: Several[int] = ()
    """The first years after reforms that the editions cited do not show. Curves are tested for a step at each."""

    @field_validator("change_years")
    @classmethod
    def _in_order(cls, years: tuple[int, ...]) -> tuple[int, ...]:
        if years[0] >= years[1]:
            raise ValueError("give the earlier year first")
        return years


class VerdictSettings(TrendSettings, StudySettings):
    """All that `decay_trends` reads."""
