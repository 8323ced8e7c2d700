"""EASE (Steck 2019): each article predicted from the others by ridge regression, in closed form."""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, validate_call
from scipy.linalg.lapack import dpotrf, dpotri

from ..cores import one_blas_thread
from ..graph.snapshot import sample_mask
from .kernel import rank_by_weights
from .ranker import LinearRanker, Training

VALIDATION_DECISIONS = 10_000
VALIDATION_ARTICLES = 1500
"""An inversion costs the cube of the vocabulary, and the most cited articles make most predictions."""
STEP = 3.0
MAX_STEPS = 6
LEAST_GAIN = 1e-3


class Ease(LinearRanker):
    """Σ B[s,v] over the context, with P = (MᵀM + λI)⁻¹, B[s,v] = -P[s,v] / P[v,v] and a zero diagonal."""

    penalty: float

    @validate_call
    def __init__(self, lambda_: Annotated[float, Field(ge=1e-3, le=1e12)] | None = None) -> None:
        """Without a λ, it is chosen inside the training data."""
        self._given = lambda_

    def weigh(self, training: Training) -> NDArray[np.float64]:
        self.penalty = self._given or choose_penalty(training)
        return ease_weights(training.counts, self.penalty)


def ease_weights(counts: NDArray[Any], penalty: float) -> NDArray[np.float64]:
    ridged = counts.astype(np.float64, order="C")
    ridged.flat[:: len(ridged) + 1] += penalty
    # The transpose of a symmetric matrix is itself in LAPACK's order, so nothing is copied. One triangle comes back.
    with one_blas_thread():
        factor, _ = dpotrf(ridged.T, overwrite_a=True)
        triangle, _ = dpotri(factor, overwrite_c=True)
    weights: NDArray[np.float64] = np.add(triangle, triangle.T, order="C")
    weights /= -triangle.diagonal()
    np.fill_diagonal(weights, 0)
    return weights


def default_penalty(counts: NDArray[Any]) -> float:
    """The λ at which the search starts, and which stands where there are no decisions to hold out."""
    return max(float(np.sqrt(counts.diagonal().mean())) * 2, 1.0)


def choose_penalty(training: Training) -> float:
    """The λ with the best MRR on a fifth of the training decisions, held out as the scored ones are."""
    start, decisions = default_penalty(training.counts), training.decisions
    if decisions is None:
        return start
    held_out = ~decisions.earliest(len(decisions) * 4 // 5) if training.looks_ahead else decisions.inner_folds == 0
    if not held_out.any():
        return start
    frequent = np.sort(np.argsort(-training.degrees, kind="stable")[:VALIDATION_ARTICLES])
    counts = training.without(held_out).counts[np.ix_(frequent, frequent)]
    validation = decisions.take(sample_mask(decisions, VALIDATION_DECISIONS, held_out))
    validation = validation.with_vocabulary([training.articles[article] for article in frequent])

    def quality(step: int) -> float:
        weights = ease_weights(counts, start * STEP**step)
        above, tied = rank_by_weights(weights, validation.starts, validation.cited, False)
        return float(np.sum(1 / (above + tied / 2 + 1)))

    return start * STEP ** _climb(cache(quality))


def _climb(quality: Callable[[int], float]) -> int:
    """Walk from step 0 in whichever direction helps, for as long as it does."""
    best = 0
    for direction in (1, -1):
        while abs(best) < MAX_STEPS and quality(best + direction) > quality(best) * (1 + LEAST_GAIN):
            best += direction
    return best
