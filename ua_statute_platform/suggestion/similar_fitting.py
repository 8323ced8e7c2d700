"""Fitting the stored model of practice on the latest decisions that have a text."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from scipy import sparse

from ..evaluation.queries import has_text, read_queries
from ..graph.graph import Graph
from ..graph.snapshot import sample_mask
from ..graph.storage import read_graph
from ..graph.tables import SNAPSHOT
from ..ranking.similarity import BUCKETS, SimilarityIndex, count_hashed_terms, keep_heaviest
from ..store.building import Build
from ..store.receipts import Summary
from ..store.store import Store
from .postings import posting_rows, term_columns
from .practice import SEPARATOR
from .settings import SimilarModelSettings
from .tables import PRACTICE_TERMS, SIMILAR_DECISIONS, SIMILAR_TERMS

LEAST_CASES = 5
"""A word goes with an article only in this many cases, so that the pair tells nothing of any one of them."""
TERMS_PER_ARTICLE = 512


def write_similar(build: Build, settings: SimilarModelSettings) -> Summary:
    latest = list(_latest(build.store, settings))
    counts = [count_hashed_terms(texts) for year, graph in latest for texts in read_queries(build.store, year, graph)]
    index = SimilarityIndex.fit(sparse.vstack(counts, format="csr")) if counts else None
    if index is None or not len(index.buckets):
        return {"note": "too few decisions have both a text and citations"}
    known = Graph.joined([graph for _, graph in latest])
    names = pa.array(map(SEPARATOR.join, known.articles)).take(known.cited)
    decisions = {"doc_id": known.ids, "cited": pa.ListArray.from_arrays(known.starts, names)}
    return {
        "decisions": build.write(SIMILAR_DECISIONS, pa.table(decisions | term_columns(index.vectors.tocsr()))),
        "terms": build.write(SIMILAR_TERMS, pa.table({"bucket": index.buckets, "idf": index.idf})),
        "articles": build.write(PRACTICE_TERMS, practice_terms(known, index)),
    }


def practice_terms(known: Graph, index: SimilarityIndex) -> pa.Table:
    """The centroid of each article's decisions, one of each case, with the idf of a query folded in."""
    firsts = np.sort(np.unique(known.cases, return_index=True)[1])
    cited, vectors = known.take(firsts).matrix(np.float32).T.tocsr(), index.vectors.tocsr()[firsts]
    centroids = (cited @ vectors).multiply((cited @ vectors.sign()) >= LEAST_CASES).tocsr()
    keep_heaviest(centroids, TERMS_PER_ARTICLE)
    parts = centroids.data * index.idf[centroids.indices], index.buckets[centroids.indices], centroids.indptr
    rows = posting_rows(known.articles, sparse.csr_array(parts, shape=(len(known.articles), BUCKETS)))
    return rows.filter(np.diff(centroids.indptr) > 0)


def _latest(store: Store, settings: SimilarModelSettings) -> Iterator[tuple[int, Graph]]:
    """From the last year backwards, until `similar_sample` is reached."""
    wanted = settings.similar_sample
    for year in reversed(store.years(SNAPSHOT)):
        graph = read_graph(store, year)
        graph = graph.take(
            sample_mask(graph, wanted, has_text(store, year, graph) & (graph.sizes <= settings.max_cited))
        )
        if len(graph):
            yield year, graph
        if not (wanted := wanted - len(graph)):
            return
