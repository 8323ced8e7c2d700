"""From decision-to-article edges to a graph: the first step of a snapshot."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import coo_array

from ..codes.catalogue import CONSTITUTION
from .articles import Article
from .graph import Graph
from .hashing import stable_hashes

DECISION_COLUMNS = ("adjudication_date", "cause_num", "justice_kind")


def graph_from_edges(edges: pa.Table, include_constitution: bool = False) -> Graph:
    """The distinct pairs among rows of `doc_id`, `adjudication_date`, `code`, `edition` and `article`.

    `cause_num` and `justice_kind` are used if present; a decision takes them, and its date, from its last row.
    """
    ids, citing = _numbered(edges["doc_id"])
    last_rows = np.empty(len(ids), np.int32)
    last_rows[citing] = np.arange(len(citing), dtype=np.int32)
    decisions = edges.select([name for name in DECISION_COLUMNS if name in edges.column_names]).take(last_rows)
    articles, cited = _numbered_articles(edges)
    return assemble_graph(decisions.append_column("doc_id", ids), articles, citing, cited, include_constitution)


def assemble_graph(
    decisions: pa.Table,
    articles: Sequence[Article],
    citing: NDArray[np.int32],
    cited: NDArray[np.int32],
    include_constitution: bool = False,
) -> Graph:
    """The graph in which row `citing[i]` of `decisions` cites `articles[cited[i]]`, whatever their order."""
    pairs = coo_array((np.ones(len(cited), bool), (citing, cited)), (len(decisions), len(articles))).tocsr()
    ids = decisions["doc_id"].combine_chunks()
    case_numbers = pc.utf8_trim_whitespace(_optional(decisions, "cause_num", pa.string()).fill_null(""))
    graph = Graph(
        articles,
        pairs.indptr.astype(np.int32, copy=False),
        pairs.indices.astype(np.int32, copy=False),
        ids.cast(pa.string()),
        decisions["adjudication_date"].cast(pa.date32()).to_numpy(),
        _cases(case_numbers, ids),
        _optional(decisions, "justice_kind", pa.int8()).fill_null(0).to_numpy(),
    ).onto(sorted(article for article in articles if include_constitution or article.code != CONSTITUTION))
    order = _id_order(ids)
    return graph.take(order[graph.sizes[order] > 0])


def _optional(decisions: pa.Table, name: str, kind: pa.DataType) -> pa.Array:
    present = name in decisions.column_names
    return decisions[name].cast(kind).combine_chunks() if present else pa.nulls(len(decisions), kind)


def _cases(case_numbers: pa.Array, ids: pa.Array) -> NDArray[np.uint64]:
    # Another seed for ids, so that decision 17 does not join the case numbered 17.
    numbered = pc.binary_length(case_numbers).to_numpy() > 0
    return np.where(numbered, stable_hashes(case_numbers), stable_hashes(ids, seed=1))


def _id_order(ids: pa.Array) -> NDArray[np.uint64]:
    """Integer ids as numbers, then the others as text."""
    if pa.types.is_integer(ids.type):
        return np.argsort(ids.to_numpy(), kind="stable").astype(np.uint64)
    is_integer = pc.match_substring_regex(ids, "^-?[0-9]{1,38}$")
    keys = pa.table({"number": pc.if_else(is_integer, ids, None).cast(pa.decimal128(38)), "text": ids})
    return np.asarray(pc.sort_indices(keys, [("number", "ascending"), ("text", "ascending")]))


def _numbered(values: pa.ChunkedArray) -> tuple[pa.Array, NDArray[np.int32]]:
    """The distinct values, and the place of each row's value among them."""
    encoded = values.dictionary_encode().combine_chunks()
    return encoded.dictionary, encoded.indices.to_numpy().astype(np.int32, copy=False)


def _numbered_articles(edges: pa.Table) -> tuple[list[Article], NDArray[np.int32]]:
    keys = np.zeros(len(edges), np.int64)
    names = []
    for column in ("code", "edition", "article"):
        values, places = _numbered(edges[column])
        keys *= len(values)
        keys += places
        names.append(values)
    distinct, cited = _numbered(pa.chunked_array([keys]))
    parts = np.unravel_index(distinct.to_numpy(), [max(len(values), 1) for values in names])
    columns = (values.take(part).to_pylist() for values, part in zip(names, parts, strict=True))
    return [Article(*name) for name in zip(*columns, strict=True)], cited
