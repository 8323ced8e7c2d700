"""Statistics of one short yearly series: its trend, and the years in which its level changes."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from ruptures import KernelCPD

Floats = NDArray[np.float64]

LEVEL = 0.05
FEWEST_YEARS = 5
SIMULATED_SERIES = 40_000
LIKE_SERIES = 4_000
STRONGEST_CORRELATION = 0.95


@dataclass(frozen=True)
class Trend:
    tau: float
    p_value: float
    slope: float
    """Sen's slope, a year."""
    slope_low: float
    slope_high: float
    """The slopes that the test does not reject. Infinite where the years are too few to reject any."""
    start: float
    """The value of Sen's line in the first year."""


def find_trend(years: ArrayLike, values: ArrayLike) -> Trend:
    """Mann-Kendall's test, corrected for autocorrelation, and Sen's slope. The years ascend, and may have gaps.

    Twenty values say little about their own autocorrelation, so a correction that trusts the estimate finds too many
    trends. Kendall's tau is instead compared with that of simulated trendless AR(1) series, of all strengths, whose
    residuals look as correlated as these do.
    """
    elapsed = np.asarray(years) - np.min(years)
    series = np.asarray(values, float)
    earlier, later = np.triu_indices(len(series), 1)
    slopes = (series[later] - series[earlier]) / (elapsed[later] - elapsed[earlier])
    tau, slope = float(np.sign(slopes).mean()), float(np.median(slopes))

    correlations, taus = _trendless(len(series))
    middle = np.searchsorted(correlations, _residual_correlation(elapsed, series[:, None])[0])
    first = np.clip(middle - LIKE_SERIES // 2, 0, SIMULATED_SERIES - LIKE_SERIES)
    like = np.sort(taus[first : first + LIKE_SERIES])
    p_value = (1 + np.count_nonzero(like >= abs(tau) - 1e-9)) / (1 + LIKE_SERIES)

    # Taking a line away leaves the residuals as they are, so the test can be inverted on the pairwise slopes.
    critical = like[-int(LEVEL * LIKE_SERIES)]
    outside = round(len(slopes) * (1 - critical) / 2)
    bounds = np.concatenate([[-np.inf], np.sort(slopes), [np.inf]])
    start = float(np.median(series - slope * elapsed))
    return Trend(tau, float(p_value), slope, float(bounds[outside]), float(bounds[-1 - outside]), start)


def change_points(years: ArrayLike, values: ArrayLike) -> list[int]:
    """The years that open a new level, by PELT with a squared-error cost. A steady slope shows as a flight of steps."""
    series = np.asarray(values, float)
    # The noise is read from the year-to-year differences, of which a change of level spoils only one.
    steps = np.sort(np.diff(series) ** 2)
    variance = steps[: -max(len(steps) // 10, 1)].mean() / 1.2
    penalty = max(4 * variance * np.log(len(series)), 1e-12)
    ends = KernelCPD("linear", min_size=2).fit_predict(series - series.mean(), pen=penalty)
    return [int(np.asarray(years)[end]) for end in ends[:-1]]


def autoregressive(correlations: Floats, years: int, rng: np.random.Generator) -> Floats:
    """A trendless series of unit variance for each lag-one correlation, as the columns of the result."""
    series = rng.standard_normal((years, len(correlations)))
    for year in range(1, years):
        series[year] = correlations * series[year - 1] + np.sqrt(1 - correlations**2) * series[year]
    return series


@cache
def _trendless(years: int) -> tuple[Floats, Floats]:
    """The residual correlation, ascending, and the size of tau in simulated series of this length."""
    series, rises = _simulated(1 << years.bit_length())
    taus = np.abs(4 * rises[years - 1] / (years * (years - 1)) - 1)
    correlations = _residual_correlation(np.arange(years), series[:years])
    order = np.argsort(correlations)
    return correlations[order], taus[order]


@cache
def _simulated(years: int) -> tuple[Floats, NDArray[np.int64]]:
    """Trendless series, and how many pairs of years rise up to each year. Shorter series are their beginnings."""
    rng = np.random.default_rng(0)
    strengths = np.tanh(rng.uniform(0, np.arctanh(STRONGEST_CORRELATION), SIMULATED_SERIES))
    series = autoregressive(strengths, years, rng)
    return series, np.cumsum([(series[year] > series[:year]).sum(0) for year in range(years)], axis=0)


def _residual_correlation(elapsed: NDArray[np.int64], series: Floats) -> Floats:
    """Each column's lag-one correlation about its least-squares line."""
    time = elapsed - elapsed.mean()
    residuals = series - series.mean(0) - np.outer(time, time @ series / (time @ time))
    return np.asarray((residuals[1:] * residuals[:-1]).sum(0) / np.maximum((residuals**2).sum(0), 1e-300))
