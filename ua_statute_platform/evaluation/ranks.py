"""Where hidden articles landed, and what each landing is worth."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .tables import HIT_CUTOFFS

METRICS = ("mrr", *(f"hit_at_{cutoff}" for cutoff in HIT_CUTOFFS))


@dataclass(frozen=True, eq=False)
class Ranks:
    """For each prediction, how many rivals scored above the hidden article and how many tied with it.

    Values are expectations over a random order of the tied: each place from `above + 1` to `above + tied + 1` is
    as likely as any other.
    """

    above: NDArray[np.integer[Any]]
    tied: NDArray[np.integer[Any]]

    @classmethod
    def joined(cls, parts: Iterable[Self]) -> Self:
        above, tied = zip(*((part.above, part.tied) for part in parts), strict=True)
        return cls(np.concatenate(above), np.concatenate(tied))

    def __len__(self) -> int:
        return len(self.above)

    def __getitem__(self, which: NDArray[Any] | slice) -> Self:
        return type(self)(self.above[which], self.tied[which])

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
