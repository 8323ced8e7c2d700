"""Weighing several signals so that their sum best picks the right candidate: conditional logistic regression."""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import softmax

from ..cores import one_blas_thread

PRIOR_STRENGTH = 2.0
"""How hard the weights are drawn to where they start, so that few lists do little harm."""


def learn_weights(signals: NDArray[np.float32], start: NDArray[np.float64]) -> NDArray[np.float64]:
    """The weights of highest likelihood, from list × candidate × signal. A list's first candidate is right."""
    flat = signals.reshape(-1, signals.shape[2]).astype(np.float64)
    right = signals[:, 0].sum(axis=0, dtype=np.float64)

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        chances, moved = softmax((flat @ weights).reshape(signals.shape[:2]), axis=1), weights - start
        surprise = -np.log(chances[:, 0] + 1e-300).sum()
        return surprise + PRIOR_STRENGTH * moved @ moved, chances.ravel() @ flat - right + 2 * PRIOR_STRENGTH * moved

    with one_blas_thread():
        return np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 40}).x)
