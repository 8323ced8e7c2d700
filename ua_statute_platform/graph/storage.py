"""Graphs and counts as rows of the store's tables, and back."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ..store.schema import Table
from ..store.store import Store
from .articles import Identity, article_columns, articles_of
from .facets import FACETS, facets_of
from .graph import Graph
from .tables import CITED_ARTICLES, CITING_DECISIONS, COCITATION_MATRIX, SNAPSHOT, VOCABULARY

MATRIX_ROWS_PER_CHUNK = 256


def read_graph(store: Store, year: int) -> Graph:
    """The year's distinct citations, before the snapshot's filters."""
    return graph_of_rows(store.read(CITED_ARTICLES, year), _read(store, CITING_DECISIONS, year))


def read_snapshot(store: Store, year: int, identity: Identity = "edition") -> Graph:
    return graph_of_rows(_read(store, VOCABULARY, year, identity), _read(store, SNAPSHOT, year, identity))


def read_counts(store: Store, year: int, identity: Identity = "edition") -> NDArray[np.int32]:
    """The snapshot's MᵀM."""
    counts = np.diag(_read(store, VOCABULARY, year, identity)["degree"].to_numpy().astype(np.int32))
    for batch in _read(store, COCITATION_MATRIX, year, identity).to_batches():
        counts[batch["article_id"].to_numpy(), batch["other_id"].to_numpy()] = batch["decisions"].to_numpy()
    return counts


def article_rows(graph: Graph) -> pa.Table:
    ids = np.arange(len(graph.articles))
    return pa.table({"article_id": ids, **article_columns(graph.articles), "degree": graph.degrees})


def decision_rows(graph: Graph) -> pa.Table:
    return pa.table(
        {
            "doc_id": graph.ids,
            "adjudication_date": graph.dates,
            "case_hash": graph.cases,
            "fold": graph.folds,
            "justice_kind": graph.justice_kinds,
            "article_ids": pa.ListArray.from_arrays(graph.starts, graph.cited),
            **{name: graph.facet(name) for name in FACETS},
        }
    )


def count_rows(counts: NDArray[np.int32]) -> Iterator[pa.Table]:
    for first in range(0, len(counts), MATRIX_ROWS_PER_CHUNK):
        rows, others = np.nonzero(counts[first : first + MATRIX_ROWS_PER_CHUNK])
        rows += first
        yield pa.table({"article_id": rows, "other_id": others, "decisions": counts[rows, others]}).filter(
            rows != others
        )


def labelled(rows: pa.Table, identity: Identity) -> pa.Table:
    return rows.append_column("identity", pa.repeat(identity, len(rows)))


def _read(store: Store, table: Table, year: int, identity: Identity | None = None) -> pa.Table:
    """Read one identity's rows. Each is a file of its own, so the other is not read at all."""
    part = store.folder(table, year) / f"{identity or 'data'}.parquet"
    names = [name for name in table.schema.names if name != "identity"]
    if not part.exists():
        return table.schema.empty_table()
    facets = [name for name in pq.read_schema(part).names if name in FACETS]
    return pq.ParquetFile(part, read_dictionary=facets).read(names)


def graph_of_rows(articles: pa.Table, decisions: pa.Table) -> Graph:
    lists = decisions["article_ids"]
    return Graph(
        articles_of(articles),
        np.cumulative_sum(pc.list_value_length(lists).to_numpy(), dtype=np.int32, include_initial=True),
        np.array(pc.list_flatten(lists), np.int32),
        decisions["doc_id"].combine_chunks(),
        decisions["adjudication_date"].to_numpy(),
        decisions["case_hash"].to_numpy(),
        decisions["justice_kind"].to_numpy(),
        facets_of(decisions),
    )
