"""Whatever a user hands over, told apart by kind and read as one stream."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ..errors import InputError
from .acts import read_act
from .chunks import Chunk
from .dates import DateReader
from .decisions import DECISION_NAMES, TEXT_NAMES, clean_decisions
from .edges import ARTICLE_NAMES, CODE_NAMES, EDGE_NAMES, clean_edges
from .files import InputFile, files_under, unpack
from .settings import ReadingSettings
from .statutes import STATUTE_NAMES, clean_statutes, is_statute_table
from .tabular import TABLE_SUFFIXES, read_in_memory, read_table
from .text_files import TEXT_SUFFIXES, read_text_files
from .values import DATE_NAMES, ID_NAMES

Inputs = Any
"""A path to a file, folder or zip; an Arrow or pandas table; or an iterable of these."""

_DUMP_DICTIONARIES = {
    f"{name}.csv" for name in ("courts", "justice_kinds", "judgment_forms", "cause_categories", "instances", "regions")
}
_WANTED = DECISION_NAMES | EDGE_NAMES | STATUTE_NAMES
_EXPECTED = "decisions have doc_id, adjudication_date and text; an edge list has decision_id, date, code and article"


@dataclass(frozen=True)
class Decisions:
    chunk: Chunk


@dataclass(frozen=True)
class Edges:
    chunk: Chunk


@dataclass(frozen=True)
class Statutes:
    chunk: Chunk


@dataclass(frozen=True)
class Skipped:
    """A file of no known kind in a folder or a zip, such as a readme."""

    file: str
    message: str


@dataclass(frozen=True)
class UnreadableFile:
    """The rest of this file cannot be read. The stream goes on with the next."""

    file: str
    message: str


@dataclass(frozen=True)
class _InMemory:
    name: str
    table: Any


Rows = Decisions | Edges | Statutes
Item = Rows | Skipped | UnreadableFile
_Cleaners = dict[type[Rows], Callable[[Chunk, DateReader], Chunk]]


def read_inputs(
    inputs: Inputs,
    limits: ReadingSettings,
    advance: Callable[[float], None] = lambda size: None,
    *,
    dates_needed: bool = True,
) -> Generator[Item, None, None]:
    """`advance` is told of the bytes on disk as they are read."""
    cleaners: _Cleaners = {
        Decisions: partial(clean_decisions, limits=limits, dates_needed=dates_needed),
        Edges: clean_edges,
        Statutes: clean_statutes,
    }
    for is_text, group in groupby(_sources(inputs, limits, advance), _is_text_file):
        if is_text:
            yield from map(Decisions, read_text_files(group, limits))
            continue
        for source in group:
            if isinstance(source, UnreadableFile):
                yield source
                continue
            try:
                yield from _read(source, limits, cleaners)
            except InputError as error:
                yield UnreadableFile(source.name, str(error))
            except (pa.ArrowException, OverflowError, UnicodeError) as error:
                yield UnreadableFile(source.name, f"{source.name} cannot be read: {str(error).splitlines()[0][:200]}")


def each_input(inputs: Inputs) -> Iterable[Any]:
    single = isinstance(inputs, str | os.PathLike | pa.Table | pa.RecordBatch) or hasattr(inputs, "columns")
    return [inputs] if single else inputs


def _sources(inputs: Inputs, limits: ReadingSettings, advance: Callable[[float], None]) -> Iterator[Any]:
    for number, given in enumerate(each_input(inputs), 1):
        if not isinstance(given, str | os.PathLike):
            yield _InMemory(f"table {number}", given)
            continue
        try:
            for path in files_under(Path(given)):
                try:
                    yield from unpack(path, path == Path(given), limits, advance)
                except (InputError, OSError) as error:
                    yield UnreadableFile(str(path), str(error))
        except InputError as error:
            yield UnreadableFile(str(given), str(error))


def _is_text_file(source: object) -> bool:
    """The register's ids are numbers. TXT and HTML under other names may be acts, so each is looked at alone."""
    if not isinstance(source, InputFile):
        return False
    name = source.plain_name
    return name.suffix == ".rtf" or (name.suffix in TEXT_SUFFIXES and name.stem.isdigit())


def _read(source: InputFile | _InMemory, limits: ReadingSettings, cleaners: _Cleaners) -> Iterator[Item]:
    if not isinstance(source, InputFile):
        return _read_rows(source, read_in_memory(source.table, source.name, _WANTED), cleaners)
    suffix = source.plain_name.suffix
    if source.plain_name.name in _DUMP_DICTIONARIES and not source.named:
        return iter([])
    if suffix in TEXT_SUFFIXES and not _is_table(source, limits):
        return _read_document(source, limits)
    if suffix in TABLE_SUFFIXES | TEXT_SUFFIXES or source.named:
        return _read_rows(source, read_table(source, _WANTED, limits), cleaners)
    return iter([Skipped(source.name, f"{source.name} is not a table or a text")])


def _is_table(file: InputFile, limits: ReadingSettings) -> bool:
    """Spreadsheets save tab-separated tables as .txt."""
    try:
        return file.plain_name.suffix == ".txt" and bool(_kind(next(read_table(file, _WANTED, limits))))
    except InputError:
        return False


def _read_document(file: InputFile, limits: ReadingSettings) -> Iterator[Item]:
    act = read_act(file.read(limits.max_text_mb, "max_text_mb"), file.name)
    if act is not None:
        yield Statutes(Chunk(file.name, act, np.zeros(act.num_rows, np.int64)))
    elif file.named or any(map(str.isdigit, file.plain_name.stem)):
        yield from map(Decisions, read_text_files([file], limits))
    else:
        yield Skipped(file.name, f"{file.name} is not named by a decision's id")


def _read_rows(source: object, chunks: Iterator[Chunk], cleaners: _Cleaners) -> Iterator[Item]:
    first = next(chunks)
    kind, dates = _kind(first), DateReader(first.file)
    if kind is None:
        passing = isinstance(source, InputFile) and not source.named and not first.rejected
        yield (Skipped if passing else UnreadableFile)(first.file, _why_not(source, first))
        return
    for chunk in chain([first], chunks):
        yield kind(cleaners[kind](chunk, dates))


def _kind(chunk: Chunk) -> type[Rows] | None:
    columns = set(chunk.rows.column_names)
    has_id, has_date, has_text, has_code, has_article = (
        not columns.isdisjoint(names) for names in (ID_NAMES, DATE_NAMES, TEXT_NAMES, CODE_NAMES, ARTICLE_NAMES)
    )
    if is_statute_table(columns):
        return Statutes
    # An edge list may quote the words of each citation.
    if has_text and ("doc_id" in columns or not (has_code and has_article)):
        return Decisions if has_id else None
    if has_code or has_article:
        return Edges if has_id and has_code and has_article else None
    return Decisions if "doc_id" in columns and (has_date or "status" in columns) else None


def _why_not(source: object, first: Chunk) -> str:
    if isinstance(source, InputFile) and not source.size:
        return f"{first.file} is empty"
    if first.rejected and not first.rows.num_rows:
        return str(first.rejected[0])
    found = f"only {', '.join(first.rows.column_names)}" if first.rows.num_columns else "none"
    return f"{first.file} has {found} of the columns that are read\n({_EXPECTED})"
