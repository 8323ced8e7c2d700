"""Reading a year's decisions as queries for the text rankers, with their citations removed."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray
from scipy import sparse

from ..extraction.masking import mask_citations
from ..graph.graph import Graph
from ..intake.holdings import read_texts
from ..intake.tables import RAW_DECISIONS
from ..progress import progress
from ..ranking.similar_decisions import count_lemmas
from ..ranking.text_ranker import DecisionTexts
from ..store.store import Store

TEXTS_PER_READ = 2000


def has_text(store: Store, year: int, decisions: Graph) -> NDArray[np.bool_]:
    held = pq.read_table(store.files(RAW_DECISIONS, year), columns=["doc_id"], filters=pc.field("content") == "text")
    return np.asarray(pc.is_in(decisions.ids.cast(pa.string()), held["doc_id"]), bool)


def read_queries(store: Store, year: int, decisions: Graph) -> Iterator[list[str]]:
    """Batches of the decisions' texts as queries, in their order. One that was withdrawn meanwhile is empty."""
    ids = decisions.ids.cast(pa.string())
    with progress(f"Reading decisions of {year}", len(ids)) as advance:
        for start in range(0, len(ids), TEXTS_PER_READ):
            some = ids[start : start + TEXTS_PER_READ]
            texts = dict(zip(*read_texts(store, year, some).to_pydict().values(), strict=True))
            yield [as_query(texts.pop(doc_id, "")) for doc_id in some.to_pylist()]
            advance(len(some))


def read_decision_texts(
    store: Store, year: int, snapshot: Graph, scored: NDArray[np.bool_], examples: NDArray[np.bool_]
) -> tuple[DecisionTexts, DecisionTexts]:
    """The decisions of the two masks, read in one pass. Lemmas are counted only if there are examples.

    Only the scored texts stay in memory; an example's is read again if a ranker asks for it.
    """
    either = scored | examples
    decisions, scored, examples = snapshot.take(either), scored[either], examples[either]
    texts: list[str | None] = []
    counts = []
    for some in read_queries(store, year, decisions):
        texts += [text if kept else None for text, kept in zip(some, scored[len(texts) :], strict=False)]
        counts += [count_lemmas(some)] if examples.any() else []

    def read(rows: NDArray[np.int64]) -> list[str]:
        if scored[rows].all():
            return [texts[row] or "" for row in rows]
        return [text for some in read_queries(store, year, decisions.take(rows)) for text in some]

    both = DecisionTexts(decisions, np.arange(len(decisions)), read, sparse.vstack(counts, "csr") if counts else None)
    return both.take(scored), both.take(examples)


def as_query(text: str) -> str:
    """The text without its citations. Blanks are closed up, since the width of a gap tells how much was cited."""
    return " ".join(mask_citations(text).split())
