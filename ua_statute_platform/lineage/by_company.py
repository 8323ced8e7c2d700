"""Aligning two numberings that have no texts, by the articles with which each article is cited before and after."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array

from ..codes.lineage import Link
from ..graph.articles import Article
from ..graph.graph import Graph

Floats = NDArray[np.float64]
Numbering = tuple[str, str]
"""A code and an edition."""

LEAST_CITATIONS = 3
MOST_ARTICLES, MOST_ANCHORS = 600, 2000
RESAMPLES = 10
LEAST_SCORE = 0.3
TEMPERATURES = np.geomspace(0.3, 0.01, 16)
FREQUENCY_WEIGHT = 0.1
ORDER_WEIGHT = 0.02
"""Neighbours tend to stay neighbours, which parts articles that are always cited together."""
FINGERPRINT = 16
BALANCING_STEPS = 30


def align_by_company(before: Graph, after: Graph, old: Numbering, new: Numbering) -> Iterator[Link]:
    """Pair the old and the new articles, one to one, in resamples of the decisions that cite them."""
    sides = [graph.take(_citing(graph, numbering)) for graph, numbering in ((before, old), (after, new))]
    olds, news = (_most_cited(graph, numbering) for graph, numbering in zip(sides, (old, new), strict=True))
    if not olds or not news:
        return
    cited = [Counter(dict(zip(graph.articles, graph.degrees.tolist(), strict=True))) for graph in sides]
    shared = (article for article, _ in (cited[0] & cited[1]).most_common() if article[:2] not in (old, new))
    anchors = list(shared)[:MOST_ANCHORS]
    matrices = [
        graph.with_vocabulary([*own, *anchors]).matrix() for graph, own in zip(sides, (olds, news), strict=True)
    ]
    rng, chosen = np.random.default_rng(0), np.zeros((len(olds), len(news)))
    for _ in range(RESAMPLES):
        first, second = (
            _company(matrix, len(own), rng.exponential(size=matrix.shape[0]))
            for matrix, own in zip(matrices, (olds, news), strict=True)
        )
        chosen[_paired(first, second)] += 1
    for article, times in zip(olds, chosen, strict=True):
        if (score := times.max() / RESAMPLES) >= LEAST_SCORE:
            yield Link(*article, *news[times.argmax()], float(score))


def _citing(graph: Graph, numbering: Numbering) -> NDArray[np.bool_]:
    return np.asarray(
        graph.matrix(np.int32) @ np.array([each[:2] == numbering for each in graph.articles], np.int32) > 0
    )


def _most_cited(graph: Graph, numbering: Numbering) -> list[Article]:
    """In the code's order."""
    degrees: Mapping[Article, int] = dict(zip(graph.articles, graph.degrees.tolist(), strict=True))
    own = [article for article, degree in degrees.items() if article[:2] == numbering and degree >= LEAST_CITATIONS]
    most_cited = sorted(own, key=lambda article: -degrees[article])[:MOST_ARTICLES]
    return sorted(most_cited, key=lambda article: [*map(int, re.findall(r"\d+", article.number))])


def _company(matrix: csr_array, own: int, weights: Floats) -> tuple[Floats, Floats]:
    """Each own article's log frequency, and the roots of the shares of its co-citations: a unit vector."""
    counts = (matrix[:, :own].T.multiply(weights) @ matrix).toarray()
    frequencies = np.log(counts.diagonal() / weights.sum())
    np.fill_diagonal(counts, 0)
    return frequencies, np.sqrt(counts / np.maximum(counts.sum(1, keepdims=True), 1e-12))


def _paired(old: tuple[Floats, Floats], new: tuple[Floats, Floats]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Graph matching by annealing: renumbered company counts as far as the present guess pairs it."""
    (old_frequencies, olds), (new_frequencies, news) = old, new
    rows, columns = len(olds), len(news)
    alike = olds[:, rows:] @ news[:, columns:].T - FREQUENCY_WEIGHT * np.abs(old_frequencies[:, None] - new_frequencies)
    among_olds, among_news = olds[:, :rows], news[:, :columns]
    # Before any guess, the strengths of an article's closest ties tell something, whatever their names.
    width = min(rows, columns, FINGERPRINT)
    ties = [-np.sort(-each, axis=1)[:, :width] for each in (among_olds, among_news)]
    scores = alike + ties[0] @ ties[1].T
    for temperature in TEMPERATURES:
        guess = np.exp((scores - scores.max(1, keepdims=True)) / temperature) + 1e-30
        for _ in range(BALANCING_STEPS):
            guess /= np.maximum(guess.sum(0), 1 if rows < columns else 0)
            guess /= np.maximum(guess.sum(1, keepdims=True), 1 if rows > columns else 0)
        padded = np.pad(guess, 1)
        scores = alike + among_olds @ guess @ among_news.T + ORDER_WEIGHT * (padded[:-2, :-2] + padded[2:, 2:])
    first, second = linear_sum_assignment(scores, maximize=True)
    return first, second
