"""Fitting the stored model of similar decisions on the latest decisions that have a text."""

from collections.abc import Iterable
from itertools import pairwise

import pyarrow as pa
from scipy import sparse

from ..evaluation.queries import has_text, read_queries
from ..graph.articles import Article
from ..graph.snapshot import sample_mask
from ..graph.storage import read_graph
from ..ranking.similarity import SimilarityIndex, count_hashed_terms
from ..store.store import Store
from .settings import SimilarModelSettings
from .similar_store import model_rows


def fit_similar(store: Store, years: Iterable[int], settings: SimilarModelSettings) -> tuple[pa.Table, pa.Table] | None:
    """The model's rows, from the last year backwards until `similar_sample` is reached; None if nothing is learnt."""
    ids: list[str] = []
    cited: list[list[Article]] = []
    counts: list[sparse.csr_array] = []
    for year in sorted(years, reverse=True):
        if len(ids) == settings.similar_sample:
            break
        graph = read_graph(store, year)
        usable = has_text(store, year, graph) & (graph.sizes <= settings.max_cited)
        graph = graph.take(sample_mask(graph, settings.similar_sample - len(ids), usable))
        ids += graph.ids.cast(pa.string()).to_pylist()
        articles = [graph.articles[place] for place in graph.cited.tolist()]
        cited += [articles[start:end] for start, end in pairwise(graph.starts.tolist())]
        counts += map(count_hashed_terms, read_queries(store, year, graph))
    index = SimilarityIndex.fit(sparse.vstack(counts, format="csr")) if ids else None
    return model_rows(index, ids, cited) if index and len(index.buckets) else None
