"""From decision-to-article edges to a graph: the first step of a snapshot."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import coo_array

from ..codes.catalogue import CONSTITUTION
from ..errors import InputError
from ..sources.columns import REGISTER_CODES
from .articles import Article, articles_of, positions
from .cases import case_numbers
from .facets import chosen_decisions, facets_of, unmatched_choice
from .graph import Graph
from .hashing import stable_hashes
from .settings import SnapshotSettings

DECISION_COLUMNS = ("doc_id", "adjudication_date", "cause_num", "justice_kind", *REGISTER_CODES)


def graph_from_edges(edges: pa.Table | Iterable[pa.Table], filters: SnapshotSettings | None = None) -> Graph:
    """The distinct pairs among rows of `doc_id`, `adjudication_date`, `code`, `edition` and `article`.

    The other `DECISION_COLUMNS` are used if present; a decision takes them, and its date, from its last row.
    """
    runs, lengths, names, named = [], [], [], []
    earlier_names = 0
    for chunk in [edges] if isinstance(edges, pa.Table) else edges:
        # A decision's edges mostly stand together, so only one row of each run is kept.
        ends = np.asarray(pc.run_end_encode(chunk["doc_id"].combine_chunks()).run_ends)
        runs.append(chunk.select([name for name in DECISION_COLUMNS if name in chunk.column_names]).take(ends - 1))
        lengths.append(np.diff(ends, prepend=np.int32(0)))
        own_names, places = _distinct_articles(chunk)
        names.append(own_names)
        named.append(places + earlier_names)
        earlier_names += len(own_names)
    decisions, decision_of_run = _distinct_decisions(runs)
    articles, article_of_name = _distinct_articles(pa.concat_tables(names))
    cited = article_of_name[np.concatenate(named)]
    del runs, named
    citing = np.repeat(decision_of_run, np.concatenate(lengths))
    if filters and (reason := unmatched_choice(decisions, filters.chosen)):
        raise InputError(reason)
    graph = assemble_graph(decisions, articles_of(articles), citing, cited, filters or SnapshotSettings())
    pa.default_memory_pool().release_unused()
    return graph


def assemble_graph(
    decisions: pa.Table,
    articles: Sequence[Article],
    citing: NDArray[np.int32],
    cited: NDArray[np.int32],
    filters: SnapshotSettings,
) -> Graph:
    """The graph in which row `citing[i]` of `decisions` cites `articles[cited[i]]`, whatever their order.

    Of the filters, those apply that choose decisions by what they are, and the one on the Constitution.
    """
    by_name = sorted(articles)
    places = positions(articles, by_name)[cited]
    pairs = coo_array((np.ones(len(cited), bool), (citing, places)), (len(decisions), len(articles))).tocsr()
    ids = decisions["doc_id"].cast(pa.string()).combine_chunks()
    graph = Graph(
        by_name,
        pairs.indptr.astype(np.int32, copy=False),
        pairs.indices.astype(np.int32, copy=False),
        ids,
        decisions["adjudication_date"].cast(pa.date32()).to_numpy(),
        _cases(_optional(decisions, "cause_num", pa.string()), ids),
        _optional(decisions, "justice_kind", pa.int8()).fill_null(0).to_numpy(),
        facets_of(decisions),
    ).with_vocabulary([article for article in by_name if filters.include_constitution or article.code != CONSTITUTION])
    order = _id_order(decisions["doc_id"])
    return graph.take(order[((graph.sizes > 0) & chosen_decisions(decisions, filters.chosen))[order]])


def _distinct_decisions(runs: Sequence[pa.Table]) -> tuple[pa.Table, NDArray[np.int32]]:
    if len({part["doc_id"].type for part in runs}) > 1:
        runs = [part.set_column(0, "doc_id", part["doc_id"].cast(pa.string())) for part in runs]
    rows = pa.concat_tables(runs, promote_options="default")
    ids, decision_of_run = _numbered(rows["doc_id"])
    last_runs = np.empty(len(ids), np.int32)
    last_runs[decision_of_run] = np.arange(len(rows), dtype=np.int32)
    return rows if len(ids) == len(rows) else rows.take(last_runs), decision_of_run


def _optional(decisions: pa.Table, name: str, kind: pa.DataType) -> pa.Array:
    present = name in decisions.column_names
    return decisions[name].cast(kind).combine_chunks() if present else pa.nulls(len(decisions), kind)


def _cases(cells: pa.Array, ids: pa.Array) -> NDArray[np.uint64]:
    numbers = case_numbers(cells)
    # Another seed for ids, so that decision 17 does not join the case numbered 17.
    return np.where(np.asarray(numbers.is_valid()), stable_hashes(numbers.fill_null("")), stable_hashes(ids, seed=1))


def _id_order(ids: pa.ChunkedArray) -> NDArray[np.uint64]:
    """The order of the ids: integers by value, then the others as text."""
    if pa.types.is_integer(ids.type):
        return np.argsort(ids.to_numpy(), kind="stable").astype(np.uint64)
    is_integer = pc.match_substring_regex(ids, "^-?[0-9]{1,38}$")
    keys = pa.table({"number": pc.if_else(is_integer, ids, None).cast(pa.decimal128(38)), "text": ids})
    return np.asarray(pc.sort_indices(keys, [("number", "ascending"), ("text", "ascending")]))


def _numbered(values: pa.ChunkedArray) -> tuple[pa.Array, NDArray[np.int32]]:
    """The distinct values, and the place of each row's value among them."""
    encoded = values.dictionary_encode().combine_chunks()
    return encoded.dictionary, encoded.indices.to_numpy().astype(np.int32, copy=False)


def _distinct_articles(edges: pa.Table) -> tuple[pa.Table, NDArray[np.int32]]:
    """The distinct names, and the place of each row's name among them."""
    keys = np.zeros(len(edges), np.int64)
    names = {}
    for column in ("code", "edition", "article"):
        names[column], places = _numbered(edges[column])
        keys *= len(names[column])
        keys += places
    distinct, cited = _numbered(pa.chunked_array([keys]))
    parts = np.unravel_index(distinct.to_numpy(), [max(len(values), 1) for values in names.values()])
    return pa.table({name: names[name].take(part) for name, part in zip(names, parts, strict=True)}), cited
