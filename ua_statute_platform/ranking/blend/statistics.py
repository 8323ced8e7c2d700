"""The statistics of the training decisions from which `blend` takes its features."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...graph.articles import Article
from ...graph.counts import weigh_cocitations
from ...graph.graph import Graph
from ...graph.snapshot import training_sample
from ..ease import ease_weights
from .neighbours import Neighbours

MAX_NEIGHBOURS = 20_000
HALF_LIVES = (0.2, 0.04)
"""As shares of the decisions, so that they suit a graph of one year and a graph of seventy."""

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class WeightedCounts:
    """Co-citation counts and EASE's weights under one weighting of the decisions."""

    cocitations: Floats
    degrees: Floats
    ease: Floats
    decisions: float

    @classmethod
    def of(cls, decisions: Graph, weights: NDArray[np.float64], penalty: float) -> Self:
        counts = weigh_cocitations(decisions, weights)
        ease = ease_weights(counts, penalty).astype(np.float32)
        return cls(counts.astype(np.float32), counts.diagonal().astype(np.float32), ease, float(weights.sum()))


@dataclass(frozen=True)
class CitationStatistics:
    views: Sequence[WeightedCounts]
    """Plain counts first; then counts that favour short decisions and, when looking ahead, recent ones."""
    neighbours: Neighbours
    traits: Floats
    """For each article: how long ago it was last, first and on average cited, and the size of those decisions."""

    @classmethod
    def of(cls, decisions: Graph, penalty: float, looks_ahead: bool) -> Self:
        ages = decisions.ages
        sizes = np.maximum(decisions.sizes, 1)
        if looks_ahead:
            weightings = [0.5 ** (ages / half_life) / np.sqrt(half_life * sizes / 3) for half_life in HALF_LIVES]
        else:
            weightings = [4 / sizes]
        views = [WeightedCounts.of(decisions, weights, penalty) for weights in (np.ones(len(decisions)), *weightings)]
        neighbours = Neighbours.among(decisions.take(training_sample(decisions, MAX_NEIGHBOURS, looks_ahead)))
        return cls(views, neighbours, _traits(decisions, ages, sizes))


def _traits(decisions: Graph, ages: NDArray[np.float64], sizes: NDArray[np.int32]) -> Floats:
    last, first = np.ones(len(decisions.articles)), np.zeros(len(decisions.articles))
    cited_ages = np.repeat(ages, decisions.sizes)
    np.minimum.at(last, decisions.cited, cited_ages)
    np.maximum.at(first, decisions.cited, cited_ages)
    means = np.stack([ages, np.log(sizes)]) @ decisions.matrix() / np.maximum(decisions.degrees, 1)
    return np.vstack([last, first, means], dtype=np.float32)


@dataclass(frozen=True)
class ArticlePositions:
    """Where articles stand in their codes. Neighbours there tend to be cited together, even with no history."""

    codes: NDArray[np.int64]
    numbers: Floats
    nearness: Floats
    """Article × article: 1 for the same number, fading with distance, 0 across codes."""

    @classmethod
    def of(cls, articles: Sequence[Article]) -> Self:
        codes = np.unique([f"{article.code}/{article.edition}" for article in articles], return_inverse=True)[1]
        digits = (re.search(r"\d{1,7}", article.number) for article in articles)
        numbers = np.array([int(found[0]) if found else 0 for found in digits], np.float32)
        return cls(codes, numbers, (codes[:, None] == codes) / (1 + np.abs(numbers[:, None] - numbers) / 3))
