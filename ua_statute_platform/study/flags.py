"""Robust rules that flag anomalous years from their figures alone."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from statistics import median

NEIGHBOURS = 6
FEWEST_OTHERS = 3
DEVIATIONS = 4.0
MAD_TO_DEVIATION = 1.4826


@dataclass(frozen=True)
class YearMeasure:
    year: int
    value: float
    expected: float
    low: float
    high: float

    @property
    def flagged(self) -> bool:
        return not self.low <= self.value <= self.high


def outliers(values: Mapping[int, float], least_ratio: float, offset: float = 0) -> list[YearMeasure]:
    """Judge each year against a robust line through its nearest neighbours, on the scale of ln(value + offset).

    A year stands out when it is `least_ratio` times off, beyond the years' usual scatter, and beyond both adjacent
    years, so that growth and a lasting step pass. The worst is then left out, so that it cannot taint its neighbours.
    """
    if len(values) <= FEWEST_OTHERS:
        return []
    logs = {year: math.log(value + offset) for year, value in sorted(values.items())}
    usual = dict(logs)
    while True:
        expected = {year: _line_through_neighbours(usual, year) for year in logs}
        scatter = MAD_TO_DEVIATION * median(abs(logs[year] - expected[year]) for year in usual)
        margin = max(DEVIATIONS * scatter, math.log(least_ratio))
        bounds = {year: _bounds(usual, year, expected[year], margin) for year in logs}
        excess = {year: max(bounds[year][0] - logs[year], logs[year] - bounds[year][1]) for year in usual}
        worst = max(excess, key=lambda year: excess[year])
        if excess[worst] <= 0 or len(usual) <= FEWEST_OTHERS + 1:
            break
        del usual[worst]
    return [
        YearMeasure(year, values[year], *(max(math.exp(log) - offset, 0) for log in (expected[year], *bounds[year])))
        for year in logs
    ]


def jumps(shares: Mapping[int, float], decisions: Mapping[int, int], least_jump: float) -> list[YearMeasure]:
    """Judge each year's share against the two years before, so that the return from a one-year spike passes."""
    years = sorted(shares)
    measures = []
    for position, year in enumerate(years[1:], 1):
        nearest = min(years[max(position - 2, 0) : position], key=lambda before: abs(shares[before] - shares[year]))
        pooled = (shares[year] + shares[nearest]) / 2
        # Mentions within a decision are not independent, so the noise is that of decisions.
        noise = math.sqrt(pooled * (1 - pooled) * (1 / decisions[year] + 1 / decisions[nearest]))
        margin = max(DEVIATIONS * noise, least_jump)
        expected = shares[nearest]
        measures.append(YearMeasure(year, shares[year], expected, max(expected - margin, 0), min(expected + margin, 1)))
    return measures


def _nearest(years: Mapping[int, float], year: int, count: int) -> list[int]:
    return sorted((other for other in years if other != year), key=lambda other: abs(other - year))[:count]


def _line_through_neighbours(logs: Mapping[int, float], year: int) -> float:
    """Theil and Sen's line, which one wild neighbour does not bend."""
    near = _nearest(logs, year, NEIGHBOURS)
    slope = median((logs[a] - logs[b]) / (a - b) for a, b in combinations(near, 2))
    return median(logs[other] + slope * (year - other) for other in near)


def _bounds(logs: Mapping[int, float], year: int, expected: float, margin: float) -> tuple[float, float]:
    adjacent = [logs[other] for other in _nearest(logs, year, 2)]
    return min(expected - margin, min(adjacent) - margin / 2), max(expected + margin, max(adjacent) + margin / 2)
