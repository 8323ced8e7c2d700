"""Which rows withdraw a decision.

A withdrawal erases a text for good, and users have columns of their own named `status`. So a 0 there withdraws only
where it can mean nothing else: in the register's own columns, or in a row that says nothing more.
"""

from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from .chunks import Chunk
from .columns import ID_NAMES, REGISTER_CODES, TEXT_NAMES, UNREAD_DUMP_NAMES, column_name
from .dates import DateReader
from .values import TypedColumns, flag

HOW_TO_WITHDRAW = "to withdraw decisions, ingest a table of only doc_id and status, with status 0"
_WITHDRAWAL_NAMES = {*ID_NAMES, "status", "date_publ", "synthetic"}
_DUMP_NAMES = {"doc_id", "cause_num", "adjudication_date", "receipt_date", "doc_url", "status", "date_publ"}
_FURTHER_NAMES = {"justice_kind", "synthetic", *REGISTER_CODES}


def withdrawing_rows(columns: TypedColumns) -> pa.Array:
    """Whether each row is a withdrawal. Where `status` is the register's, a value that is no flag is a problem."""
    chunk = columns.chunk
    names = set(chunk.rows.column_names)
    if "status" not in names:
        return pa.repeat(False, chunk.rows.num_rows)
    if _is_register_listing(chunk):
        return _zeros(columns)
    own = TypedColumns(chunk, DateReader(chunk.file))
    zeros, says_more = _zeros(own), _any_value(chunk, names - _WITHDRAWAL_NAMES)
    if own.problems or unread_names(chunk) or pc.any(pc.and_(zeros, says_more)).as_py():
        return pa.repeat(False, len(zeros))
    # Beside decisions that have a status, a bare 0 may mean "not downloaded". Only the register has `date_publ`.
    if pc.any(pc.and_(says_more, _any_value(chunk, {"status"}))).as_py():
        return pc.and_(zeros, _any_value(chunk, names & {"date_publ"}))
    return zeros


def has_ignored_zeros(chunk: Chunk, withdrawn: pa.Array | None = None) -> bool:
    """Whether some row has status 0 and yet withdraws nothing."""
    if "status" not in chunk.rows.column_names:
        return False
    zeros = _zeros(TypedColumns(chunk, DateReader(chunk.file)))
    return bool(pc.any(zeros if withdrawn is None else pc.and_not(zeros, withdrawn)).as_py())


def nothing_withdrawn(file: str) -> str:
    return f"{file}: status 0 withdraws nothing here, since the column may be your own; {HOW_TO_WITHDRAW}"


def _is_register_listing(chunk: Chunk) -> bool:
    """The dump, even with columns added, or some of its columns with `date_publ` among them."""
    names = set(chunk.rows.column_names)
    if not names.isdisjoint(TEXT_NAMES) or "date_publ" not in names:
        return False
    only_the_dumps = names <= _DUMP_NAMES | _FURTHER_NAMES and unread_names(chunk) <= UNREAD_DUMP_NAMES
    return only_the_dumps or names >= _DUMP_NAMES


def unread_names(chunk: Chunk) -> set[str]:
    """The columns that are not read, less those known to be empty."""
    return {column_name(name) for name, cells in chunk.unread.items() if cells is None or cells.null_count < len(cells)}


def _zeros(columns: TypedColumns) -> pa.Array:
    return pc.invert(columns.distinct(["status"], flag, pa.bool_()).fill_null(True))


def _any_value(chunk: Chunk, names: set[str]) -> pa.Array:
    present = (chunk.rows[name].is_valid().combine_chunks() for name in names)
    return reduce(pc.or_, present, pa.repeat(False, chunk.rows.num_rows))
