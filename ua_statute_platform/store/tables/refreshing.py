"""What extraction keeps so that a refresh need not read old texts again."""

import pyarrow as pa

from ..schema import BY_YEAR, Table, column
from .citations import UNRESOLVED_PHRASES
from .decisions import DOC_ID

EXTRACTED_VERSIONS = Table(
    "extracted_versions",
    "The version of each decision from which its citations were taken.",
    [
        DOC_ID,
        column("digest", pa.uint64(), "A hash of its id and its text or edges"),
        column("adjudication_date", pa.date32(), "The day that picked the codes' editions"),
    ],
    BY_YEAR,
)

UNRESOLVED_BY_DECISION = Table(
    "unresolved_by_decision",
    "The phrases of `unresolved_phrases`, with a row for each decision in which one occurs.",
    UNRESOLVED_PHRASES.columns,
    BY_YEAR,
)
