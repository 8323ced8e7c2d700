"""Whatever a user hands over, told apart by kind and read as one stream."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ..errors import InputError
from .acts import read_act
from .chunks import Chunk
from .columns import KNOWN_NAMES, ColumnChoice
from .dates import DateReader
from .decisions import clean_decisions
from .dictionaries import Dictionary, is_dictionary, read_dictionary
from .documents import document_text
from .edges import clean_edges
from .files import InputFile, files_under, unpack
from .releases import enclosing_release
from .settings import InputSettings, ReadingSettings
from .statutes import clean_statutes
from .table_kinds import TableKind, dropped_texts, missing_columns, table_kind
from .tabular import TABLE_SUFFIXES, is_text_table, read_in_memory, read_table
from .text_files import TEXT_SUFFIXES, read_text_files

Inputs = Any
"""A path to a file, folder or zip; an Arrow or pandas table; or an iterable of these."""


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
Item = Rows | Dictionary | Skipped | UnreadableFile
_Cleaners = dict[TableKind, Callable[[Chunk, DateReader], Rows]]


def read_inputs(
    inputs: Inputs,
    limits: ReadingSettings,
    advance: Callable[[float], None] = lambda size: None,
    *,
    dates_needed: bool = True,
    ids_needed: bool = False,
) -> Generator[Item, None, None]:
    """Each file's rows a chunk at a time, or why it was not read.

    `advance` is told of the bytes on disk as they are read. With `ids_needed`, a document with no number in its name is
    passed over even if it was given by name, as it is in a folder.
    """
    renamed = dict(limits.renamed_columns) if isinstance(limits, InputSettings) else {}
    choice = ColumnChoice(KNOWN_NAMES, renamed, expects_texts=renamed.pop("", None) is None)
    cleaners: _Cleaners = {
        "decisions": lambda chunk, dates: Decisions(clean_decisions(chunk, dates, limits, dates_needed)),
        "edges": lambda chunk, dates: Edges(clean_edges(chunk, dates)),
        "statutes": lambda chunk, dates: Statutes(clean_statutes(chunk, dates)),
    }
    for is_text, group in groupby(_sources(inputs, limits, advance), lambda source: _is_text_file(source, choice)):
        if is_text:
            yield from map(Decisions, read_text_files(group, limits))
            continue
        for source in group:
            if isinstance(source, UnreadableFile):
                yield source
                continue
            try:
                yield from _read(source, choice, limits, cleaners, ids_needed)
            except InputError as error:
                yield UnreadableFile(source.name, str(error))
            except (pa.ArrowException, OverflowError, UnicodeError) as error:
                yield UnreadableFile(source.name, f"{source.name} cannot be read: {str(error).splitlines()[0][:200]}")


def each_input(inputs: Inputs) -> Iterable[Any]:
    """The paths and tables that were given, whether one or several."""
    single = isinstance(inputs, str | os.PathLike | pa.Table | pa.RecordBatch) or hasattr(inputs, "columns")
    return [inputs] if single else inputs


def _sources(inputs: Inputs, limits: ReadingSettings, advance: Callable[[float], None]) -> Iterator[Any]:
    for number, given in enumerate(each_input(inputs), 1):
        if not isinstance(given, str | os.PathLike):
            yield _InMemory(f"table {number}", given)
            continue
        try:
            checked = None
            for path in files_under(Path(given)):
                # Once a folder, since one may hold a million documents.
                if path.parent != checked or path.suffix.lower() == ".zip":
                    checked = path.parent
                    if release := enclosing_release(path):
                        raise InputError(
                            f"{release} is a benchmark release, which holds filtered snapshots and no decisions: "
                            "`ua-statute evaluate` takes it, given alone"
                        )
                try:
                    yield from unpack(path, path == Path(given), limits, advance)
                except (InputError, OSError) as error:
                    yield UnreadableFile(str(path), str(error))
        except InputError as error:
            yield UnreadableFile(str(given), str(error))


def _is_text_file(source: object, choice: ColumnChoice) -> bool:
    """The register's ids are numbers. Documents under other names may be acts, so each is looked at alone."""
    if not isinstance(source, InputFile):
        return False
    name = source.plain_name
    numbered = name.suffix in TEXT_SUFFIXES and name.stem.isdigit()
    return name.suffix == ".rtf" or (numbered and not is_text_table(source, choice))


def _read(
    source: InputFile | _InMemory, choice: ColumnChoice, limits: ReadingSettings, cleaners: _Cleaners, ids_needed: bool
) -> Iterator[Item]:
    if not isinstance(source, InputFile):
        return _read_rows(source, read_in_memory(source.table, source.name, choice), cleaners)
    suffix = source.plain_name.suffix
    if is_dictionary(source) and ((entries := list(read_dictionary(source, limits))) or not source.named):
        return iter(entries)
    if suffix in TEXT_SUFFIXES and not is_text_table(source, choice):
        return _read_document(source, limits, any_name=source.named and not ids_needed)
    if suffix in TABLE_SUFFIXES | TEXT_SUFFIXES or source.named:
        return _read_rows(source, read_table(source, choice, limits), cleaners)
    return iter([Skipped(source.name, f"{source.name} is not a table or a text")])


def _read_document(file: InputFile, limits: ReadingSettings, any_name: bool) -> Iterator[Item]:
    data = file.read(limits.max_text_mb, "max_text_mb")
    try:
        text = document_text(data, limits)
    except InputError:
        text = ""  # It is no act. If it should be a decision, reading it as one gives the cause.
    if (act := read_act(text, file.name)) is not None:
        yield Statutes(Chunk(file.name, act, np.zeros(act.num_rows, np.int64)))
    elif any_name or any(map(str.isdigit, file.plain_name.stem)):
        yield from map(Decisions, read_text_files([file], limits))
    else:
        yield Skipped(file.name, f"{file.name} is not named by a decision's id")


def _read_rows(source: object, chunks: Iterator[Chunk], cleaners: _Cleaners) -> Iterator[Item]:
    first = next(chunks)
    kind, dates = table_kind(first), DateReader(first.file)
    if kind is None:
        passing = isinstance(source, InputFile) and not source.named and not first.rejected
        yield (Skipped if passing else UnreadableFile)(first.file, _why_of_no_kind(source, first))
        return
    for chunk in chain([first], chunks):
        if kind == "decisions" and (refusal := dropped_texts(chunk)):
            raise InputError(refusal)
        yield cleaners[kind](chunk, dates)


def _why_of_no_kind(source: object, first: Chunk) -> str:
    if isinstance(source, InputFile) and not source.size:
        return f"{first.file} is empty"
    return str(first.rejected[0]) if first.rejected and not first.rows.num_rows else missing_columns(first)
