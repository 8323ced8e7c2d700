"""The stored model of similar decisions, which answers for a draft that cites nothing. It holds no text."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse

from ..graph.articles import Article
from ..ranking.similarity import SimilarityIndex, count_hashed_terms, votes
from ..store.store import Store
from .tables import SIMILAR_DECISIONS, SIMILAR_TERMS

SEPARATOR = "|"
DECISIONS_SHOWN = 3


class Suggestion(NamedTuple):
    article: Article
    score: float
    """The weighted share of the similar decisions that cite it."""
    decisions: Sequence[str]
    """The most similar of them."""


@dataclass(frozen=True, eq=False)
class SimilarModel:
    index: SimilarityIndex
    decisions: pa.Table

    def suggest(self, text: str) -> list[Suggestion]:
        """Best first; empty if no word of the text is known."""
        query = self.index.queries(count_hashed_terms([text.encode(errors="replace").decode()]))
        voting = votes((query @ self.index.vectors.T).toarray())  # for one text, quicker than importing a kernel
        voting.eliminate_zeros()
        order = np.lexsort((voting.indices, -voting.data))
        voters: dict[str, list[tuple[str, float]]] = defaultdict(list)
        for row, weight in zip(self.decisions.take(voting.indices[order]).to_pylist(), voting.data[order], strict=True):
            for name in row["cited"]:
                voters[name].append((row["doc_id"], float(weight)))
        found = (
            Suggestion(
                Article(*name.rsplit(SEPARATOR, 2)),
                sum(weight for _, weight in own),
                [doc_id for doc_id, _ in own[:DECISIONS_SHOWN]],
            )
            for name, own in voters.items()
        )
        return sorted(found, key=lambda each: (-each.score, each.article))


def model_rows(
    index: SimilarityIndex, ids: Sequence[str], cited: Sequence[Sequence[Article]]
) -> tuple[pa.Table, pa.Table]:
    """The rows of `SIMILAR_DECISIONS` and of `SIMILAR_TERMS`."""
    vectors = index.vectors.tocsr()
    decisions = {
        "doc_id": ids,
        "terms": pa.ListArray.from_arrays(vectors.indptr, vectors.indices),
        "weights": pa.ListArray.from_arrays(vectors.indptr, vectors.data),
        "cited": [[SEPARATOR.join(article) for article in own] for own in cited],
    }
    return pa.table(decisions), pa.table({"bucket": index.buckets, "idf": index.idf})


def load_similar(store: Store) -> SimilarModel | None:
    """Load the model, once per process and version; None if it is not built, or no decision has a text."""
    store.require_whole(SIMILAR_DECISIONS, SIMILAR_TERMS)
    receipt = store.receipt(SIMILAR_DECISIONS.name)
    return _load(store, receipt.fingerprint) if receipt else None


@lru_cache(maxsize=1)
def _load(store: Store, version: str) -> SimilarModel | None:
    decisions, terms = store.read(SIMILAR_DECISIONS).combine_chunks(), store.read(SIMILAR_TERMS)
    if not len(decisions):
        return None
    columns, weights = decisions["terms"].chunk(0), decisions["weights"].chunk(0)
    parts = weights.values.to_numpy(), columns.values.to_numpy(), columns.offsets.to_numpy()
    vectors = sparse.csr_array(parts, shape=(len(decisions), len(terms))).tocsc()
    index = SimilarityIndex(terms["bucket"].to_numpy(), terms["idf"].to_numpy(), vectors)
    return SimilarModel(index, decisions.select(["doc_id", "cited"]))
