"""Lexical overlap between a question and its gold passages, and between those and the answer."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..text.bm25 import Bm25
from .scoring import unit_tfidf


def gold_overlap(index: Bm25, texts: Sequence[str], gold: Sequence[NDArray[np.int64]]) -> list[float | None]:
    """Each text's mean TF-IDF cosine with the passages at its `gold` positions.

    This is scikit-learn's default TF-IDF, fitted on the state's passages, over BM25's terms: stems, no stop words.
    """
    passages = index.counts.matrix
    idf = np.log((1 + passages.shape[0]) / (1 + np.diff(index.weights.indptr))) + 1
    sizes = list(map(len, gold))
    owners = np.repeat(np.arange(len(gold)), sizes)
    products = unit_tfidf(index.queries(texts), idf)[owners] * unit_tfidf(passages[np.concatenate(gold)], idf)
    totals = np.bincount(owners, products.sum(axis=1), minlength=len(gold))
    return [float(total / size) if size else None for total, size in zip(totals, sizes, strict=True)]
