"""The ingested decisions and statute texts, and what a refresh keeps so as not to read old texts again."""

import pyarrow as pa

from ..extraction.tables import ARTICLE, CODE, DOC_ID, EDITION, UNRESOLVED_PHRASES
from ..store.schema import BY_YEAR, Table, column

_CODES_AND_NAMES = {
    "court_code": "The court's code, as it was given",
    "court": "Its name, in the dictionary of the dump that lists the decision",
    "judgment_code": "The code of the decision's form",
    "form": "Its name, such as Рішення or Ухвала. Here and below, a code stands for a name that is not known",
    "category_code": "The code of the case's category. Codes are not stable over the years",
    "category": "Its name",
    "instance_code": "The court's instance: 1 cassation, 2 appeal, 3 first",
    "instance": "Its name",
    "region_code": "The code of the court's region",
    "region": "Its name",
}

RAW_DECISIONS = Table(
    "raw_decisions",
    "The current version of each decision adjudicated in the year; of a sampled year, those in the sample.",
    [
        DOC_ID,
        column("adjudication_date", pa.date32(), "The day of the decision; 1 January where only the year is known"),
        column("receipt_date", pa.date32(), "The day on which the register received it", nullable=True),
        column("cause_num", pa.string(), "The number of its case", nullable=True),
        column(
            "justice_kind",
            pa.int8(),
            "1 civil, 2 criminal, 3 commercial, 4 administrative, 5 administrative offence",
            nullable=True,
        ),
        column("content", pa.string(), "`text` or `edges`; null for a decision that is only listed", nullable=True),
        *(column(name, pa.string(), description, nullable=True) for name, description in _CODES_AND_NAMES.items()),
    ],
    BY_YEAR,
    unique=["doc_id"],
    large=True,
)

STATUTE_ARTICLES = Table(
    "statute_articles",
    "A row for each wording of an article, with the days on which it counts as in force.",
    [
        CODE,
        EDITION,
        ARTICLE,
        column("valid_from", pa.date32(), "The first day; null for a text that came without a date", nullable=True),
        column("valid_to", pa.date32(), "The last day, inclusive", nullable=True, not_below="valid_from"),
        column("title", pa.string(), "The article's title; empty where the act gives none"),
        column("text", pa.string(), "Its text, without amendment notes"),
    ],
)

EXTRACTED_VERSIONS = Table(
    "extracted_versions",
    "The version of each decision from which its citations were taken.",
    [
        DOC_ID,
        column("digest", pa.uint64(), "A hash of its id and its text or edges"),
        column("adjudication_date", pa.date32(), "The day that picked the codes' editions"),
    ],
    BY_YEAR,
    written_by="citations",
    large=True,
)

UNRESOLVED_BY_DECISION = Table(
    "unresolved_by_decision",
    "The phrases of `unresolved_phrases`, with a row for each decision in which one occurs.",
    UNRESOLVED_PHRASES.columns,
    BY_YEAR,
    written_by="citations",
    large=True,
)
