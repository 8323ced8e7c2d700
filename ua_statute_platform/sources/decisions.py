"""Rows of decisions, with or without their texts: users' own files and the register's dump."""

import pyarrow as pa
import pyarrow.compute as pc

from ..extraction.readability import ERROR_PAGE_CHARACTERS, error_phrase
from .chunks import Chunk
from .columns import DATE_NAMES, REGISTER_CODES, TEXT_NAMES
from .dates import DateReader
from .documents import ErrorPageError
from .files import MEGABYTE
from .settings import ReadingSettings
from .values import TypedColumns, flag, justice_kind, word
from .withdrawals import HOW_TO_WITHDRAW, has_ignored_zeros, nothing_withdrawn, withdrawing_rows

DECISION_ROWS = pa.schema(
    {
        "doc_id": pa.string(),
        "adjudication_date": pa.date32(),
        "receipt_date": pa.date32(),
        "cause_num": pa.string(),
        "justice_kind": pa.int8(),
        **dict.fromkeys(REGISTER_CODES, pa.string()),
        "doc_url": pa.string(),
        "date_publ": pa.timestamp("ms"),
        "withdrawn": pa.bool_(),
        "synthetic": pa.bool_(),
        "text": pa.string(),
    }
)
_LONGEST_URL = 2000


def clean_decisions(chunk: Chunk, dates: DateReader, limits: ReadingSettings, dates_needed: bool) -> Chunk:
    """The rows as DECISION_ROWS. A table with no date column holds texts whose metadata comes apart."""
    essential, rest = TypedColumns(chunk, dates), TypedColumns(chunk, dates)
    withdrawn = withdrawing_rows(essential)
    ignored = has_ignored_zeros(chunk, withdrawn)
    rows = {
        "doc_id": essential.ids().cast(pa.string()),
        "date_publ": rest.moments(["date_publ"]),
        "withdrawn": withdrawn,
        "adjudication_date": rest.days(DATE_NAMES),
        "receipt_date": rest.days(["receipt_date"]),
        "cause_num": rest.strings(["cause_num"]),
        "justice_kind": rest.distinct(["justice_kind"], justice_kind, pa.int8()),
        **{name: rest.distinct([name], word, pa.string()) for name in REGISTER_CODES},
        "doc_url": rest.strings(["doc_url"], _LONGEST_URL),
        "synthetic": rest.distinct(["synthetic"], flag, pa.bool_()).fill_null(False),
        "text": _texts(rest, limits),
    }
    if rest.has(DATE_NAMES) and dates_needed:
        rest.require(rows["adjudication_date"], "adjudication_date")
    elif dates_needed:
        empty = "no text and no adjudication_date"
        rest.note(rows["text"].is_null(), f"{empty}; {HOW_TO_WITHDRAW}" if ignored else empty)
    # A withdrawal must take effect whatever else is wrong with its row.
    problems = {index: reason for index, reason in rest.problems.items() if not withdrawn[index].as_py()}
    table = pa.table(rows, schema=DECISION_ROWS)
    return chunk.with_cleaned(table, problems | essential.problems, [nothing_withdrawn(chunk.file)] if ignored else [])


def _texts(columns: TypedColumns, limits: ReadingSettings) -> pa.Array:
    texts = columns.texts(TEXT_NAMES)
    sizes = pc.binary_length(texts)
    too_large = f"the text is larger than {limits.max_text_mb} MB (max_text_mb)"
    columns.note(pc.greater(sizes, limits.max_text_mb * MEGABYTE), too_large)
    short = pc.indices_nonzero(pc.less_equal(sizes, 2 * ERROR_PAGE_CHARACTERS))
    for index, text in zip(short.to_pylist(), texts.take(short).to_pylist(), strict=True):
        if phrase := error_phrase(text):
            columns.problems.setdefault(index, str(ErrorPageError(phrase)))
    blank = pc.or_(pc.equal(sizes, 0), pc.ascii_is_space(texts))
    return pc.if_else(blank, pa.scalar(None, pa.string()), texts) if pc.any(blank).as_py() else texts
