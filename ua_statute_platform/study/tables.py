"""Which years stand out, and the results of the experiments across years."""

from typing import Any

import pyarrow as pa

from ..evaluation.tables import METRIC_COLUMNS, PROTOCOL, RANKER
from ..graph.tables import IDENTITY
from ..store.schema import Table, column


def _number(name: str, description: str, **declared: Any) -> pa.Field:
    return column(name, pa.float64(), description, **declared)


def _bounds(prefix: str) -> list[pa.Field]:
    return [
        _number(f"{prefix}_low", "The lower end of its 95% interval", nullable=True),
        _number(f"{prefix}_high", "The upper end", nullable=True, not_below=f"{prefix}_low"),
    ]


_YEAR = column("year", pa.int32(), "The year scored")
_ARTICLES = column("articles", pa.int32(), "The size of the vocabulary")
_PREDICTIONS = column("predictions", pa.int64(), "How many hidden articles were ranked")
_YEARS = column("years", pa.int32(), "How many years this rests on")
_WITH_FLAGGED = column("with_flagged", pa.bool_(), "Flagged years and the running year are among them")
_CELL = [
    _number("mrr", "The mean reciprocal rank on a sample of the year's snapshot", low=0, high=1),
    *_bounds("ci"),
    _number("hit_at_10", "How often the hidden article ranked in the first 10", low=0, high=1),
    _number("coverage", "The share of hidden articles that training had seen", low=0, high=1),
    _PREDICTIONS,
]
_CONTROLS = "`raw`, `equal_decisions`, `equal_citations`, `equal_recall`, `distinct_sets` or `gain_over_popularity`"

FIXED_METRICS = Table(
    "fixed_metrics",
    "Results on fixed article sets: `paper-fixed`, `strict-fixed`, and `strict-fixed-FROM-TO` between two reforms.",
    [_YEAR, *METRIC_COLUMNS],
    unique=["year", "protocol", "ranker", "group", "metric"],
)

FIXED_COVERAGE = Table(
    "fixed_coverage",
    "How much of each year a fixed article set keeps.",
    [
        _YEAR,
        PROTOCOL,
        _ARTICLES,
        column("decisions", pa.int64(), "How many decisions still cite enough of it"),
        _number("coverage", "The share of the year's citations that are left", low=0, high=1),
    ],
    written_by="fixed_metrics",
    unique=["year", "protocol"],
)

STALENESS = Table(
    "staleness",
    "Fitted on one year and scored on another. Where they are one year, it is split as under `strict`.",
    [IDENTITY, RANKER, column("train_year", pa.int32(), "The year fitted on"), _YEAR, *_CELL],
    unique=["identity", "ranker", "train_year", "year"],
)

TRAINING_WINDOWS = Table(
    "training_windows",
    "Fitted on the years before the scored one, where a renumbered article is a different one.",
    [
        RANKER,
        column("training", pa.string(), "`window=W` for the last W years, `window=all`, or `recency=RATE`"),
        _YEAR,
        column("years", pa.int32(), "How many years were fitted on"),
        *_CELL,
    ],
    written_by="staleness",
)

STALENESS_CLIFFS = Table(
    "staleness_cliffs",
    "How sharply the staleness matrix breaks at the start of each year, judged on the unflagged years within five.",
    [
        IDENTITY,
        RANKER,
        column("year", pa.int32(), "The first year after the break"),
        _number("kept", "The MRR of models from the other side of it, as a share of that of models from the same side"),
    ],
    written_by="staleness",
)

MODEL_AGEING = Table(
    "model_ageing",
    "What an old model keeps of the MRR of one fitted on the year before, over pairs of unflagged years.",
    [
        RANKER,
        column("across_reform", pa.bool_(), "A much-cited code was renumbered since the old model's year"),
        column("age", pa.int32(), "The scored year less the year fitted on"),
        _YEARS,
        _number("kept", "The median share", not_below="least_kept"),
        _number("least_kept", "The share in the worst year"),
    ],
    written_by="staleness",
)

DECAY_CONTROLS = Table(
    "decay_controls",
    "MRR under `strict` on a sample, raw and with one rival explanation of decay taken away.",
    [
        column("control", pa.string(), _CONTROLS),
        RANKER,
        _YEAR,
        _number("value", "MRR; for the gain, (MRR - MRR of `degree`) / (1 - MRR of `degree`)", high=1),
        *_bounds("ci"),
        column("decisions", pa.int64(), "The citing decisions left by the control, before the snapshot's filters"),
        _number("citations", "How many articles they cite on average"),
        _ARTICLES,
        _PREDICTIONS,
    ],
    unique=["control", "ranker", "year"],
)

DECAY_TRENDS = Table(
    "decay_trends",
    "The change, trend and change points of each yearly curve. A trend needs five years.",
    [
        PROTOCOL,
        column("control", pa.string(), f"`none` for a curve of `metrics`, else {_CONTROLS}"),
        RANKER,
        column("group", pa.string(), "`all`, or a breakdown"),
        column("metric", pa.string(), "`mrr`, and for the group `all` also `hit_at_10`"),
        _WITH_FLAGGED,
        _YEARS,
        column("year_from", pa.int32(), "The year from which the change is taken"),
        column("year_to", pa.int32(), "The year to which it is taken"),
        _number("value_from", "The value in the first"),
        _number("value_to", "The value in the second"),
        _number("change", "The second less the first"),
        *_bounds("change"),
        _number("relative_change", "The change as a share of the first value", nullable=True),
        *_bounds("relative_change"),
        _number("tau", "Kendall's tau between year and value", nullable=True, low=-1, high=1),
        _number(
            "p_value",
            "Of the Mann-Kendall test, two-sided and corrected for autocorrelation",
            nullable=True,
            low=0,
            high=1,
        ),
        _number("slope", "Sen's slope, a year", nullable=True),
        *_bounds("slope"),
        column("change_points", pa.string(), "The years that open a new level, as in `2014, 2017`", nullable=True),
    ],
    unique=["protocol", "control", "ranker", "group", "metric", "with_flagged"],
)

DECAY_SURVIVAL = Table(
    "decay_survival",
    "How much of the raw curve's trend each control leaves, on the years that both curves have.",
    [
        RANKER,
        column("control", pa.string(), "As in `decay_controls`"),
        _WITH_FLAGGED,
        _YEARS,
        _number("raw_change", "The raw curve's relative change along Sen's line, from the first year to the last"),
        _number("change", "The same for the control's curve"),
        *_bounds("change"),
        _number("p_value", "Of the trend in the control's curve", low=0, high=1),
        _number("surviving_share", "`change` over `raw_change`; null if the raw curve has no trend", nullable=True),
        column("verdict", pa.string(), "`survives`, `explained`, `undecided`, `reversed`, `appears` or `no trend`"),
    ],
    written_by="decay_trends",
)

RANKER_COMPARISONS = Table(
    "ranker_comparisons",
    "Each ranker's MRR against each that is worse on average, paired by year.",
    [
        PROTOCOL,
        RANKER,
        column("rival", pa.string(), "The other ranker"),
        _WITH_FLAGGED,
        _YEARS,
        column("wins", pa.int32(), "In how many the ranker is ahead", low=0),
        _number("difference", "The mean of the yearly differences"),
        *_bounds("difference"),
        _number("p_value", "Of the paired t-test, with Holm's correction over the protocol's pairs", low=0, high=1),
    ],
    written_by="decay_trends",
)

YEAR_FLAGS = Table(
    "year_flags",
    "Each year's measures beside what the other years lead one to expect. Flagged years stay in every result.",
    [
        column("year", pa.int32(), "The year judged"),
        column("measure", pa.string(), "What was compared"),
        column("value", pa.float64(), "The year's own value"),
        column("expected", pa.float64(), "What its neighbours suggest"),
        column("low", pa.float64(), "The least value that passes"),
        column("high", pa.float64(), "The greatest value that passes", not_below="low"),
        column("flagged", pa.bool_(), "The value lies outside those bounds"),
    ],
    unique=["year", "measure"],
)
