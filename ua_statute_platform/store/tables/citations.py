"""What extraction finds in the decisions of a year."""

import pyarrow as pa

from ..schema import BY_YEAR, Table, column
from .decisions import DOC_ID

CODE = column("code", pa.string(), "The code's abbreviation, as in ЦПК")
EDITION = column("edition", pa.string(), "The year in which the numbering was adopted; empty for a code not known here")
ARTICLE = column("article", pa.string(), "The article's number, as in 625 or 173-2")

CITATIONS = Table(
    "citations",
    "A row for each mention of an article of a code or of the Constitution.",
    [
        DOC_ID,
        CODE,
        EDITION,
        ARTICLE,
        column("start", pa.int32(), "Where the mention starts, in characters; null for an edge", nullable=True),
        column("end", pa.int32(), "Where it ends, exclusive", nullable=True),
        column("implied", pa.bool_(), "The code is known only from context, as in «цього Кодексу»"),
    ],
    BY_YEAR,
)
