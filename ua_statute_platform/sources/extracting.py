"""The citations of any decision files, with no home."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..extraction.batches import BESIDE_CODES, extract_batch
from ..extraction.parallel import parallel_map
from ..extraction.tables import CITATIONS
from ..store.configuration import Settings
from .inputs import Inputs
from .reading import OnRejected, read_decisions
from .settings import InputSettings

_PIECE_BYTES = 4 << 20


def extract_in_batches(
    inputs: Inputs,
    settings: Mapping[str, Any] | None = None,
    on_rejected: OnRejected = None,
    include: Iterable[str] | str = (),
) -> Iterator[tuple[pa.Table, pa.Table]]:
    """The rows of `extract` and of `extraction_quality`, for a few megabytes of text at a time, in the files' order."""
    kinds = {
        kind
        for each in ([include] if isinstance(include, str) else include)
        for kind in re.findall(r"\w+", each.lower())
    }
    if unknown := kinds - {*BESIDE_CODES, "codes", "parts"}:
        raise InputError(f"{min(unknown)!r} cannot be included: name {' or '.join(BESIDE_CODES)}, or both")
    decisions = read_decisions(inputs, Settings(settings).of(InputSettings), on_rejected)
    return parallel_map(partial(_extract, kinds), _pieces(decisions))


def _extract(include: Collection[str], decisions: pa.Table) -> tuple[pa.Table, pa.Table]:
    found = extract_batch(decisions, include)
    by_kind = {"code": found.citations, "law": found.laws} | ({"case": found.cases} if "cases" in include else {})
    rows = pa.concat_tables(
        (table.append_column("kind", pa.repeat(kind, len(table))) for kind, table in by_kind.items()),
        promote_options="default",
    )
    if len(rows) > len(found.citations):
        places = pc.index_in(rows["doc_id"], found.quality["doc_id"])
        rows = rows.take(np.lexsort([rows["start"].to_numpy(), places.to_numpy()]))
    return rows, found.quality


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


def extract(
    inputs: Inputs,
    settings: Mapping[str, Any] | None = None,
    on_rejected: OnRejected = None,
    *,
    include: Iterable[str] | str = (),
) -> pa.Table:
    """Extract the citations of any decisions, with no home.

    Args:
        inputs: A file, folder or zip, an Arrow or pandas table, or several of these.
        settings: Settings by name, such as `{"columns": {"text": "content"}}`.
        on_rejected: Told of each row that cannot be read. Without it, such a row is an InputError.
        include: `laws`, `cases` or both, beside the codes.

    Returns:
        A row for each mention, in the texts' order, with the columns of `citations` and its `kind`: `code`, `law` or
        `case`. With cases there is also the column `case`.

    >>> extract(pa.table({"doc_id": [7], "text": ["ч. 2 ст. 625 ЦК України"]}))["article"].to_pylist()
    ['625']
    """
    batches = [rows for rows, _ in extract_in_batches(inputs, settings, on_rejected, include)]
    return pa.concat_tables(batches or [CITATIONS.schema.append(pa.field("kind", pa.string())).empty_table()])
