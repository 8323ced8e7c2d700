"""The decisions of all periods that the controls draw from, held in memory as one graph."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..graph.graph import Graph
from ..graph.settings import LEAST_SCALED_CITATIONS
from .settings import StudySettings
from .strata import Matching, Trait, stratify
from .years import Year, ordinary_years

POOLED_SAMPLES = 5
"""A period gives at most this many times `study_sample`."""
STEADY_DECISIONS = 2000
MOST_DRAWS = 5
"""Smaller draws than `STEADY_DECISIONS` would make a noisy curve, so several are evaluated apart and pooled."""


@dataclass(frozen=True, eq=False)
class Pool:
    periods: Sequence[Year]
    decisions: Graph
    period: NDArray[np.int64]
    """Each decision's place among the periods."""

    @classmethod
    def of(cls, periods: Sequence[Year], samples: Sequence[Graph]) -> Self:
        """From each period's `sample_for_pool`."""
        return cls(periods, Graph.joined(samples), np.repeat(np.arange(len(samples)), list(map(len, samples))))

    @cached_property
    def ordinary(self) -> NDArray[np.bool_]:
        standard = ordinary_years(self.periods)
        return np.array([period in standard for period in self.periods])

    def with_citations(self, changed: Graph) -> Self:
        """The same decisions with other citations, less those that no longer have enough."""
        kept = self.periods[0].settings.admits(changed.sizes)
        return replace(self, decisions=changed.take(kept), period=self.period[kept])

    def take(self, kept: NDArray[np.bool_]) -> Self:
        return replace(self, decisions=self.decisions.take(kept), period=self.period[kept])

    def matching(self, traits: Sequence[Trait] = ()) -> Matching:
        """Quotas that hold the number of decisions equal, and the mix of these traits."""
        return Matching.of(stratify(traits, self.period, self.ordinary), self.period, self.ordinary)

    def draws(self, matching: Matching, period: int) -> list[Graph]:
        most = min(-(-STEADY_DECISIONS // max(matching.size, 1)), MOST_DRAWS)
        return [self.decisions.take(rows) for rows in matching.draws(period, self.decisions.cases, most)]

    def settings_for(self, decisions: int) -> StudySettings:
        """The settings for a draw of that size, under which about the same articles pass as in the median period."""
        standard = ordinary_years(self.periods)
        share = median(period.settings.min_citations / max(period.usable, 1) for period in standard)
        floor = min(LEAST_SCALED_CITATIONS, *(period.settings.min_citations for period in standard))
        return standard[0].sampled.model_copy(update={"min_citations": max(round(share * decisions), floor)})


def sample_for_pool(graph: Graph, settings: StudySettings) -> Graph:
    """The decisions that cite enough articles; of very many, those with the least hashes of their cases."""
    rows = np.flatnonzero(settings.admits(graph.sizes))
    first = np.argsort(graph.cases[rows], kind="stable")[: POOLED_SAMPLES * settings.study_sample]
    return graph.take(np.sort(rows[first]))
