"""What the latest decisions say of a draft's words. Only sums over many cases rank; single decisions are examples."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ..graph.articles import Article
from ..ranking.similarity import BUCKETS, SimilarityIndex, count_hashed_terms, votes
from .postings import Postings, as_matrix

SEPARATOR = "|"
LEAST_KNOWN_SHARE = 0.4
"""Of a text's words. With fewer that go with any article, it is about something else."""


@dataclass(frozen=True, eq=False)
class Practice:
    postings: Postings

    def likeness(self, text: str) -> NDArray[np.float32] | None:
        """The text's cosine with each article's decisions, as a share of the best; None if it is unlike them all."""
        counts = count_hashed_terms([text])
        if not counts.nnz or np.mean(self.postings.holders(counts.indices) > 0) < LEAST_KNOWN_SHARE:
            return None
        scores = self.postings.scores(counts.indices, 1 + np.log(counts.data))
        return np.asarray(scores / scores.max())


@dataclass(frozen=True, eq=False)
class Examples:
    index: SimilarityIndex
    decisions: pa.Table

    def citing(self, text: str) -> dict[Article, list[str]]:
        """For each article, those of the most similar decisions that cite it, the nearest first."""
        query = self.index.queries(count_hashed_terms([text]))
        voting = votes((self.index.vectors[:, query.indices] @ query.data)[None])
        voting.eliminate_zeros()
        found = defaultdict(list)
        for row in self.decisions.take(voting.indices[np.lexsort((voting.indices, -voting.data))]).to_pylist():
            for name in row["cited"]:
                found[name].append(row["doc_id"])
        return {Article(*name.rsplit(SEPARATOR, 2)): ids for name, ids in found.items()}


@lru_cache(maxsize=2)
def read_practice(files: Sequence[Path], version: str) -> Practice:
    return Practice(Postings.of(pq.ParquetFile(files[0]).read(), BUCKETS))


@lru_cache(maxsize=1)
def read_examples(files: Sequence[Path], version: str) -> Examples:
    decisions, terms = (pq.ParquetFile(file).read() for file in files)
    vectors = as_matrix(decisions, len(terms)).tocsc()
    index = SimilarityIndex(terms["bucket"].to_numpy(), terms["idf"].to_numpy(), vectors)
    return Examples(index, decisions.select(["doc_id", "cited"]))
