"""Training examples for the re-ranker: statistics from one part of the training data, hidden citations from another."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...cores import on_all_cores
from ...graph.graph import FOLDS, Graph
from .features import shortlist
from .statistics import ArticlePositions, CitationStatistics, Floats

MAX_PREDICTIONS = 30_000
MAX_CITED = 200
CONTEXTS_PER_BATCH = 512
CUTS = (0.8, 0.93, 0.65, 0.87, 0.55, 0.73, 0.45)
"""Where time is cut, as shares of the decisions. A large graph fills `MAX_PREDICTIONS` from the first."""
REFORM_SHARE = 0.2


class Examples(NamedTuple):
    features: Floats
    """Prediction × place × feature."""
    hidden: NDArray[np.bool_]
    """Prediction × place."""


class TextPractice(NamedTuple):
    """How the training decisions' texts are read."""

    has_text: Callable[[Graph], NDArray[np.bool_]]
    scores: Callable[[Graph, Graph], Floats]
    """Learns from the first decisions, and scores the articles for each of the second."""


def training_examples(
    decisions: Graph,
    positions: ArticlePositions,
    penalty: float,
    looks_ahead: bool,
    seed: int = 0,
    texts: TextPractice | None = None,
) -> Examples | None:
    """Shortlists, each with its right candidate marked; None if the decisions are too few to split."""
    # An article that the training data never cites is in the vocabulary for the sake of other decisions.
    # As a candidate here it would always be wrong, which is no lesson about those.
    barred = decisions.degrees == 0
    parts = []
    predictable = (
        (decisions.sizes >= 2) & (decisions.sizes <= MAX_CITED) & (texts.has_text(decisions) if texts else True)
    )
    for known, hidden in _practice_splits(decisions, predictable, looks_ahead, np.random.default_rng(seed)):
        by_text = texts.scores(known, hidden) if texts else None
        statistics = CitationStatistics.of(known, penalty, looks_ahead)
        examples = partial(_examples, statistics, positions, barred, hidden, by_text)
        parts += on_all_cores(examples, *zip(*hidden.leave_one_out().in_batches(CONTEXTS_PER_BATCH), strict=True))
        del examples, statistics
    parts = [part for part in parts if len(part.hidden)]
    return Examples(*map(np.concatenate, zip(*parts, strict=True))) if parts else None


def _examples(
    statistics: CitationStatistics,
    positions: ArticlePositions,
    barred: NDArray[np.bool_],
    hidden: Graph,
    by_text: Floats | None,
    contexts: Graph,
    rows: NDArray[np.int64],
) -> Examples:
    listed = shortlist(
        statistics, positions, contexts, barred, None if by_text is None else by_text[hidden.citing[rows]]
    )
    labels = listed.candidates == hidden.cited[rows, None]
    found = labels.any(axis=1)
    return Examples(np.ascontiguousarray(listed.features[found]), labels[found])


def _practice_splits(
    decisions: Graph, predictable: NDArray[np.bool_], looks_ahead: bool, random: np.random.Generator
) -> Iterator[tuple[Graph, Graph]]:
    """Pairs of the decisions to learn from and those to predict."""
    remaining = MAX_PREDICTIONS
    for learnt, rest in _parts(decisions, looks_ahead):
        predicted = rest & predictable
        if remaining > 0 and learnt.any() and predicted.any():
            known, hidden = decisions.take(learnt), _sample_decisions(decisions, predicted, remaining, random)
            remaining -= len(hidden.cited)
            yield known, hidden
            if looks_ahead:
                codes = np.array([article.code for article in decisions.articles])
                reformed = codes == codes[random.choice(hidden.cited)]
                affected = hidden.matrix() @ reformed > 0
                yield (
                    _with_simulated_reform(known, reformed, random),
                    _sample_decisions(hidden, affected, REFORM_SHARE * len(hidden.cited), random),
                )


def _parts(decisions: Graph, looks_ahead: bool) -> Iterator[tuple[NDArray[np.bool_], NDArray[np.bool_]]]:
    if looks_ahead:
        for cut in CUTS:
            learnt = decisions.earliest(int(len(decisions) * cut))
            yield learnt, decisions.earliest(int(len(decisions) * cut * 1.25)) & ~learnt
    else:
        yield from ((decisions.inner_folds != fold, decisions.inner_folds == fold) for fold in range(FOLDS))


def _sample_decisions(
    decisions: Graph, among: NDArray[np.bool_], citations: float, random: np.random.Generator
) -> Graph:
    """Random decisions, just enough to hold so many citations."""
    rows = random.permutation(np.flatnonzero(among))
    return decisions.take(rows[: np.searchsorted(np.cumsum(decisions.sizes[rows]), citations) + 1])


def _with_simulated_reform(known: Graph, reformed: NDArray[np.bool_], random: np.random.Generator) -> Graph:
    """The past as it would look had some articles since been renumbered: it knows some wrongly and others not at all.

    Reforms are too rare for most training data to hold one, and they are when counts mislead most.
    """
    moved = np.arange(len(reformed), dtype=np.int32)
    moved[reformed] = random.permutation(moved[reformed])
    new = reformed & (random.random(len(reformed)) < random.uniform(0.2, 1))
    return known.renumbered(np.where(new, -1, moved), known.articles)
