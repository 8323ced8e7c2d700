"""Matching a decision with the articles' texts by their embeddings."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..cores import one_blas_thread
from ..text.encoder import Encoder
from .wordings import Days, Wordings

PASSAGE_WORDS = 50
"""About what fits the 128 tokens that the default model reads."""
LEAST_COSINE = -1


class Dense:
    """An article's score is its greatest cosine with a passage of the decision, whose head alone is only a header."""

    def __init__(self, wordings: Wordings, encoder: Encoder, most_passages: int) -> None:
        self._wordings, self._encoder, self._most_passages = wordings, encoder, most_passages
        self._vectors = encoder.passages(wordings.texts)

    def score(self, texts: Sequence[str], days: Days) -> NDArray[np.float32]:
        cut = [passages(text, self._most_passages) for text in texts]
        vectors = self._encoder.queries([passage for own in cut for passage in own])
        by_decision = np.split(vectors, np.cumsum([len(own) for own in cut[:-1]], dtype=int))
        with one_blas_thread():
            best = np.array([(own @ self._vectors.T).max(axis=0) for own in by_decision])
        return self._wordings.by_article(best, days, missing=LEAST_COSINE)


def passages(text: str, most: int) -> list[str]:
    """The middles of equal parts of the text; at least one."""
    words = text.split()
    count = min(max(-(-len(words) // PASSAGE_WORDS), 1), most)
    starts = (max(len(words) * (2 * part + 1) // (2 * count) - PASSAGE_WORDS // 2, 0) for part in range(count))
    return [" ".join(words[start : start + PASSAGE_WORDS]) for start in starts]
