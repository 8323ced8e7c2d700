"""What extraction finds in the decisions of a year."""

import pyarrow as pa

from ..store.schema import BY_YEAR, Table, column

DOC_ID = column("doc_id", pa.string(), "The decision's id; an integer id is stored as its digits")
CODE = column("code", pa.string(), "The code's abbreviation, as in ЦПК", not_empty=True)
EDITION = column("edition", pa.string(), "The year in which the numbering was adopted; empty for a code not known here")
ARTICLE = column("article", pa.string(), "The article's number, as in 625 or 173-2", not_empty=True)

CITATIONS = Table(
    "citations",
    "A row for each mention of an article of a code or of the Constitution.",
    [
        DOC_ID,
        CODE,
        EDITION,
        ARTICLE,
        column("start", pa.int32(), "Where the mention starts, in characters; null for an edge", nullable=True, low=0),
        column("end", pa.int32(), "Where it ends, exclusive", nullable=True, above="start"),
        column("implied", pa.bool_(), "The act is known only from context, as in «цього Кодексу»"),
        column("part", pa.string(), "Its parts and points, as in «ч. 1 п. 4»; null if none is named", nullable=True),
    ],
    BY_YEAR,
    large=True,
)

LAW_CITATIONS = Table(
    "law_citations",
    "A row for each mention of an article of a law, or of the European Convention on Human Rights.",
    [
        DOC_ID,
        column("code", pa.string(), "The law's title, else its number as «№ 1058-IV»; or «ЄКПЛ»", not_empty=True),
        column("edition", pa.string(), "The year in which the law was adopted; empty for a law not known here"),
        *CITATIONS.columns[3:],
    ],
    BY_YEAR,
    written_by="citations",
    large=True,
)

CASE_CITATIONS = Table(
    "case_citations",
    "A row for each mention of a case of the Supreme Court that is cited as authority.",
    [
        DOC_ID,
        column("case", pa.string(), "Its number, as in 444/9519/12 or 6-75цс13", not_empty=True),
        column("start", pa.int32(), "Where the number starts, in characters", low=0),
        column("end", pa.int32(), "Where it ends, exclusive", above="start"),
    ],
    BY_YEAR,
    written_by="citations",
    large=True,
)

EXTRACTION_QUALITY = Table(
    "extraction_quality",
    "How each decision's text was read. Mentions are counted in articles, so «ст. 5-7» is three.",
    [
        DOC_ID,
        column("readability", pa.string(), "`readable`, `empty`, `garbled` or `error_page`"),
        column(
            "resolved",
            pa.int32(),
            "Mentions resolved to a code or the Constitution: its rows in `citations`",
            not_below="implied",
        ),
        column("implied", pa.int32(), "Those of them whose code is known only from context"),
        column("unknown_number", pa.int32(), "Those of them whose number is not in our table of that edition", low=0),
        column("other_act", pa.int32(), "Mentions of a law, a convention, a contract or a foreign code"),
        column("unresolved", pa.int32(), "Mentions whose act was not recognised"),
    ],
    BY_YEAR,
    written_by="citations",
    large=True,
)

UNRESOLVED_PHRASES = Table(
    "unresolved_phrases",
    "What followed the article numbers whose act was not recognised, most frequent first.",
    [
        column("doc_id", pa.string(), "A decision in which the phrase occurs"),
        column("phrase", pa.string(), "«ст. N» and the next three words, with N for every number"),
        column("mentions", pa.int64(), "How many articles were left unresolved before these words", low=1),
    ],
    BY_YEAR,
    written_by="citations",
    large=True,
)
