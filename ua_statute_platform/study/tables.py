"""Which years stand out, and the results of the experiments across years."""

from typing import Any

import pyarrow as pa

from ..evaluation.tables import METRIC_COLUMNS, PROTOCOL, RANKER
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
LINEAGE = "lineage"
IDENTITY = column(
    "identity",
    pa.string(),
    "What names an article: code, `edition` and number; code and `number`; or under `lineage` its latest successor",
)
STEPS = ("volume", "extraction", "ranges", "numbering", "courts", "kind_of_case", "length")
LEFT = "like_for_like"
LEAST_CHANGE = 0.1
"""A significant trend of less is called small."""
LENGTH_BY_CUTTING = "length_by_cutting"
_STEPS = ", ".join(f"`{step}`" for step in STEPS)
_IDLE = column("idle", pa.string(), "Why it had nothing to equalise; null if it had", nullable=True)
_POINT = [
    *_bounds("ci"),
    column("decisions", pa.int64(), "The decisions drawn, before the snapshot's filters"),
    _number("citations", "How many articles they cite on average"),
    _ARTICLES,
    _PREDICTIONS,
    column("last_year", pa.int32(), "The last year of the period, where thin years are pooled", nullable=True),
    _IDLE,
]
_VERDICTS = "`harder`, `easier`, `small`, `not established` or `too few years`"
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
        *_POINT,
    ],
    unique=["control", "ranker", "year"],
)

LIKE_FOR_LIKE = Table(
    "like_for_like",
    "MRR under `strict` as one thing after another is held equal. The curve of `length` holds them all.",
    [
        column("step", pa.string(), f"`raw`, {_STEPS}, and `{LENGTH_BY_CUTTING}`, which checks the last"),
        RANKER,
        _YEAR,
        _number("value", "MRR", low=0, high=1),
        *_POINT,
        column("ordinary", pa.bool_(), "The year sets the standard, and counts in the verdict"),
    ],
    written_by="decay_controls",
    unique=["step", "ranker", "year"],
)

DECAY_VERDICT = Table(
    "decay_verdict",
    "Whether the hidden article got harder to find, with everything held equal. Changes are along the trend line.",
    [
        RANKER,
        _number(
            "raw_change", "Of the raw curve from the first ordinary year to the last, as a share", nullable=True, low=-1
        ),
        _number("adjusted_change", "The same of the like-for-like curve", nullable=True, low=-1),
        *_bounds("ci"),
        _number("p_value", "Of the trend in the like-for-like curve", nullable=True, low=0, high=1),
        column("verdict", pa.string(), _VERDICTS),
        column("year_from", pa.int32(), "The first ordinary year", nullable=True),
        column("year_to", pa.int32(), "The last", nullable=True),
        column("periods", pa.int32(), "How many years, or periods of pooled years, the line goes through"),
        column("matched_decisions", pa.int64(), "How many decisions of each are drawn", nullable=True),
        _number(
            "matched_share", "Their share of the decisions that cite enough articles", nullable=True, low=0, high=1
        ),
        _number("covered_share", "The share that is in strata which every period has", nullable=True, low=0, high=1),
        column("note", pa.string(), "Why there is no test, or what weakens it", nullable=True),
    ],
    written_by="decay_trends",
    unique=["ranker"],
)

DECAY_PARTS = Table(
    "decay_parts",
    "The raw change of `decay_verdict`, split into parts that add up to it.",
    [
        RANKER,
        column("part", pa.string(), f"{_STEPS}, and `like_for_like` for what is left"),
        _number("change", "As a share of the first year's MRR"),
        *_bounds("ci"),
        _IDLE,
    ],
    written_by="decay_trends",
    unique=["ranker", "part"],
)

DECAY_STEPS = Table(
    "decay_steps",
    "The jump of each overall MRR curve at each known reform, beyond its trend line, on the unflagged years.",
    [
        PROTOCOL,
        column("control", pa.string(), "As in `decay_trends`"),
        RANKER,
        column("year", pa.int32(), "The first year after the reform"),
        _number("change", "As a share of the level before it", low=-1),
        *_bounds("ci"),
        _number("p_value", "With Holm's correction over the curve's reforms", low=0, high=1),
    ],
    written_by="decay_trends",
    unique=["protocol", "control", "ranker", "year"],
)

DECAY_TRENDS = Table(
    "decay_trends",
    "The change, trend and change points of each yearly curve. A trend needs five years.",
    [
        PROTOCOL,
        column("control", pa.string(), f"`none` for a curve of `metrics`, `like_for_like`, {_CONTROLS}"),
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
            "Of the trend in the logarithms, two-sided and allowing for autocorrelation",
            nullable=True,
            low=0,
            high=1,
        ),
        _number("slope", "The trend line's slope at its middle, a year", nullable=True),
        *_bounds("slope"),
        column("change_points", pa.string(), "The years that open a new level, as in `2014, 2017`", nullable=True),
        _number("trend_change", "The change along the line from the first year to the last, as a share", nullable=True),
        *_bounds("trend_change"),
        column("verdict", pa.string(), f"{_VERDICTS}; null for a curve that reaches zero", nullable=True),
    ],
    unique=["protocol", "control", "ranker", "group", "metric", "with_flagged"],
)

TEXT_TRENDS = Table(
    "text_trends",
    "The same for the text rankers' curves. `export decay_trends` gives both.",
    DECAY_TRENDS.columns,
    unique=DECAY_TRENDS.unique,
)

DECAY_SURVIVAL = Table(
    "decay_survival",
    "How much of the raw curve's trend each control leaves, on the years that both curves have.",
    [
        RANKER,
        column("control", pa.string(), "As in `decay_controls`"),
        _WITH_FLAGGED,
        _YEARS,
        _number("raw_change", "The raw curve's relative change along the trend line, from the first year to the last"),
        _number("change", "The same for the control's curve"),
        *_bounds("change"),
        _number("p_value", "Of the trend in the control's curve", low=0, high=1),
        _number("surviving_share", "`change` over `raw_change`; null if the raw curve has no trend", nullable=True),
        column(
            "verdict", pa.string(), "`survives`, `explained`, `undecided`, `reversed`, `appears`, `no trend` or `idle`"
        ),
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
