"""A year's citation graph, its snapshot and the snapshot's co-citation counts."""

import pyarrow as pa

from ..extraction.tables import ARTICLE, CODE, DOC_ID, EDITION
from ..store.schema import BY_YEAR, Table, column

IDENTITY = column(
    "identity", pa.string(), "`edition`: code, edition and number name an article; `number`: code and number alone"
)

NAMED_FACETS = ("form", "instance", "region", "category")

_ARTICLE_COLUMNS = [
    column("article_id", pa.int32(), "Its place in the order of names, from 0"),
    CODE,
    EDITION,
    ARTICLE,
    column("degree", pa.int64(), "How many of these decisions cite it"),
]
_DECISION_COLUMNS = [
    DOC_ID,
    column("adjudication_date", pa.date32(), "The day of the decision"),
    column("case_hash", pa.uint64(), "A stable hash of the case number, else of the id"),
    column("fold", pa.int8(), "The fold, 0 to 4, in which `strict` scores it"),
    column("justice_kind", pa.int8(), "As in `raw_decisions`; 0 where it is not known"),
    column("article_ids", pa.list_(pa.int32()), "The articles that it cites"),
    column("court", pa.string(), "Its `court_code`, without leading zeros", nullable=True),
    *(column(name, pa.string(), "As in `raw_decisions`", nullable=True) for name in NAMED_FACETS),
]

CITED_ARTICLES = Table(
    "cited_articles", "Every article cited in the year.", _ARTICLE_COLUMNS, BY_YEAR, written_by="snapshot", large=True
)
CITING_DECISIONS = Table(
    "citing_decisions",
    "Every decision that the `only_…` settings choose and that cites an article, before the snapshot's filters.",
    _DECISION_COLUMNS,
    BY_YEAR,
    written_by="snapshot",
    large=True,
)
VOCABULARY = Table(
    "vocabulary",
    "The articles of the snapshot.",
    [IDENTITY, *_ARTICLE_COLUMNS],
    BY_YEAR,
    written_by="snapshot",
    large=True,
)
SNAPSHOT = Table(
    "snapshot",
    "The decisions that cite enough of the `vocabulary`.",
    [IDENTITY, *_DECISION_COLUMNS],
    BY_YEAR,
    unique=["identity", "doc_id"],
    large=True,
)

COCITATION_MATRIX = Table(
    "cocitation_matrix",
    "The snapshot's co-citation counts: each pair of different articles in both orders, zeros left out.",
    [
        IDENTITY,
        column("article_id", pa.int32(), "An article of the `vocabulary`"),
        column("other_id", pa.int32(), "Another"),
        column("decisions", pa.int32(), "How many decisions cite both", low=1),
    ],
    BY_YEAR,
    large=True,
)
