"""Decisions that come one to a file, as RTF, HTML, DOCX, PDF or plain text, named by their id."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

import numpy as np
import pyarrow as pa

from ..errors import InputError
from ..extraction.parallel import parallel_map
from .chunks import Chunk, Rejection
from .decisions import DECISION_ROWS
from .documents import decision_text
from .files import MEGABYTE, InputFile
from .settings import ReadingSettings

TEXT_SUFFIXES = {".rtf", ".html", ".htm", ".txt", ".docx", ".pdf"}
_BYTES_PER_TASK = 4 * MEGABYTE


@dataclass(frozen=True)
class _Document:
    name: str
    data: bytes
    fault: str | None = None


def read_text_files(files: Iterable[InputFile], limits: ReadingSettings) -> Iterator[Chunk]:
    """The texts as DECISION_ROWS with no metadata, converted on all cores."""
    return parallel_map(partial(_convert, limits=limits), _tasks(files, limits))


def _tasks(files: Iterable[InputFile], limits: ReadingSettings) -> Iterator[list[_Document]]:
    task, filled = [], 0
    for file in files:
        try:
            task.append(_Document(file.name, file.read(limits.max_text_mb, "max_text_mb")))
        except InputError as error:
            task.append(_Document(file.name, b"", str(error).removeprefix(f"{file.name} ")))
        filled += len(task[-1].data)
        if filled >= _BYTES_PER_TASK:
            yield task
            task, filled = [], 0
    if task:
        yield task


def _convert(documents: list[_Document], limits: ReadingSettings) -> Chunk:
    rows, rejected = [], []
    for document in documents:
        name = PurePosixPath(document.name.replace("\\", "/"))
        doc_id = (name.with_suffix("") if name.suffix.lower() == ".gz" else name).stem
        try:
            if document.fault:
                raise InputError(document.fault)
            doc_id.encode()
            text = decision_text(document.data, limits)
            rows.append({"doc_id": doc_id, "text": text, "withdrawn": False, "synthetic": False})
        except InputError as error:
            rejected.append(Rejection(document.name, None, str(error), doc_id=doc_id.encode(errors="replace").decode()))
        except UnicodeEncodeError:
            rejected.append(Rejection(document.name, None, "its name is not UTF-8"))
    return Chunk("text files", pa.Table.from_pylist(rows, DECISION_ROWS), np.zeros(len(rows), np.int64), rejected)
