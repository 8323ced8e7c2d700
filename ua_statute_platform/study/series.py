"""Statistics of one short yearly series: its trend, its steps at known years, and where its level changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import brentq
from scipy.special import softmax, stdtr, stdtrit

Floats = NDArray[np.float64]

LEVEL = 0.05
FEWEST_YEARS = 5
FEWEST_BESIDE_A_STEP = 3
SHORTEST_LEVEL = 2
CORRELATIONS = {0.25: 0.62, 0.55: 0.04, 0.9: 0.34}
"""Lag-one correlations of the scatter, with their prior weights, which were chosen for the test's size and power."""


@dataclass(frozen=True)
class Change:
    """A change of a positive series in natural logarithms, with its 95% interval and two-sided p-value."""

    log: float
    log_low: float
    log_high: float
    p_value: float

    @property
    def shares(self) -> tuple[float, float, float]:
        """The change and its interval as shares of the level before it. None is below -1."""
        value, low, high = np.expm1(np.minimum([self.log, self.log_low, self.log_high], 100)).tolist()
        return value, low, high


def find_trend(years: ArrayLike, values: ArrayLike) -> Change:
    """The change from the first year to the last along a line through the logarithms. Years ascend, and may have gaps.

    Twenty values say little about their own autocorrelation, so a test that trusts one estimate of it finds too many
    trends. The line is instead fitted by generalised least squares under each of `CORRELATIONS`, and the fits' t
    distributions are mixed by how well each explains the scatter.
    """
    return _regress(tuple(np.asarray(years, float)), (), np.log(np.asarray(values, float)))[0]


def find_steps(years: ArrayLike, values: ArrayLike, reforms: Sequence[int]) -> dict[int, Change]:
    """The jump at each reform's first year, beyond one line through all years. Tested as the trend is.

    A reform with too few years on a side is left out.
    """
    times = np.asarray(years, float)
    tested: list[int] = []
    for reform in sorted(reforms):
        before = np.count_nonzero((times < reform) & (times >= max(tested, default=0)))
        if min(before, np.count_nonzero(times >= reform)) >= FEWEST_BESIDE_A_STEP:
            tested.append(reform)
    if not tested:
        return {}
    return dict(zip(tested, _regress(tuple(times), tuple(tested), np.log(np.asarray(values, float)))[1:], strict=True))


def change_points(years: ArrayLike, values: ArrayLike) -> list[int]:
    """The years that open a new level, as PELT finds them with a squared-error cost. A slope shows as many."""
    series = np.asarray(values, float)
    # The noise is read from the year-to-year differences, of which a change of level spoils only one.
    steps = np.sort(np.diff(series) ** 2)
    variance = steps[: -max(len(steps) // 10, 1)].mean() / 1.2
    penalty = max(4 * variance * np.log(len(series)), 1e-12)
    sums = np.cumulative_sum(series - series.mean(), include_initial=True).tolist()
    # For each length, the best segmentation of the series' start: its penalised cost, and where its levels begin.
    best: dict[int, tuple[float, tuple[int, ...]]] = {0: (0, ())}
    for end in range(SHORTEST_LEVEL, len(series) + 1):
        best[end] = min(
            (cost + penalty - (sums[end] - sums[start]) ** 2 / (end - start), (*starts, start))
            for start, (cost, starts) in best.items()
            if end - start >= SHORTEST_LEVEL
        )
    return [int(np.asarray(years)[start]) for start in best[len(series)][1][1:]]


def _regress(years: tuple[float, ...], steps: tuple[int, ...], logs: Floats) -> list[Change]:
    """The line's change, and then each step's."""
    estimators, residual_makers, variances, log_priors = _design(years, steps)
    logs = logs - logs[0]
    freedom = len(years) - len(steps) - 2
    squares = np.maximum(((residual_makers @ logs) ** 2).sum(1), 1e-24)
    weights = softmax(log_priors - freedom / 2 * np.log(squares))
    errors = np.sqrt(variances * squares[:, None] / freedom)
    return [_mixed(*each, weights, freedom) for each in zip((estimators @ logs).T[1:], errors.T[1:], strict=True)]


@lru_cache(maxsize=256)
def _design(years: tuple[float, ...], steps: tuple[int, ...]) -> tuple[Floats, Floats, Floats, Floats]:
    """All that the fits owe to the years alone, a layer for each correlation."""
    times = np.array(years)
    regressors = np.column_stack(
        [np.ones(len(times)), (times - times[0]) / np.ptp(times), *(times >= step for step in steps)]
    )
    lags = np.abs(times[:, None] - times) / np.median(np.diff(times))
    roots = np.linalg.cholesky(np.array(list(CORRELATIONS))[:, None, None] ** lags)
    whiteners = np.linalg.inv(roots)
    whitened = whiteners @ regressors
    covariances = np.linalg.inv(whitened.mT @ whitened)
    estimators = covariances @ whitened.mT @ whiteners
    log_priors = np.log(list(CORRELATIONS.values())) + np.linalg.slogdet(covariances)[1] / 2
    log_priors -= np.linalg.slogdet(roots)[1]
    return estimators, whiteners - whitened @ estimators, np.diagonal(covariances, 0, 1, 2), log_priors


def _mixed(estimates: Floats, errors: Floats, weights: Floats, freedom: int) -> Change:
    def below(value: float) -> float:
        return float(weights @ stdtr(freedom, (value - estimates) / errors))

    def quantile(share: float) -> float:
        reach = 2 * stdtrit(freedom, 1 - LEVEL / 2) * errors
        return float(brentq(lambda value: below(value) - share, min(estimates - reach), max(estimates + reach)))

    tail = min(below(0), 1 - below(0))
    return Change(float(weights @ estimates), quantile(LEVEL / 2), quantile(1 - LEVEL / 2), min(max(2 * tail, 0), 1))
