"""Rows of decisions, with or without their texts: users' own files and the register's dump."""

import pyarrow as pa
import pyarrow.compute as pc

from ..extraction.readability import ERROR_PAGE_CHARACTERS, error_phrase
from .chunks import Chunk
from .dates import DateReader
from .documents import ErrorPageError
from .files import MEGABYTE
from .settings import ReadingSettings
from .values import DATE_NAMES, ID_NAMES, Columns, flag, justice_kind

TEXT_NAMES = ("text", "full_text")
DECISION_ROWS = pa.schema(
    {
        "doc_id": pa.string(),
        "adjudication_date": pa.date32(),
        "receipt_date": pa.date32(),
        "cause_num": pa.string(),
        "justice_kind": pa.int8(),
        "doc_url": pa.string(),
        "date_publ": pa.timestamp("ms"),
        "withdrawn": pa.bool_(),
        "synthetic": pa.bool_(),
        "text": pa.string(),
    }
)
DECISION_NAMES = {*ID_NAMES, *DATE_NAMES, *TEXT_NAMES, *DECISION_ROWS.names, "status"} - {"withdrawn"}
_LONGEST_URL = 2000


def clean_decisions(chunk: Chunk, dates: DateReader, limits: ReadingSettings, dates_needed: bool) -> Chunk:
    """The rows as DECISION_ROWS. A table with no date column holds texts whose metadata comes apart."""
    essential, rest = Columns(chunk, dates), Columns(chunk, dates)
    withdrawn = pc.invert(essential.distinct(["status"], flag, pa.bool_()).fill_null(True))
    rows = {
        "doc_id": essential.ids().cast(pa.string()),
        "date_publ": rest.moments(["date_publ"]),
        "withdrawn": withdrawn,
        "adjudication_date": rest.days(DATE_NAMES),
        "receipt_date": rest.days(["receipt_date"]),
        "cause_num": rest.strings(["cause_num"]),
        "justice_kind": rest.distinct(["justice_kind"], justice_kind, pa.int8()),
        "doc_url": rest.strings(["doc_url"], _LONGEST_URL),
        "synthetic": rest.distinct(["synthetic"], flag, pa.bool_()).fill_null(False),
        "text": _texts(rest, limits),
    }
    if rest.has(DATE_NAMES) and dates_needed:
        rest.require(rows["adjudication_date"], "adjudication_date")
    elif dates_needed:
        rest.require(rows["text"], "text and no adjudication_date")
    # A withdrawal must take effect whatever else is wrong with its row.
    problems = {index: reason for index, reason in rest.problems.items() if not withdrawn[index].as_py()}
    table = pa.table(rows, schema=DECISION_ROWS)
    return chunk.refined(table, problems | essential.problems)


def _texts(columns: Columns, limits: ReadingSettings) -> pa.Array:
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
