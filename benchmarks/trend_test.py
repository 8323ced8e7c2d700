"""How often the tests of trends and steps raise a false alarm, and how often they find a true change."""

import argparse

import numpy as np
from numpy.typing import NDArray
from scipy.stats import kendalltau

from ua_statute_platform.cli.output import print_table
from ua_statute_platform.study.series import LEVEL, find_steps, find_trend

SCATTER = 0.07
"""That of the published curve about its line."""


def simulated(correlation: float, years: int, count: int, seed: int = 1) -> NDArray[np.float64]:
    """Trendless curves about 1, a row each, whose logarithms are a stationary AR(1) series."""
    logs = np.random.default_rng(seed).standard_normal((years, count))
    for year in range(1, years):
        logs[year] = correlation * logs[year - 1] + np.sqrt(1 - correlation**2) * logs[year]
    return np.exp(SCATTER * logs.T)


def trends_found(curves: NDArray[np.float64], fall: float = 0) -> float:
    years = np.arange(curves.shape[1])
    return float(
        np.mean([find_trend(years, curve * (1 - fall) ** (years / years[-1])).p_value < LEVEL for curve in curves])
    )


def steps_found(curves: NDArray[np.float64], fall: float = 0) -> float:
    years, reform = np.arange(curves.shape[1]), curves.shape[1] // 2
    stepped = curves * np.where(years < reform, 1, 1 - fall)
    return float(np.mean([find_steps(years, curve, [reform])[reform].p_value < LEVEL for curve in stepped]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--years", type=int, default=18)
    parser.add_argument("--series", type=int, default=10_000)
    arguments, rows = parser.parse_args(), []
    for correlation in (0, 0.3, 0.5, 0.8, 0.9):
        curves = simulated(correlation, arguments.years, arguments.series)
        few = curves[: arguments.series // 5]
        plain = np.mean([kendalltau(range(arguments.years), curve).pvalue < LEVEL for curve in few])
        trends = [trends_found(curves), trends_found(curves, 0.2), trends_found(few, 1 / 3)]
        rows.append([correlation, plain, *trends, steps_found(few), steps_found(few, 1 / 3)])
    print_table(
        ["correlation", "plain Mann-Kendall errs", "trend errs", "finds 20%", "33%", "step errs", "finds 33%"], rows
    )


if __name__ == "__main__":
    main()
