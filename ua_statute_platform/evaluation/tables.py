"""Retrieval metrics: one shape for every ranker and protocol."""

import pyarrow as pa

from ..extraction.tables import ARTICLE, CODE, EDITION
from ..store.schema import BY_YEAR, Table, column

HIT_CUTOFFS = (1, 3, 5, 10, 20)
WHOLE_YEAR = "whole_year"

PROTOCOL = column("protocol", pa.string(), "How training and scoring are split")
RANKER = column("ranker", pa.string(), "The ranker's name")

METRIC_COLUMNS = [
    PROTOCOL,
    RANKER,
    column("group", pa.string(), "`all`, or a breakdown such as `code=ЦК`, `form=Рішення` or `bin=(1%, 10%]`"),
    column("metric", pa.string(), "`mrr` or `hit_at_K`"),
    column("value", pa.float64(), "The mean over predictions", low=0, high=1),
    column("ci_low", pa.float64(), "The lower end of the 95% interval over cases", nullable=True),
    column("ci_high", pa.float64(), "Its upper end", nullable=True, not_below="ci_low"),
    column("predictions", pa.int64(), "How many hidden articles were ranked", low=1),
    column("seed_sd", pa.float64(), "With several `seeds`, the value's standard deviation over them", nullable=True),
]
RANK_COLUMNS = [
    PROTOCOL,
    RANKER,
    column("seed", pa.int16(), "From 0; there are several only with the setting `seeds`"),
    column("doc_id", pa.string(), "The decision"),
    column("case_hash", pa.uint64(), "Its case, which is what an interval must resample"),
    CODE,
    EDITION,
    ARTICLE,
    column("above", pa.int16(), "How many rivals scored above the hidden article"),
    column("tied", pa.int16(), "How many tied with it"),
    column("rank", pa.float32(), "Its expected rank, over a random order of the tied"),
    column("reciprocal_rank", pa.float64(), "Its expected reciprocal rank, whose mean is the MRR"),
]

EVALUATION_METRICS = Table(
    "evaluation_metrics",
    "The graph rankers' results. In a sampled year they are the sample's, but for the group `whole_year`.",
    METRIC_COLUMNS,
    BY_YEAR,
    unique=["protocol", "ranker", "group", "metric"],
)

ARTICLE_METRICS = Table(
    "article_metrics",
    "The graph rankers' results for each hidden article. The edition is empty under the `paper` protocols.",
    [
        PROTOCOL,
        RANKER,
        CODE,
        EDITION,
        ARTICLE,
        column("predictions", pa.int64(), "How often it was the hidden article"),
        column("mrr", pa.float64(), "Its mean reciprocal rank", low=0, high=1),
        *(column(f"hit_at_{k}", pa.float64(), f"How often it ranked in the first {k}") for k in HIT_CUTOFFS),
        column("ci_low", pa.float64(), "The lower end of a cautious 95% interval of `mrr`, by cases", nullable=True),
        column("ci_high", pa.float64(), "Its upper end", nullable=True, not_below="ci_low"),
    ],
    BY_YEAR,
    written_by="evaluation_metrics",
    large=True,
)

PREDICTION_RANKS = Table(
    "prediction_ranks",
    "Where each graph ranker put each hidden article, for up to `query_sample` decisions.",
    RANK_COLUMNS,
    BY_YEAR,
    written_by="evaluation_metrics",
    large=True,
)

TEXT_METRICS = Table(
    "text_metrics",
    "The text rankers' results. The groups `text=...` say which text of the hidden article was held.",
    METRIC_COLUMNS,
    BY_YEAR,
    unique=["protocol", "ranker", "group", "metric"],
)

TEXT_RANKS = Table(
    "text_ranks",
    "Where each text ranker put each hidden article.",
    RANK_COLUMNS,
    BY_YEAR,
    written_by="text_metrics",
    large=True,
)
