"""The stored models behind `suggest`."""

import pyarrow as pa

from ..extraction.tables import ARTICLE, CODE, EDITION
from ..store.schema import Table, column

SUGGESTION_MODEL = Table(
    "suggestion_model",
    "Each article's strongest EASE weights, fitted on a year and those just before it.",
    [
        column("year", pa.int32(), "The last year that the model learnt from"),
        CODE,
        EDITION,
        ARTICLE,
        column(
            "voted", pa.list_(pa.int32()), "The articles that it speaks for or against, as places among the year's rows"
        ),
        column("weights", pa.list_(pa.float32()), "Its weight for each"),
        column("share", pa.float32(), "The weighted share of the decisions that cite it", nullable=True),
    ],
    large=True,
)

SIMILAR_DECISIONS = Table(
    "similar_decisions",
    "The decisions that `suggest` compares a draft with. Words are kept only as hashes, in no order.",
    [
        column("doc_id", pa.string(), "The decision"),
        column("terms", pa.list_(pa.int32()), "Its most telling terms, as rows of `similar_terms`"),
        column("weights", pa.list_(pa.float32()), "Their weights, a unit vector"),
        column("cited", pa.list_(pa.string()), "The articles that it cites, each as `code|edition|article`"),
    ],
)

SIMILAR_TERMS = Table(
    "similar_terms",
    "The terms of `similar_decisions`.",
    [
        column("bucket", pa.int32(), "A hash of the lemma, in rising order"),
        column("idf", pa.float32(), "Its inverse document frequency"),
    ],
    written_by="similar_decisions",
)

_TERMS = [
    column("terms", pa.list_(pa.int32()), "Its terms, each a hash"),
    column("weights", pa.list_(pa.float32()), "Their weights"),
]

PRACTICE_TERMS = Table(
    "practice_terms",
    "The words that go with each article in the latest decisions: only those that five cases or more share.",
    [CODE, EDITION, ARTICLE, *_TERMS],
    written_by="similar_decisions",
    large=True,
)

STATUTE_INDEX = Table(
    "statute_index",
    "The latest wording of each article as `suggest` searches it, in the order of the codes.",
    [
        CODE,
        EDITION,
        ARTICLE,
        *_TERMS,
        column("vector", pa.list_(pa.float32()), "The embedding of its title and its opening", nullable=True),
    ],
    large=True,
)

SUGGESTION_QUALITY = Table(
    "suggestion_quality",
    "How well `suggest` finds a hidden citation from the others, on decisions that its model has not learnt from.",
    [
        column("month", pa.date32(), "The month's first day"),
        column("model", pa.string(), "The deployed version if it is older than the decisions, else last year's model"),
        column("mrr", pa.float64(), "An article that the model does not know counts as 0", low=0, high=1),
        column("ci_low", pa.float64(), "The lower end of the 95% interval over cases", nullable=True),
        column("ci_high", pa.float64(), "Its upper end", nullable=True, not_below="ci_low"),
        column("known_share", pa.float64(), "The share of the citations that the model knows", low=0, high=1),
        column("predictions", pa.int64(), "How many hidden articles were ranked", low=1),
    ],
    unique=["month"],
)
