"""The ranks of hidden articles, and their reciprocal rank and Hit@k."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..graph.graph import Graph
from .kernel import rank_by_scores

SCORES_PER_BATCH = 4_000_000


@dataclass(frozen=True, eq=False)
class Ranks:
    """For each prediction, how many rivals scored above the hidden article and how many tied with it.

    Values are expectations over a random order of the tied: each place from `above + 1` to `above + tied + 1` is
    as likely as any other.
    """

    above: NDArray[np.integer[Any]]
    tied: NDArray[np.integer[Any]]

    @classmethod
    def empty(cls, decisions: Graph) -> Self:
        """Room for one prediction per citation of the decisions."""
        return cls(*np.zeros((2, len(decisions.cited)), np.int16))

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        above, tied = zip(*((part.above, part.tied) for part in parts), strict=True)
        return cls(np.concatenate(above), np.concatenate(tied))

    def __len__(self) -> int:
        return len(self.above)

    def __getitem__(self, which: NDArray[Any] | slice) -> Self:
        return type(self)(self.above[which], self.tied[which])

    def __setitem__(self, which: NDArray[Any], found: Self) -> None:
        self.above[which], self.tied[which] = found.above, found.tied

    def losing_ties(self) -> Self:
        """The hidden article placed after every rival that it ties with."""
        return type(self)(self.above + self.tied, np.zeros_like(self.tied))

    def reciprocal(self) -> NDArray[np.float64]:
        """(H(above + tied + 1) - H(above)) / (tied + 1), with H the harmonic numbers."""
        harmonic = self.harmonic_numbers()
        return np.asarray((harmonic[self.above + self.tied + 1] - harmonic[self.above]) / (self.tied + 1))

    def hit(self, cutoff: int) -> NDArray[np.float64]:
        """The share of the possible places that are at most `cutoff`."""
        return np.asarray(np.clip((float(cutoff) - self.above) / (self.tied + 1), 0, 1))

    def harmonic_numbers(self) -> NDArray[np.float64]:
        """H(0), H(1), ... as far as the last possible place."""
        last = int(self.above.max(initial=0)) + int(self.tied.max(initial=0)) + 1
        return np.concatenate([[0], np.cumsum(1 / np.arange(1, last + 1))])


def rank_cited(scores: NDArray[Any], decisions: Graph) -> Ranks:
    """Rank each citation from scores that have one row per decision, as those of its text do."""
    return _rank_rows(scores, decisions.citing, decisions)


def rank_in_context(scores: NDArray[Any], decisions: Graph) -> Ranks:
    """Rank each citation from scores that have one row per citation, as `decisions.leave_one_out()` has."""
    return _rank_rows(scores, np.arange(len(decisions.cited)), decisions)


def batch_rows(decisions: Graph) -> list[NDArray[np.int64]]:
    """Runs of decisions whose scores, at one row per citation, fit in a few dozen megabytes."""
    batch_of = decisions.starts[:-1] // (SCORES_PER_BATCH // len(decisions.articles))
    return np.split(np.arange(len(decisions)), np.flatnonzero(np.diff(batch_of)) + 1)


def _rank_rows(scores: NDArray[Any], rows: NDArray[np.int64], decisions: Graph) -> Ranks:
    scores = np.ascontiguousarray(scores, np.float64)
    return Ranks(*rank_by_scores(scores, rows, scores[rows, decisions.cited], decisions.starts, decisions.cited))
