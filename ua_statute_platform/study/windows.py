"""Fitting on several earlier years: a window of them, or all by their age."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .cross_scoring import Row, Sample, SavedCounts
from .settings import StalenessSettings


def window_rows(sample: Sample, earlier: Sequence[int], saved: SavedCounts, settings: StalenessSettings) -> list[Row]:
    """Every window and every weighting of the earlier years, which come the latest first."""
    ages, keys = [sample.year - year for year in earlier], [saved.key("edition", year, sample) for year in earlier]
    held = {f"window={width}": sum(age <= width for age in ages) for width in sorted(settings.windows)}
    weights = {name: [1.0] * size for name, size in (held | {"window=all": len(ages)}).items() if size}
    weights |= {f"recency={rate:g}": [np.exp(-rate * age) for age in ages] for rate in settings.recency_rates if ages}
    trainings = {name: list(zip(keys, own, strict=False)) for name, own in weights.items()}
    found = {name: sample.kept(training) for name, training in trainings.items()}
    for name, summed in _sums(sample, earlier, saved, {name: own for name, own in weights.items() if not found[name]}):
        found[name] = sample.scored(trainings[name], summed.view)
    return [{**row, "training": name, "years": len(weights[name])} for name, rows in found.items() for row in rows]


def _sums(
    sample: Sample, earlier: Sequence[int], saved: SavedCounts, weights: Mapping[str, Sequence[float]]
) -> Iterator[tuple[str, NDArray[np.float64]]]:
    """Each weighted sum of the years' counts, from one pass. The windows share a total, so use each as it comes."""
    shape = (len(sample.decisions.articles),) * 2
    total = np.zeros(shape)
    weighted = {name: np.zeros(shape) for name in weights if name.startswith("recency")}
    for place, year in enumerate(earlier[: max(map(len, weights.values()), default=0)]):
        counts = saved.load("edition", year, sample)
        total += counts
        for name, summed in weighted.items():
            _add_weighted(summed, counts, weights[name][place])
        yield from ((name, weighted.get(name, total)) for name, own in weights.items() if len(own) == place + 1)


@njit(cache=True, nogil=True)
def _add_weighted(sums: NDArray[np.float64], counts: NDArray[np.int32], weight: float) -> None:
    for row in range(len(sums)):
        for column in range(len(sums)):
            sums[row, column] += weight * counts[row, column]
