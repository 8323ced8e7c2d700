"""Decisions and edge lists straight from their files, with no home."""

import logging
from collections.abc import Callable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from .chunks import Chunk, Rejection
from .dictionaries import Dictionary
from .edges import resolve_codes
from .inputs import Decisions, Edges, Inputs, Skipped, Statutes, UnreadableFile, read_inputs
from .settings import ReadingSettings

OnRejected = Callable[[Rejection], None] | None
"""Told of each row that cannot be read. Without one, such a row is an InputError."""

_HELD = {Decisions: "decisions", Edges: "an edge list", Statutes: "statute texts"}


def read_decisions(
    inputs: Inputs, settings: ReadingSettings | None = None, on_rejected: OnRejected = None
) -> Iterator[pa.Table]:
    """Read the decisions that have a text, in the files' order, a few megabytes at a time.

    Args:
        inputs: A file, folder or zip, an Arrow or pandas table, or several of these.
        settings: The limits; an `InputSettings` also names the files' columns.
        on_rejected: Told of each row that cannot be read. Without it, such a row is an InputError.

    Returns:
        Tables with `doc_id`, `adjudication_date`, `text` and the register's other columns.

    >>> next(read_decisions(pa.table({"ID": [7], "Date": ["23.01.24"], "Text": ["Суд"]})))["doc_id"].to_pylist()
    ['7']
    """
    texts = others = 0
    for chunk in _chunks(inputs, Decisions, settings or ReadingSettings(), on_rejected):
        wanted = pc.and_not(chunk.rows["text"].is_valid(), chunk.rows["withdrawn"])
        rows = chunk.rows if pc.all(wanted).as_py() else chunk.rows.filter(wanted)
        texts, others = texts + rows.num_rows, others + chunk.rows.num_rows - rows.num_rows
        if rows.num_rows:
            yield rows.drop_columns("withdrawn")
    if others and not texts:
        raise InputError(f"none of the {others} decisions has a text: name its column with --column text=NAME")


def stream_edges(
    inputs: Inputs, settings: ReadingSettings | None = None, on_rejected: OnRejected = None
) -> Iterator[pa.Table]:
    """`read_edges` a part at a time. Each part has its own dictionaries and its own type of id."""
    return (resolve_codes(chunk.rows) for chunk in _chunks(inputs, Edges, settings or ReadingSettings(), on_rejected))


def read_edges(inputs: Inputs, settings: ReadingSettings | None = None, on_rejected: OnRejected = None) -> pa.Table:
    """Read whole edge lists, repeats included. The arguments are those of `read_decisions`.

    Returns:
        `doc_id` (int64 if every id is an integer), `adjudication_date`, `code`, `article`, `edition`, and what else the
        file has. The three names are dictionaries that all chunks share.

    >>> edges = pa.table({"decision_id": [7], "year": [2024], "code": ["цк"], "article": ["ч. 2 ст. 625"]})
    >>> read_edges(edges).select(["code", "edition", "article"]).to_pylist()
    [{'code': 'ЦК', 'edition': '2003', 'article': '625'}]
    """
    parts = list(stream_edges(inputs, settings, on_rejected))
    parts = [part for part in parts if part.num_rows] or parts
    if len({part["doc_id"].type for part in parts}) > 1:
        parts = [part.set_column(0, "doc_id", part["doc_id"].cast(pa.string())) for part in parts]
    edges = pa.concat_tables(parts, promote_options="default")
    del parts
    # A column at a time, and giving memory back, since each is copied.
    for place, field in enumerate(edges.schema):
        if pa.types.is_dictionary(field.type):
            edges = edges.set_column(place, field, edges[place].unify_dictionaries())
            pa.default_memory_pool().release_unused()
    return edges


def read_statutes(inputs: Inputs, settings: ReadingSettings, on_rejected: OnRejected = None) -> pa.Table:
    return pa.concat_tables(chunk.rows for chunk in _chunks(inputs, Statutes, settings, on_rejected))


def _chunks(
    inputs: Inputs, kind: type[Decisions | Edges | Statutes], limits: ReadingSettings, on_rejected: OnRejected
) -> Iterator[Chunk]:
    passed_over: str | None = f"there is no file with {_HELD[kind]}"
    told: set[str] = set()
    for item in read_inputs(inputs, limits, dates_needed=False):
        if isinstance(item, UnreadableFile):
            raise InputError(item.message)
        if isinstance(item, Dictionary):
            continue
        if isinstance(item, Skipped):
            passed_over = passed_over and item.message
            continue
        if not isinstance(item, kind):
            raise InputError(f"{item.chunk.file} holds {_HELD[type(item)]}, not {_HELD[kind]}")
        for rejection in item.chunk.rejected:
            if not on_rejected:
                raise InputError(str(rejection))
            on_rejected(rejection)
        for notice in set(item.chunk.notices) - told:
            logging.getLogger(__name__).warning(notice)
        told.update(item.chunk.notices)
        passed_over = None
        yield item.chunk
    if passed_over:
        raise InputError(passed_over)
