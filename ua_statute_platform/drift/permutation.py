"""Permutation tests of drift: the distance between two years' vectors, against that after shuffling the years."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri, ndtri

Floats = NDArray[np.float64]

SHUFFLES_PER_BLOCK = 2000
ENOUGH_EXCEEDANCES = 100
"""Shuffling stops once this many shuffles drift as far: the p-value is then known within a tenth of itself."""
HEADROOM = 10
"""The least corrected p-value that can come out is this many times under the error rate."""
TIE = 1e-12
POWER = 0.8


@dataclass(frozen=True)
class Samples:
    """One article's vectors in the two years, and the decision of each row, those of `before` first."""

    before: Floats
    after: Floats
    decisions: Sequence[str] = ()

    @property
    def sizes(self) -> tuple[int, int]:
        return len(self.before), len(self.after)

    @property
    def shift(self) -> Floats:
        return np.asarray(self.after.mean(0) - self.before.mean(0))

    @property
    def drift(self) -> float:
        return float(cosine_distance(self.before.mean(0), self.after.mean(0)))


class PermutationResult(NamedTuple):
    drift: float
    noise_floor: float
    p_value: float


def cosine_distance(first: Floats, second: Floats) -> Floats:
    lengths = np.linalg.norm(first, axis=-1) * np.linalg.norm(second, axis=-1)
    return np.asarray(np.maximum(1 - (first * second).sum(-1) / lengths, 0))


def permute_articles(articles: Sequence[Samples], error_rate: float, excess: float = 0) -> list[PermutationResult]:
    """Each article's drift with its floor and its uncorrected p-value, sequential as in Besag and Clifford (1991).

    `excess` widens the null by that multiple of the noise within the years.
    """
    tallies = [_Tally(samples, excess) for samples in articles]
    # Holm's method multiplies the least p-value by the number of articles, so a fixed 999 could flag none of 200.
    blocks = math.ceil(HEADROOM * len(articles) / error_rate / SHUFFLES_PER_BLOCK)
    of_size = defaultdict(list)
    for samples, tally in zip(articles, tallies, strict=True):
        of_size[samples.sizes].append(tally)
    for sizes, undecided in of_size.items():
        for labels in islice(_shuffles(sizes), blocks):
            undecided = [tally for tally in undecided if not tally.add(labels)]
            if not undecided:
                break
    return [PermutationResult(tally.drift, tally.noise_floor, tally.p_value) for tally in tallies]


def detectable_drift(samples: Samples, level: float) -> float | None:
    """About the least true drift that a test at this level finds with `POWER`; None if it can find none.

    Drift by chance is taken as a scaled chi-square with the shuffles' mean and variance. A true drift adds to what is
    observed, and to its scatter, and a part of it leaks into the shuffles.
    """
    centred = _gram(samples.before + samples.shift / 2, samples.after - samples.shift / 2)
    by_chance = _shuffled_drifts(centred, next(_shuffles(samples.sizes)))
    mean, scale = by_chance.mean(), by_chance.var() / (2 * max(by_chance.mean(), TIE)) + TIE
    drifts = np.geomspace(1e-5, 1, 200)
    leaked = drifts / (sum(samples.sizes) - 1)
    null_scale = (scale * mean + leaked**2) / (mean + leaked)
    critical = np.maximum(null_scale * chdtri((mean + leaked) / null_scale, level), mean + leaked * chdtri(1, level))
    found = drifts + mean - ndtri(POWER) * np.sqrt(2 * scale * (mean + 2 * drifts)) > critical
    return float(drifts[found.argmax()]) if found.any() else None


def permute_group(articles: Sequence[Samples]) -> PermutationResult:
    """The drift of the articles' mean centroid. Articles weigh the same, so a change in what is cited is no drift.

    One decision can give snippets to several articles, so it is whole decisions whose deviations change sign at random.
    """
    middle = np.mean([(each.before.mean(0) + each.after.mean(0)) / 2 for each in articles], axis=0)
    _, decision_of = np.unique(np.concatenate([np.asarray(each.decisions) for each in articles]), return_inverse=True)
    pulls = np.zeros((decision_of.max() + 1, len(middle)))
    step, first = np.zeros_like(middle), 0
    for each in articles:
        pooled = np.concatenate([each.before, each.after])
        weights = np.repeat([-1 / len(each.before), 1 / len(each.after)], each.sizes) / (2 * len(articles))
        step += weights @ pooled
        # Deviations from a sample's own mean fall short by one degree of freedom.
        deviations = (pooled - pooled.mean(0)) * math.sqrt(len(pooled) / (len(pooled) - 1))
        np.add.at(pulls, decision_of[first : first + len(pooled)], weights[:, None] * deviations)
        first += len(pooled)

    rng = np.random.default_rng(0)
    steps = np.zeros((SHUFFLES_PER_BLOCK, len(middle)))
    for some in np.array_split(pulls, len(pulls) // 1000 + 1):
        steps += rng.choice([-1.0, 1.0], (SHUFFLES_PER_BLOCK, len(some))) @ some
    drift = float(cosine_distance(middle - step, middle + step))
    by_chance = cosine_distance(middle - steps, middle + steps)
    return PermutationResult(
        drift, float(by_chance.mean()), float((by_chance >= drift - TIE).sum() + 1) / (len(by_chance) + 1)
    )


def permute_net_of_corpus(articles: Sequence[Samples], error_rate: float) -> list[PermutationResult]:
    """Each article's drift beyond the corpus's, on the premise that most articles had no change of their own.

    The geometric median of the shifts is taken off, since a minority hardly moves it. A change of style also moves
    articles unequally, so the null is widened until it fits the median article (genomic control).
    """
    shifts = np.array([each.shift for each in articles])
    shared = shifts.mean(0)
    for _ in range(100):
        shared = np.average(shifts, 0, 1 / np.maximum(np.linalg.norm(shifts - shared, axis=1), TIE))
    net = [Samples(each.before, each.after - shared) for each in articles]
    ratios = []
    for each in net:
        by_chance = _shuffled_drifts(_gram(each.before, each.after), next(_shuffles(each.sizes)))
        ratios.append(each.drift / max(np.median(by_chance), TIE))
    return permute_articles(net, error_rate, excess=max(float(np.median(ratios)) - 1, 0))


def _shuffles(sizes: tuple[int, int]) -> Iterator[Floats]:
    """Blocks of shuffles, a row each, with 1 for a vector dealt to the first year."""
    rng = np.random.default_rng(sizes)
    labels = np.tile(np.repeat([1.0, 0.0], sizes), (SHUFFLES_PER_BLOCK, 1))
    while True:
        yield rng.permuted(labels, axis=1)


def _gram(*parts: Floats) -> Floats:
    pooled = np.concatenate(parts)
    return pooled @ pooled.T


def _shuffled_drifts(gram: Floats, labels: Floats) -> Floats:
    """From the vectors' inner products alone, which makes a shuffle cheap at any dimension."""
    with_first = labels @ gram
    first_all, first_first = with_first.sum(1), np.einsum("ij,ij->i", with_first, labels)
    second_second = gram.sum() - 2 * first_all + first_first
    return np.asarray(np.maximum(1 - (first_all - first_first) / np.sqrt(first_first * second_second), 0))


class _Tally:
    """One article's shuffles so far."""

    def __init__(self, samples: Samples, excess: float) -> None:
        self._gram, self._excess = _gram(samples.before, samples.after), excess
        # Widening the shuffles themselves would widen a true shift too, and so hide it.
        self._within = _gram(samples.before + samples.shift / 2, samples.after - samples.shift / 2)
        self._shuffles = self._exceedances = 0
        self.drift, self.noise_floor, self.p_value = samples.drift, 0.0, 1.0

    def add(self, labels: Floats) -> bool:
        """Count a block of shuffles; True when no more are needed."""
        drifts = _shuffled_drifts(self._gram, labels)
        if self._excess:
            drifts += self._excess * _shuffled_drifts(self._within, labels)
        if not self._shuffles:
            self.noise_floor = float(drifts.mean())
        exceeding = np.flatnonzero(drifts >= self.drift - TIE)
        wanted = ENOUGH_EXCEEDANCES - self._exceedances
        if len(exceeding) >= wanted:
            self.p_value = ENOUGH_EXCEEDANCES / (self._shuffles + int(exceeding[wanted - 1]) + 1)
            return True
        self._shuffles += len(drifts)
        self._exceedances += len(exceeding)
        self.p_value = (self._exceedances + 1) / (self._shuffles + 1)
        return False
