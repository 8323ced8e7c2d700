"""`blend_text`: `blend`, whose networks are also told what a decision's text says of each candidate."""

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray
from pydantic import NonNegativeInt, validate_call

from ...graph.graph import Graph
from ..similar_decisions import SimilarDecisions, TextModel
from ..text_ranker import DecisionTexts, Scores, TextRanker, TextTraining
from .ranker import Blend
from .statistics import Floats
from .training_examples import TextPractice


class BlendWithText(TextRanker):
    reads_citations = True

    @validate_call
    def __init__(self, seed: NonNegativeInt = 0) -> None:
        self._blend = Blend(seed=seed)

    def fit(self, training: TextTraining) -> None:
        ids, counts = training.examples.graph.ids, training.examples.term_counts

        def places(decisions: Graph) -> NDArray[np.int32]:
            return np.asarray(pc.index_in(decisions.ids, ids).fill_null(-1))

        def read(known: Graph, hidden: Graph) -> Floats:
            with_text = known.take(places(known) >= 0)
            return TextModel(with_text, counts[places(with_text)], training.looks_ahead).scores(counts[places(hidden)])

        self._blend.fit(training.citations(), TextPractice(lambda decisions: places(decisions) >= 0, read))
        self._similar = training.fitted(SimilarDecisions)

    def score(self, queries: DecisionTexts) -> Scores:
        return self._blend.score(queries.graph, np.asarray(self._similar.score(queries), np.float32))
