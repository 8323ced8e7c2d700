"""Reading statutes of any size and order into one file per state, so that one state at a time is in memory."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..errors import InputError
from ..progress import progress
from ..sources.chunks import Chunk
from ..sources.columns import ColumnChoice
from ..sources.dates import DateReader
from ..sources.settings import ReadingSettings
from ..sources.tabular import read_in_memory, read_table
from ..sources.values import TypedColumns, whole_number
from .locating import members
from .states import state_name
from .tables import HOUSING_STATUTES

_ID_NAMES = ("idx", "statute_idx")
_WANTED = ColumnChoice({*_ID_NAMES, "state", "citation", "path", "text"})


def read_statutes(source: Path | Any, limits: ReadingSettings) -> Iterator[pa.Table]:
    """Rows of `housing_statutes`, a chunk at a time, from a file, an Arrow table or a pandas frame."""
    if not isinstance(source, Path):
        return map(_passages, read_in_memory(source, "the table of statutes", _WANTED))
    return (
        _passages(chunk) for file in members(source, "statutes", limits) for chunk in read_table(file, _WANTED, limits)
    )


def split_by_state(
    chunks: Iterable[pa.Table], file_of: Callable[[str], Path], states: Collection[str], compression: str
) -> dict[str, int]:
    """Write each wanted state's passages to its file. Returns how many passages each state has, wanted or not."""
    sizes: Counter[str] = Counter()
    writers: dict[str, pq.ParquetWriter] = {}
    with ExitStack() as files, progress("Reading statutes") as advance:
        for chunk in _read_ahead(iter(chunks)):
            present = pc.unique(chunk["state"]).to_pylist()
            for state in present:
                rows = chunk.filter(pc.field("state") == state) if present[1:] else chunk
                sizes[state] += len(rows)
                if state not in states:
                    continue
                if state not in writers:
                    options = {"compression": compression, "use_dictionary": ["state"], "write_statistics": ["state"]}
                    writers[state] = files.enter_context(pq.ParquetWriter(file_of(state), rows.schema, **options))
                writers[state].write(rows)
            advance(len(chunk))
    return dict(sorted(sizes.items()))


def load_state(file: Path) -> pa.Table:
    """One state's passages by id, so that nothing depends on the order of the file's rows."""
    passages = pq.ParquetFile(file).read()
    if (np.diff(passages["statute_idx"].to_numpy()) < 0).any():
        passages = passages.sort_by("statute_idx")
    ids = passages["statute_idx"].to_numpy()
    if len(twice := ids[1:][np.diff(ids) == 0]):
        raise InputError(f"two statutes of {passages['state'][0]} have idx {twice[0]}")
    if not pc.max(pc.binary_length(passages["text"])).as_py():
        raise InputError(f"no statute of {passages['state'][0]} has a text")
    return passages


def _passages(chunk: Chunk) -> pa.Table:
    columns = TypedColumns(chunk, DateReader(chunk.file))
    if absent := [names[0] for names in (_ID_NAMES, ["state"], ["text"]) if not columns.has(names)]:
        raise InputError(f"{chunk.file} does not hold statutes: it has no column {', '.join(absent)}")
    if chunk.rejected:
        raise InputError(str(chunk.rejected[0]))
    ids = columns.distinct(_ID_NAMES, lambda written: whole_number(written, 2**53), pa.int64())
    states = columns.distinct(["state"], state_name, pa.string())
    columns.require(ids, "idx")
    columns.require(states, "state")
    if columns.problems:
        first = min(columns.problems)
        raise InputError(f"{chunk.file}, line {chunk.lines[first]}: {columns.problems[first]}")
    texts = [columns.texts([name]).fill_null("") for name in ("citation", "path", "text")]
    return pa.table([ids, states, *texts], schema=HOUSING_STATUTES.schema)


def _read_ahead(chunks: Iterator[pa.Table]) -> Iterator[pa.Table]:
    """Unzip and parse the next chunk while this one is written."""
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, chunks, None)
        while (chunk := coming.result()) is not None:
            coming = reader.submit(next, chunks, None)
            yield chunk
