"""Combining rankers whose scores are on different scales."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

RANK_OFFSET = 60


def fuse_ranks(score_rows: Sequence[NDArray[np.floating]], offset: int = RANK_OFFSET) -> NDArray[np.float64]:
    """Reciprocal rank fusion (Cormack et al. 2009): Σ 1 / (offset + rank) over arrays of queries by candidates.

    Tied candidates share their mean rank, so the order of the candidates never matters.
    """
    fused = np.zeros(score_rows[0].shape)
    for rows in score_rows:
        for total, row in zip(fused, rows, strict=True):
            _, level, tied = np.unique(-row, return_inverse=True, return_counts=True)
            total += (1 / (offset + np.cumsum(tied) - (tied - 1) / 2))[level]
    return fused
