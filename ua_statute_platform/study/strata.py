"""Strata within which the periods are alike, and draws of the same number of decisions from each in every period.

Crossing every court, kind and length would leave most strata empty in some period. So a stratum is split, again and
again, only along a trait whose mix within it really moves with time, and values that move alike stay together.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri

Integers = NDArray[np.int64]

SPLIT_LEVEL = 0.01
SHAPES = 4
"""A mix can move along this many cosines of time: a slope, a hump, and two faster waves."""
FEWEST_IN_A_STRATUM = 2
"""Decisions a period, on average."""
LEAST_FILLED = 0.97


class Trait(NamedTuple):
    values: Integers
    """Each decision's, from 0."""
    ordered: bool = False
    """Only neighbouring values may share a stratum."""


def stratify(traits: Sequence[Trait], period: Integers, ordinary: NDArray[np.bool_]) -> Integers:
    """Each decision's stratum. Only the `ordinary` periods are looked at."""
    places = np.cumsum(ordinary) - 1
    count = int(ordinary.sum())
    waves = np.cos(np.pi * np.outer((places + 0.5) / count, np.arange(1, min(SHAPES, count - 1) + 1)))
    strata, found, open_strata = np.zeros(len(period), np.int64), 0, [np.arange(len(period))]
    sized = [(trait, int(trait.values.max(initial=0)) + 1) for trait in traits]
    while open_strata:
        rows = open_strata.pop()
        seen = rows[ordinary[period[rows]]]
        if (split := _best_split(sized, seen, period[seen], waves, FEWEST_IN_A_STRATUM * count)) is None:
            strata[rows], found = found, found + 1
        else:
            trait, side = split
            open_strata += [rows[side[trait.values[rows]]], rows[~side[trait.values[rows]]]]
    return strata


@dataclass(frozen=True)
class Matching:
    """How many decisions each stratum gives: the least that it has in any ordinary period."""

    quotas: Integers
    strata: Integers
    period: Integers

    @classmethod
    def of(cls, strata: Integers, period: Integers, ordinary: NDArray[np.bool_]) -> "Matching":
        counts = np.zeros((len(ordinary), strata.max(initial=0) + 1), np.int64)
        np.add.at(counts, (period, strata), 1)
        return cls(counts[ordinary].min(0), strata, period)

    @property
    def size(self) -> int:
        return int(self.quotas.sum())

    def draws(self, period: int, cases: NDArray[np.uint64], most: int) -> list[Integers]:
        """Up to `most` draws of the period's rows, which overlap only in strata that have run out.

        Decisions are taken in the order of their cases' hashes, so that cases stay whole. A period that cannot fill the
        quotas has no draw.
        """
        rows = np.flatnonzero(self.period == period)
        rows = rows[np.lexsort([cases[rows], self.strata[rows]])]
        counts = np.bincount(self.strata[rows], minlength=len(self.quotas))
        if not self.size or np.minimum(counts, self.quotas).sum() < LEAST_FILLED * self.size:
            return []
        stratum = self.strata[rows]
        place, held, quota = np.arange(len(rows)) - (np.cumsum(counts) - counts)[stratum], counts[stratum], self.quotas
        turns = min(most, max(round(counts[quota > 0].sum() / self.size), 1))
        return [np.sort(rows[(place - turn * quota[stratum]) % held < quota[stratum]]) for turn in range(turns)]


def _best_split(
    traits: Sequence[tuple[Trait, int]], rows: Integers, periods: Integers, waves: NDArray[np.float64], fewest: int
) -> tuple[Trait, NDArray[np.bool_]] | None:
    """The trait whose mix moves most, and a mask of the values that go to one side; None if no mix moves.

    Each trait comes with its number of values, and `waves` has a row a period.
    """
    if len(rows) < 2 * fewest or not traits:
        return None
    shares = np.bincount(periods, minlength=len(waves)) / len(rows)
    waves = waves - shares @ waves
    waves /= np.maximum(np.sqrt(shares @ waves**2), 1e-9)
    best, split = 0.0, None
    for trait, size in traits:
        table = np.bincount(trait.values[rows] * len(waves) + periods, minlength=size * len(waves)).reshape(size, -1)
        counts = table.sum(axis=1)
        present = np.flatnonzero(counts)
        for wave in waves.T if len(present) > 1 else ():
            sums = table[present] @ wave
            order = np.arange(len(present)) if trait.ordered else np.argsort(sums / counts[present], kind="stable")
            below, pull = np.cumsum(counts[present][order])[:-1], np.cumsum(sums[order])[:-1]
            allowed = np.minimum(below, len(rows) - below) >= fewest
            cuts = allowed * pull**2 * len(rows) / (below * (len(rows) - below))
            # Sorting values by their own noise always yields a good cut, so the mix is tested over all of them.
            level = SPLIT_LEVEL / len(waves.T)
            if trait.ordered:
                excess = cuts.max() - chdtri(1, level / 4)
            else:
                excess = min((sums**2 / counts[present]).sum() - chdtri(len(present) - 1, level), cuts.max())
            if excess > best:
                cut = int(cuts.argmax())
                side = (
                    np.arange(size) <= present[cut]
                    if trait.ordered
                    else np.isin(np.arange(size), present[order[: cut + 1]])
                )
                best, split = excess, (trait, side)
    return split
