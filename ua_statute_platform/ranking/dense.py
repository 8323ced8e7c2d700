"""The rankers that match the articles' texts by their embeddings: with a decision's text, or with its citations'."""

import numpy as np

from ..cores import one_blas_thread
from ..text.encoder import Encoder
from .text_ranker import DecisionTexts, Scores, TextRanker, TextTraining

PASSAGE_WORDS = 50
"""About what fits the 128 tokens that the default model reads."""
LEAST_COSINE = -1


class Dense(TextRanker):
    """An article's score is its greatest cosine with a passage of the decision, whose opening is only a header."""

    needs_statutes = True
    learns = False

    def fit(self, training: TextTraining) -> None:
        self._wordings, self._most_passages = training.statutes.wordings, training.settings.dense_passages
        self._encoder = Encoder.from_settings(training.settings, training.cache)
        self._vectors = self._encoder.passages(self._wordings.texts)

    def score(self, queries: DecisionTexts) -> Scores:
        cut = [passages(text, self._most_passages) for text in queries.texts]
        doc_ids = [str(doc_id) for doc_id, own in zip(queries.graph.ids.to_pylist(), cut, strict=True) for _ in own]
        vectors = self._encoder.queries([passage for own in cut for passage in own], doc_ids)
        by_decision = np.split(vectors, np.cumsum([len(own) for own in cut[:-1]], dtype=int))
        with one_blas_thread():
            best = np.array([(own @ self._vectors.T).max(axis=0) for own in by_decision])
        return self._wordings.by_article(best, queries.graph.dates, missing=LEAST_COSINE)


class Centroid(TextRanker):
    """An article's score is its text's cosine with the centroid of the context articles' texts."""

    needs_statutes = reads_citations = True
    learns = reads_text = False

    def fit(self, training: TextTraining) -> None:
        self._wordings = training.statutes.wordings
        vectors = Encoder.from_settings(training.settings, training.cache).passages(self._wordings.texts)
        self._vectors = np.pad(vectors, [(0, 1), (0, 0)])  # the last row takes NO_TEXT

    def score(self, queries: DecisionTexts) -> Scores:
        contexts, wordings = queries.graph, self._wordings
        cited = wordings.rows[wordings.periods(contexts.dates)[contexts.citing], contexts.cited]
        sums = np.zeros((len(contexts), self._vectors.shape[1]), np.float32)
        np.add.at(sums, contexts.citing, self._vectors[cited])
        sums /= np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-9)
        with one_blas_thread():
            return wordings.by_article(sums @ self._vectors[:-1].T, contexts.dates, missing=LEAST_COSINE)


def passages(text: str, most: int) -> list[str]:
    """Up to `most` passages, from the middles of equal parts of the text; at least one."""
    words = text.split()
    count = min(max(-(-len(words) // PASSAGE_WORDS), 1), most)
    starts = (max(len(words) * (2 * part + 1) // (2 * count) - PASSAGE_WORDS // 2, 0) for part in range(count))
    return [" ".join(words[start : start + PASSAGE_WORDS]) for start in starts]
