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
