"""The paper's rankers. C is the co-citation counts, d the degrees, S the context and v a candidate."""

import numpy as np
from numpy.typing import NDArray

from .ranker import LinearRanker, PriorRanker, Training


class CommonNeighbours(LinearRanker):
    """Σ C[s,v] over s in S."""

    def weigh(self, training: Training) -> NDArray[np.float64]:
        return training.cocitations


class AdamicAdar(LinearRanker):
    """Σ C[s,v] / max(ln d[s], 1): the formula as the paper prints it."""

    def weigh(self, training: Training) -> NDArray[np.float64]:
        weights = training.cocitations
        weights /= _log_degrees(training)[:, None]
        return weights


class AdamicAdarCandidate(LinearRanker):
    """Σ C[s,v] / max(ln d[v], 1): as the paper's scripts compute it, and so what its figures show."""

    def weigh(self, training: Training) -> NDArray[np.float64]:
        weights = training.cocitations
        weights /= _log_degrees(training)
        return weights


class Degree(PriorRanker):
    """d[v]."""

    def weigh(self, training: Training) -> NDArray[np.float64]:
        return training.degrees


class Random(PriorRanker):
    """Equal for all, and scored by expectation under every protocol."""

    def weigh(self, training: Training) -> NDArray[np.float64]:
        return np.zeros(len(training.articles))


def _log_degrees(training: Training) -> NDArray[np.float64]:
    return np.log(np.maximum(training.degrees / training.sampling_rate, np.e))
