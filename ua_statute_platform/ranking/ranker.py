"""The interface of the graph rankers, and what they are given."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from ..graph.articles import Article
from ..graph.counts import count_cocitations
from ..graph.graph import Graph


@dataclass(frozen=True, eq=False)
class Training:
    """All that a ranker may learn from."""

    articles: Sequence[Article]
    counts: NDArray[Any]
    """MᵀM: co-citations, with each article's degree on the diagonal. Across years, a weighted sum of them."""
    looks_ahead: bool = False
    """What will be scored comes after these decisions, so tuning should hold out the latest and not a random part."""
    _copy_decisions: Callable[[], Graph] | None = None
    sampling_rate: float = 1
    """Below 1 only when a whole year's result is estimated from a sample: the share of it that was counted."""

    @classmethod
    def of(cls, decisions: Graph, looks_ahead: bool = False, counts: NDArray[Any] | None = None) -> Self:
        """The training data of these decisions. Pass their `counts` if those are already known."""
        counts = count_cocitations(decisions) if counts is None else counts
        return cls(decisions.articles, counts, looks_ahead, lambda: decisions)

    @cached_property
    def decisions(self) -> Graph | None:
        """The decisions that were counted. Every protocol gives them; counts summed across years come without."""
        return self._copy_decisions() if self._copy_decisions else None

    def without(self, held_out: NDArray[np.bool_]) -> Self:
        """The training data less the masked decisions. Counts are integers, so subtracting leaves no trace of them."""
        decisions = self.decisions
        assert decisions is not None
        counts = self.counts - count_cocitations(decisions.take(held_out)) if held_out.any() else self.counts.view()
        counts.flags.writeable = False
        return replace(self, counts=counts, _copy_decisions=lambda: decisions.take(~held_out))

    @property
    def degrees(self) -> NDArray[np.float64]:
        return self.counts.diagonal().astype(np.float64)

    @property
    def cocitations(self) -> NDArray[np.float64]:
        """A fresh copy of the counts, with a zero diagonal."""
        cocitations = self.counts.astype(np.float64, order="C")
        np.fill_diagonal(cocitations, 0)
        return cocitations


class Ranker(Protocol):
    """A graph ranker. It is made anew for each training set, fitted once, then asked for scores batch by batch."""

    def fit(self, training: Training) -> None: ...

    def score(self, contexts: Graph) -> NDArray[Any]:
        """A row for each context and a column for each article; the higher, the likelier the missing citation."""


class LinearRanker(ABC):
    """Each context article adds its row of `weights` to the scores. The rank kernel takes these directly."""

    weights: NDArray[np.float64]

    @abstractmethod
    def weigh(self, training: Training) -> NDArray[np.float64]:
        """The article × article matrix of votes, from the row's article for the column's."""

    def fit(self, training: Training) -> None:
        self.weights = np.ascontiguousarray(self.weigh(training), np.float64)

    def score(self, contexts: Graph) -> NDArray[np.float64]:
        return np.asarray(contexts.matrix() @ self.weights)


class PriorRanker(ABC):
    """Scores that ignore the context, and so are ranked once for all decisions."""

    prior: NDArray[np.float64]

    @abstractmethod
    def weigh(self, training: Training) -> NDArray[np.float64]:
        """A score for each article."""

    def fit(self, training: Training) -> None:
        self.prior = self.weigh(training)

    def score(self, contexts: Graph) -> NDArray[np.float64]:
        return np.tile(self.prior, (len(contexts), 1))
