"""Articles as weighted, hashed terms: stored a row an article, and searched a column a term."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from ..graph.articles import Article, article_columns, articles_of


@dataclass(frozen=True, eq=False)
class Postings:
    articles: Sequence[Article]
    weights: sparse.csc_array

    @classmethod
    def of(cls, rows: pa.Table, buckets: int) -> Self:
        return cls(articles_of(rows), as_matrix(rows, buckets).tocsc())

    def holders(self, terms: NDArray[np.integer]) -> NDArray[np.integer]:
        """How many articles have each of the terms."""
        return np.asarray(self.weights.indptr[terms + 1] - self.weights.indptr[terms])

    def scores(self, terms: NDArray[np.integer], weights: NDArray[np.floating] | None = None) -> NDArray[np.float32]:
        return np.asarray(self.weights[:, terms] @ (np.ones(len(terms), np.float32) if weights is None else weights))


def as_matrix(rows: pa.Table, columns: int) -> sparse.csr_array:
    terms, weights = (rows[name].combine_chunks() for name in ("terms", "weights"))
    parts = weights.values.to_numpy(), terms.values.to_numpy(), terms.offsets.to_numpy()
    return sparse.csr_array(parts, shape=(len(rows), columns))


def term_columns(matrix: sparse.csr_array) -> dict[str, pa.Array]:
    lists = {"terms": matrix.indices.astype(np.int32), "weights": matrix.data.astype(np.float32)}
    return {name: pa.ListArray.from_arrays(matrix.indptr.astype(np.int32), each) for name, each in lists.items()}


def posting_rows(articles: Sequence[Article], matrix: sparse.csr_array) -> pa.Table:
    return pa.table(article_columns(articles) | term_columns(matrix))
