"""Drift between two samples of vectors, set against what shuffling their years gives."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

SHUFFLES_A_BLOCK = 2000
ENOUGH_EXCEEDANCES = 100
"""Shuffling stops once this many shuffles drift as far: the p-value is then known within a tenth of itself."""
HEADROOM = 10
"""The least corrected p-value that can come out is this many times under the error rate."""
TIE = 1e-12


@dataclass(frozen=True)
class Samples:
    """One article's vectors in the two years, and the decision of each row, those of `before` first."""

    before: Floats
    after: Floats
    decisions: Sequence[str] = ()


class Verdict(NamedTuple):
    drift: float
    noise_floor: float
    p_value: float


def cosine_distance(first: Floats, second: Floats) -> Floats:
    lengths = np.linalg.norm(first, axis=-1) * np.linalg.norm(second, axis=-1)
    return np.asarray(np.maximum(1 - (first * second).sum(-1) / lengths, 0))


def shuffles_needed(tests: int, error_rate: float) -> int:
    """Holm's method multiplies the least p-value by the number of tests, so a fixed 999 could flag none of 200."""
    return math.ceil(HEADROOM * tests / error_rate / SHUFFLES_A_BLOCK) * SHUFFLES_A_BLOCK


def judge_articles(articles: Sequence[Samples], error_rate: float) -> list[Verdict]:
    """Each article's drift with its floor and its uncorrected p-value, sequential as in Besag and Clifford (1991)."""
    tallies = [_Tally(samples) for samples in articles]
    of_size = defaultdict(list)
    for samples, tally in zip(articles, tallies, strict=True):
        of_size[len(samples.before), len(samples.after)].append(tally)
    for sizes, undecided in of_size.items():
        rng = np.random.default_rng(sizes)
        labels = np.tile(np.repeat([1.0, 0.0], sizes), (SHUFFLES_A_BLOCK, 1))
        for _ in range(shuffles_needed(len(articles), error_rate) // SHUFFLES_A_BLOCK):
            rng.permuted(labels, axis=1, out=labels)
            undecided = [tally for tally in undecided if not tally.add(labels)]
            if not undecided:
                break
    return [Verdict(tally.drift, tally.noise_floor, tally.p_value) for tally in tallies]


def judge_group(articles: Sequence[Samples]) -> Verdict:
    """The drift of the articles' mean centroid. Articles weigh the same, so a change in what is cited is no drift.

    One decision can give snippets to several articles, so it is whole decisions whose deviations change sign at random.
    """
    middle = np.mean([(each.before.mean(0) + each.after.mean(0)) / 2 for each in articles], axis=0)
    _, decision_of = np.unique(np.concatenate([np.asarray(each.decisions) for each in articles]), return_inverse=True)
    pulls = np.zeros((decision_of.max() + 1, len(middle)))
    step, first = np.zeros_like(middle), 0
    for each in articles:
        pooled = np.concatenate([each.before, each.after])
        sizes = len(each.before), len(each.after)
        weights = np.repeat([-1 / sizes[0], 1 / sizes[1]], sizes) / (2 * len(articles))
        step += weights @ pooled
        # Deviations from a sample's own mean fall short by one degree of freedom.
        deviations = (pooled - pooled.mean(0)) * math.sqrt(len(pooled) / (len(pooled) - 1))
        np.add.at(pulls, decision_of[first : first + len(pooled)], weights[:, None] * deviations)
        first += len(pooled)

    rng = np.random.default_rng(0)
    steps = np.zeros((SHUFFLES_A_BLOCK, len(middle)))
    for some in np.array_split(pulls, len(pulls) // 1000 + 1):
        steps += rng.choice([-1.0, 1.0], (SHUFFLES_A_BLOCK, len(some))) @ some
    drift = float(cosine_distance(middle - step, middle + step))
    by_chance = cosine_distance(middle - steps, middle + steps)
    return Verdict(drift, float(by_chance.mean()), float((by_chance >= drift - TIE).sum() + 1) / (len(by_chance) + 1))


def net_of_shared_shift(articles: Sequence[Samples]) -> list[Samples]:
    """Take off the geometric median of the articles' shifts, which a minority of changed articles hardly moves."""
    shifts = np.array([each.after.mean(0) - each.before.mean(0) for each in articles])
    shared = shifts.mean(0)
    for _ in range(100):
        shared = np.average(shifts, 0, 1 / np.maximum(np.linalg.norm(shifts - shared, axis=1), TIE))
    return [Samples(each.before, each.after - shared, each.decisions) for each in articles]


def holm(p_values: Sequence[float]) -> Floats:
    """Corrected so that the chance of any false finding is bounded, however the tests depend on each other."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)


class _Tally:
    """One article's shuffles so far. They need only inner products, which makes them cheap at any dimension."""

    def __init__(self, samples: Samples) -> None:
        pooled = np.concatenate([samples.before, samples.after])
        self._gram = pooled @ pooled.T
        self._shuffles = self._exceedances = 0
        self.drift = float(cosine_distance(samples.before.mean(0), samples.after.mean(0)))
        self.noise_floor, self.p_value = 0.0, 1.0

    def add(self, labels: Floats) -> bool:
        """Count shuffles, a row each with 1 for the first year; True when no more are needed."""
        with_first = labels @ self._gram
        first_all, first_first = with_first.sum(1), np.einsum("ij,ij->i", with_first, labels)
        second_second = self._gram.sum() - 2 * first_all + first_first
        drifts = np.maximum(1 - (first_all - first_first) / np.sqrt(first_first * second_second), 0)
        if not self._shuffles:
            self.noise_floor = float(drifts.mean())
        exceeding = np.flatnonzero(drifts >= self.drift - TIE)
        wanted = ENOUGH_EXCEEDANCES - self._exceedances
        if len(exceeding) >= wanted:
            self.p_value = ENOUGH_EXCEEDANCES / (self._shuffles + int(exceeding[wanted - 1]) + 1)
            return True
        self._shuffles += len(labels)
        self._exceedances += len(exceeding)
        self.p_value = (self._exceedances + 1) / (self._shuffles + 1)
        return False
