"""The citations of any decision files, with no home."""

from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa

from ..extraction.batches import Extracted, extract_batch
from ..extraction.parallel import parallel_map
from ..extraction.tables import CITATIONS
from ..store.configuration import Settings
from .inputs import Inputs
from .reading import OnRejected, read_decisions
from .settings import InputSettings

_PIECE_BYTES = 4 << 20


def extract_in_batches(
    inputs: Inputs, settings: Mapping[str, Any] | None = None, on_rejected: OnRejected = None
) -> Iterator[Extracted]:
    """Citations, quality and unresolved phrases of a few megabytes of text at a time, in the files' order."""
    decisions = read_decisions(inputs, Settings(settings).of(InputSettings), on_rejected)
    return parallel_map(extract_batch, _pieces(decisions))


def _pieces(chunks: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """Small pieces cross to a worker at a third of the cost. The first chunk stays whole: alone, it needs no worker."""
    for place, chunk in enumerate(chunks):
        rows = chunk.select(["doc_id", "adjudication_date", "text"])
        parts = min(rows.num_rows, rows.nbytes // _PIECE_BYTES + 1) if place else 1
        if parts == 1:
            yield rows
            continue
        # A slice would be sent with all the text behind it; concatenating copies its own rows out.
        for batch in rows.to_batches(-(-rows.num_rows // parts)):
            yield pa.table(pa.concat_batches([batch]))


def extract(inputs: Inputs, settings: Mapping[str, Any] | None = None, on_rejected: OnRejected = None) -> pa.Table:
    """Extract the citations of any decisions, with no home.

    Args:
        inputs: A file, folder or zip, an Arrow or pandas table, or several of these.
        settings: Settings by name, such as `{"columns": {"text": "content"}}`.
        on_rejected: Told of each row that cannot be read. Without it, such a row is an InputError.

    Returns:
        The columns of `citations`, a row for each mention of a code's article.

    >>> extract(pa.table({"doc_id": [7], "text": ["ч. 2 ст. 625 ЦК України"]}))["article"].to_pylist()
    ['625']
    """
    batches = extract_in_batches(inputs, settings, on_rejected)
    return pa.concat_tables([CITATIONS.schema.empty_table(), *(batch.citations for batch in batches)])
