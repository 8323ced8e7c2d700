"""Housing Statute QA: its questions, its statutes and the results."""

import pyarrow as pa

from ..store.schema import Partitioning, Table, column

_JURISDICTIONS = """alabama, alaska, american samoa, arizona, arkansas, california, colorado, connecticut, delaware,
district of columbia, florida, georgia, guam, hawaii, idaho, illinois, indiana, iowa, kansas, kentucky, louisiana,
maine, maryland, massachusetts, michigan, minnesota, mississippi, missouri, montana, nebraska, nevada, new hampshire,
new jersey, new mexico, new york, north carolina, north dakota, northern mariana islands, ohio, oklahoma, oregon,
pennsylvania, puerto rico, rhode island, south carolina, south dakota, tennessee, texas, utah, vermont,
virgin islands, virginia, washington, west virginia, wisconsin, wyoming"""
STATES = tuple(name.strip() for name in _JURISDICTIONS.split(","))
BY_STATE = Partitioning("state", str, pa.string(), lambda settings: STATES)

_STATE = column("state", pa.string(), "The state or territory, in lower case")
_QUESTION = column("question_idx", pa.int64(), "The question's `idx`, or its place in a file that has none")
_STATUTE = column("statute_idx", pa.int64(), "The passage's `idx`")
_RETRIEVER = column("retriever", pa.string(), "The retriever's name")
_CLUSTER = column("cluster", pa.string(), "The state and the original question: such questions share their gold")


def _result_columns(metrics: str, least: float = 0) -> list[pa.Field]:
    return [
        column("uses_labels", pa.bool_(), "Whether gold was used. Such rows do not compare with zero-shot ones"),
        column("group", pa.string(), "`all`, or a breakdown such as `state=alaska` or `overlap=[0.05, 0.1)`"),
        column("metric", pa.string(), metrics),
        column("value", pa.float64(), "The figure over the group's questions", low=least, high=1),
        column("ci_low", pa.float64(), "The lower end of the 95% interval over question clusters", nullable=True),
        column("ci_high", pa.float64(), "Its upper end", nullable=True, not_below="ci_low"),
        column("questions", pa.int64(), "How many questions were scored", low=1),
    ]


_RETRIEVAL_COLUMNS = [
    _RETRIEVER,
    *_result_columns(
        "`recall_at_K_upper`, `recall_at_K_lower`, `mrr_at_10`, or `gain_over_bm25` in upper Recall@10", least=-1
    ),
]

HOUSING_QUESTIONS = Table(
    "housing_questions",
    "The Yes/No questions, with the statutes that answer them.",
    [
        _QUESTION,
        _STATE,
        _CLUSTER,
        column("question", pa.string(), "The question as asked"),
        column("answer", pa.string(), "`Yes` or `No`", nullable=True, one_of=["Yes", "No"]),
        column("gold", pa.list_(pa.int64()), "The distinct gold passages; none if any of them lacks an id"),
        column("excerpts", pa.list_(pa.string()), "The distinct gold excerpts"),
    ],
)

HOUSING_STATUTES = Table(
    "housing_statutes",
    "The passages that are searched, a file a state.",
    [
        _STATUTE,
        _STATE,
        column("citation", pa.string(), "The section's citation"),
        column("path", pa.string(), "The headings above the section"),
        column("text", pa.string(), "The passage"),
    ],
    large=True,
)

HOUSING_RETRIEVAL = Table(
    "housing_retrieval",
    "Each retriever's results in one state.",
    _RETRIEVAL_COLUMNS,
    BY_STATE,
    unique=["retriever", "group", "metric"],
)

HOUSING_RANKS = Table(
    "housing_ranks",
    "Where each retriever put each question's gold.",
    [
        _RETRIEVER,
        _QUESTION,
        _CLUSTER,
        column(
            "first_gold_rank", pa.int32(), "The best gold passage's rank, if in the top 1,000", nullable=True, low=1
        ),
        column(
            "last_gold_rank",
            pa.int32(),
            "The worst one's, if all are in the top 1,000",
            nullable=True,
            not_below="first_gold_rank",
        ),
        column("missing_gold", pa.int32(), "Gold ids that the state's statutes lack; they count as not retrieved"),
        column("question_gold_overlap", pa.float64(), "Mean TF-IDF cosine of question and gold", nullable=True),
        column("gold_answer_overlap", pa.float64(), "The same for gold and answer", nullable=True),
    ],
    BY_STATE,
    written_by="housing_retrieval",
)

HOUSING_RUNS = Table(
    "housing_runs",
    "Each retriever's top 1,000 passages for each question.",
    [
        _RETRIEVER,
        _QUESTION,
        column("rank", pa.int32(), "From 1; of equal scores the lower `statute_idx` comes first", low=1),
        _STATUTE,
        column("score", pa.float32(), "On the retriever's own scale"),
    ],
    BY_STATE,
    written_by="housing_retrieval",
    large=True,
)

HOUSING_METRICS = Table(
    "housing_metrics",
    "Retrieval over all states, by state and by overlap.",
    _RETRIEVAL_COLUMNS,
    unique=["retriever", "group", "metric"],
)

HOUSING_ANSWERS = Table(
    "housing_answers",
    "How well the language model answers Yes or No.",
    [
        column(
            "passages", pa.string(), "What it was shown: `none`, a retriever's or `gold`; `always_no` is the baseline"
        ),
        *_result_columns(
            "`accuracy`, `balanced_accuracy`, or `unreadable`: replies that are neither, and count as wrong"
        ),
    ],
    unique=["passages", "group", "metric"],
)
