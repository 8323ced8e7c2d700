"""The text rankers' results, and the stored model of similar decisions."""

import pyarrow as pa

from ..schema import BY_YEAR, Table, column
from .metrics import METRIC_COLUMNS

TEXT_METRICS = Table(
    "text_metrics",
    "The text rankers' results. The groups `text=...` say which text of the hidden article was held.",
    METRIC_COLUMNS,
    BY_YEAR,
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
)
