"""Writing runs and relevance judgements as TREC files, for trec_eval and its kin."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

import pyarrow as pa
import pyarrow.csv as arrow_csv

from ..store.files import replacing

QRELS, CASES = "qrels.txt", "cases.txt"

Field: TypeAlias = pa.Array | pa.ChunkedArray | str


def run_name(ranker: str) -> str:
    """The ranker's name as a run's tag and file name, which hold no blank, quote or slash."""
    return re.sub(r"""[\s/\\"\x00-\x1f]""", "_", ranker).lstrip(".") or "run"


def write_lines(file: BinaryIO, *fields: Field, separator: str = " ") -> None:
    """A line a row. The first field is an array, and a text stands in every line."""
    columns = [pa.repeat(field, len(fields[0])) if isinstance(field, str) else field for field in fields]
    options = arrow_csv.WriteOptions(include_header=False, delimiter=separator, quoting_style="none")
    # Without a header, Arrow's writer emits stray bytes for an empty first chunk.
    rows = pa.table(columns, names=list(map(str, range(len(columns))))).combine_chunks()
    if len(rows):
        arrow_csv.write_csv(rows, file, options)


class TrecFolder:
    """Files that appear under their names only when all are whole."""

    def __init__(self, folder: Path, stack: ExitStack) -> None:
        self._folder, self._stack = folder, stack
        self._files: dict[str, BinaryIO] = {}

    def add(self, name: str, *fields: Field) -> None:
        if name not in self._files:
            aside = self._stack.enter_context(replacing(self._folder / name))
            self._files[name] = self._stack.enter_context(aside.open("wb"))
        write_lines(self._files[name], *fields)


@contextmanager
def trec_folder(folder: Path) -> Iterator[TrecFolder]:
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        yield TrecFolder(folder, stack)
