"""A year's decisions as queries: which of them have a text, and that text without its citations."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ..extraction.masking import mask_citations
from ..graph.graph import Graph
from ..intake.holdings import read_texts
from ..intake.tables import RAW_DECISIONS
from ..progress import progress
from ..store.store import Store

TEXTS_PER_READ = 2000


def has_text(store: Store, year: int, decisions: Graph) -> NDArray[np.bool_]:
    held = pq.read_table(store.files(RAW_DECISIONS, year), columns=["doc_id"], filters=pc.field("content") == "text")
    return np.asarray(pc.is_in(decisions.ids.cast(pa.string()), held["doc_id"]), bool)


def read_queries(store: Store, year: int, decisions: Graph) -> Iterator[list[str]]:
    """In the decisions' order, some at a time. One that was withdrawn meanwhile is empty."""
    ids = decisions.ids.cast(pa.string())
    with progress(f"Reading decisions of {year}", len(ids)) as advance:
        for start in range(0, len(ids), TEXTS_PER_READ):
            some = ids[start : start + TEXTS_PER_READ]
            texts = dict(zip(*read_texts(store, year, some).to_pydict().values(), strict=True))
            yield [as_query(texts.pop(doc_id, "")) for doc_id in some.to_pylist()]
            advance(len(some))


def as_query(text: str) -> str:
    """Blanks are closed up, since the width of a gap tells how much was cited."""
    return " ".join(mask_citations(text).split())
