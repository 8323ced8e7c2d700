"""Means with 95% intervals that resample whole cases, paired tests, and the correction for many tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..cores import one_blas_thread

GROUPS_PER_PRODUCT = 64
RESAMPLES = 2000
MAX_UNITS = 1000
"""More cases than this are dealt at random into this many units. A unit is a union of independent cases, so
resampling units estimates the same variance, at a cost that no longer grows with the data."""


class Estimate(NamedTuple):
    value: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Difference:
    value: float
    low: float | None
    high: float | None
    p_value: float | None
    """Two-sided, from the same resamples; at least 1 / RESAMPLES."""


def resampling_units(cases: ArrayLike) -> NDArray[np.int16]:
    """The unit of each row, given its case as a number or a text."""
    distinct, case_of = np.unique(np.asarray(cases), return_inverse=True)
    dealt = np.random.default_rng(0).permutation(len(distinct)) % MAX_UNITS
    return dealt.astype(np.int16)[case_of]


def estimate_mean(values: ArrayLike, cases: ArrayLike) -> Estimate:
    """The mean of the values, with a 95% interval that resamples whole cases.

    Args:
        values: One number per row, such as each prediction's reciprocal rank.
        cases: Each row's case, as a number or a text.

    Returns:
        `value`, `low` and `high`. With a single case there is nothing to resample, and the bounds are None.

    Example:
        >>> ua.estimate_mean([1, 0.5, 0.25, 0.25], cases=["a", "a", "b", "b"])
        Estimate(value=0.5, low=0.25, high=0.75)
    """
    return _estimate(values, resample_mean(values, cases))


def paired_difference(first: ArrayLike, second: ArrayLike, cases: ArrayLike) -> Difference:
    """Compare two systems on the same predictions: the mean of `first - second`, resampling whole cases.

    Args:
        first: One system's value for each row.
        second: The other's, for the same rows.
        cases: Each row's case, as a number or a text.

    Returns:
        `value`, the 95% bounds `low` and `high`, and a two-sided `p_value`. With a single case the last three are None.

    Example:
        >>> gain = ua.paired_difference([1, 1, 0.5, 1], [0.5, 0.5, 0.25, 0.25], cases=[1, 2, 3, 4])
        >>> gain.value, gain.low > 0
        (0.5, True)
    """
    differences = np.asarray(first, float) - np.asarray(second, float)
    return _difference(float(differences.mean()), resample_mean(differences, cases))


def paired_means(first: ArrayLike, first_cases: ArrayLike, second: ArrayLike, second_cases: ArrayLike) -> Difference:
    """The difference of two means over rows that need not be the same, drawing the same cases for both."""
    values = np.asarray(first, float), np.asarray(second, float)
    units = resampling_units(np.concatenate([first_cases, second_cases]))
    size, means = int(units.max()) + 1, []
    for own, its_units in zip(values, np.split(units, [len(values[0])]), strict=True):
        with np.errstate(invalid="ignore"), one_blas_thread():
            means.append(
                _draws(size) @ np.bincount(its_units, own, size) / (_draws(size) @ np.bincount(its_units, None, size))
            )
    resampled = means[0] - means[1]
    return _difference(float(values[0].mean() - values[1].mean()), resampled[~np.isnan(resampled) & (size > 1)])


def _difference(value: float, resampled: NDArray[np.float64]) -> Difference:
    if not len(resampled):
        return Difference(value, None, None, None)
    rarer_side = min(np.sum(resampled <= 0), np.sum(resampled >= 0))
    low, high = interval(resampled)
    return Difference(value, low, high, min(1.0, float(2 * (rarer_side + 1) / (len(resampled) + 1))))


def resample_mean(values: ArrayLike, cases: ArrayLike) -> NDArray[np.float64]:
    """The mean in each resample, from which an interval for a ratio or a change can be taken too."""
    units = resampling_units(cases)
    return resample_sums(np.bincount(units, np.asarray(values, float))[:, None], np.bincount(units))[:, 0]


def resample_sums(sums: NDArray[Any], sizes: NDArray[Any]) -> NDArray[np.float64]:
    """Resample × column means, from unit × column sums and each unit's rows."""
    draws = _draws(len(sizes))
    with one_blas_thread():
        totals, rows = draws @ sums, draws @ sizes
    usable = (rows > 0) & (np.count_nonzero(sizes) > 1)
    return np.asarray(totals[usable] / rows[usable, None])


def share_intervals(tallies: NDArray[np.float64]) -> NDArray[np.float64]:
    """Group × column × the two ends of the interval of a mean from 0 to 1; NaN for a group in under two units.

    `tallies` are group × unit × column sums, and their last column counts the rows. Only what departs from a group's
    mean is resampled, for which single precision keeps eight decimals.
    """
    draws, sizes = _draws(tallies.shape[1], np.float32), tallies[:, :, -1:]
    means = tallies[:, :, :-1].sum(axis=1, keepdims=True) / np.maximum(sizes.sum(axis=1, keepdims=True), 1)
    centred = np.concatenate([tallies[:, :, :-1] - means * sizes, sizes], axis=2).astype(np.float32)
    ends = np.full((len(tallies), means.shape[2], 2), np.nan)
    resampled = np.flatnonzero(np.count_nonzero(sizes[:, :, 0], axis=1) > 1)
    for first in range(0, len(resampled), GROUPS_PER_PRODUCT):
        groups = resampled[first : first + GROUPS_PER_PRODUCT]
        with one_blas_thread():
            products = np.tensordot(centred[groups], draws, (1, 1))
        for group, sums in zip(groups, products, strict=True):
            usable = sums if sums[-1].all() else sums[:, sums[-1] > 0]
            ends[group] = means[group].T + _quantiles(usable[:-1] / usable[-1])
    return np.where(ends < 1e-7, 0, np.where(ends > 1 - 1e-7, 1, ends))


def interval(resampled: NDArray[np.float64]) -> tuple[float, float] | tuple[None, None]:
    if not len(resampled):
        return None, None
    low, high = _quantiles(resampled)
    return float(low), float(high)


def _quantiles(resampled: NDArray[Any]) -> NDArray[np.float64]:
    """The 95% interval along the last axis. As np.quantile, which takes ten times as long."""
    ordered, places = np.sort(resampled), np.array([0.025, 0.975]) * (resampled.shape[-1] - 1)
    below, above = ordered[..., places.astype(int)], ordered[..., np.ceil(places).astype(int)]
    return np.asarray(below + (above - below) * (places % 1))


def wilson_interval(means: NDArray[np.float64], sizes: NDArray[np.float64]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Wilson's 95% interval. For values between 0 and 1 it is cautious, since a share has the most variance."""
    slack = 1.96**2 / np.maximum(sizes, 1)
    centres, reach = means + slack / 2, np.sqrt(np.maximum(slack * means * (1 - means), 0) + slack**2 / 4)
    return ((centres - reach) / (1 + slack)).clip(0, 1), ((centres + reach) / (1 + slack)).clip(0, 1)


def holm(p_values: Sequence[float]) -> NDArray[np.float64]:
    """Holm's correction, which bounds the chance of any false finding however the tests depend on each other."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)


def _estimate(values: ArrayLike, resampled: NDArray[np.float64]) -> Estimate:
    return Estimate(float(np.mean(np.asarray(values, float))), *interval(resampled))


@lru_cache(maxsize=3)
def _draws(units: int, dtype: type = np.float64) -> NDArray[Any]:
    """How often each unit is drawn in each resample."""
    drawn = np.random.default_rng(0).integers(units, size=(RESAMPLES, units))
    return np.array([np.bincount(row, minlength=units) for row in drawn], dtype)
