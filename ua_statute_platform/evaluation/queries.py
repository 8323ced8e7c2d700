"""Reading a year's decisions as queries for the text rankers, with their citations removed."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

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
from ..text.ukrainian import CYRILLIC

TEXTS_PER_READ = 2000
_NUMBER = re.compile(r"\d+")


def has_text(store: Store, year: int, decisions: Graph) -> NDArray[np.bool_]:
    held = pq.read_table(store.files(RAW_DECISIONS, year), columns=["doc_id"], filters=pc.field("content") == "text")
    return np.asarray(pc.is_in(decisions.ids.cast(pa.string()), held["doc_id"]), bool)


def read_queries(store: Store, year: int, decisions: Graph) -> Iterator[list[str]]:
    """Batches of the decisions' texts as queries, in their order. One that was withdrawn meanwhile is empty."""
    with progress(f"Reading decisions of {year}", len(decisions)) as advance:
        for batch, _ in decisions.in_batches(TEXTS_PER_READ):
            texts = dict(zip(*read_texts(store, year, batch.ids).to_pydict().values(), strict=True))
            yield as_queries([texts.pop(doc_id, "") for doc_id in batch.ids.to_pylist()], batch)
            advance(len(batch))


def as_queries(texts: Sequence[str], decisions: Graph) -> list[str]:
    """`as_query` for each decision's text, with the articles that it cites."""
    numbers = [decisions.articles[place].number for place in decisions.cited.tolist()]
    spans = pairwise(decisions.starts.tolist())
    return [as_query(text, numbers[start:end]) for text, (start, end) in zip(texts, spans, strict=True)]


def as_query(text: str, cited_numbers: Iterable[str] = ()) -> str:
    """The text without its citations. Blanks are closed up, since the width of a gap tells how much was cited.

    Citations in another language than the extractor's are known only by the cited articles' numbers, which go too.
    """
    query = mask_citations(text)
    if not CYRILLIC.search(query):
        cited = {digits[0] for number in cited_numbers if (digits := _NUMBER.search(number))}
        query = _NUMBER.sub(lambda found: " " if found[0] in cited else found[0], query)
    return " ".join(query.split())
