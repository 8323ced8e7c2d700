"""The citations of any decision files, with no home."""

from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa

from ..extraction.batches import Extracted, extract_batch
from ..extraction.parallel import parallel_map
from ..settings import load_settings
from ..store.tables.citations import CITATIONS
from .inputs import Inputs
from .reading import OnRejected, read_decisions


def extract_in_batches(
    inputs: Inputs, settings: Mapping[str, Any] | None = None, on_rejected: OnRejected = None
) -> Iterator[Extracted]:
    """Citations, quality and unresolved phrases of a few megabytes of text at a time, in the files' order."""
    decisions = read_decisions(inputs, load_settings(overrides=settings), on_rejected)
    return parallel_map(extract_batch, (rows.select(["doc_id", "adjudication_date", "text"]) for rows in decisions))


def extract(inputs: Inputs, settings: Mapping[str, Any] | None = None, on_rejected: OnRejected = None) -> pa.Table:
    """A row for each mention of a code's article in the given files, folders or tables.

    A row that cannot be read is an InputError, unless `on_rejected` is there to be told of it.
    """
    batches = extract_in_batches(inputs, settings, on_rejected)
    return pa.concat_tables([CITATIONS.schema.empty_table(), *(batch.citations for batch in batches)])
