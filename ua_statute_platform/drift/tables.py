"""The embedded snippets of a year, and the drift between two years."""

import pyarrow as pa

from ..extraction.tables import ARTICLE, CODE, DOC_ID, EDITION
from ..store.schema import BY_YEAR, Table, column

YEARS = [
    column("year_from", pa.int32(), "The year measured from"),
    column("year_to", pa.int32(), "The year measured to"),
]

DRIFT_EMBEDDINGS = Table(
    "drift_embeddings",
    "A vector for each sampled snippet of the year's most cited articles. The snippets themselves are not stored.",
    [
        CODE,
        EDITION,
        ARTICLE,
        DOC_ID,
        column("start", pa.int32(), "Where the decision first cites the article, in characters"),
        column("vector", pa.list_(pa.float32()), "The snippet's embedding, of unit length"),
        column("court", pa.string(), "The decision's `court_code`, without leading zeros", nullable=True),
        column("kind", pa.string(), "Its kind of justice, form and instance, as far as they are known", nullable=True),
    ],
    BY_YEAR,
    large=True,
)

EMBEDDING_DRIFT = Table(
    "embedding_drift",
    "How far the language around each article moved between two years.",
    [
        CODE,
        EDITION,
        ARTICLE,
        *YEARS,
        column("drift", pa.float64(), "1 - cosine of the two years' centroids", low=0, high=2),
        column("noise_floor", pa.float64(), "The mean drift when the snippets' years are shuffled", low=0, high=2),
        column(
            "p_value",
            pa.float64(),
            "The permutation p-value, corrected for all the articles by Holm's method",
            low=0,
            high=1,
            not_below="uncorrected_p_value",
        ),
        column("drifted", pa.bool_(), "`p_value` is at most `drift_error_rate`"),
        column("uncorrected_p_value", pa.float64(), "The p-value of this article taken alone"),
        column(
            "net_drift",
            pa.float64(),
            "The drift left when the articles' shared shift is taken off",
            nullable=True,
            low=0,
            high=2,
        ),
        column(
            "net_p_value", pa.float64(), "Its corrected p-value; null under five articles", nullable=True, low=0, high=1
        ),
        column("net_drifted", pa.bool_(), "`net_p_value` is at most `drift_error_rate`", nullable=True),
        column("snippets_from", pa.int32(), "Snippets in `year_from`", low=1),
        column("snippets_to", pa.int32(), "Snippets in `year_to`", low=1),
        column("mrr_from", pa.float64(), "Its MRR as the hidden article in `year_from`", nullable=True),
        column("mrr_to", pa.float64(), "And in `year_to`", nullable=True),
        column(
            "detectable_drift",
            pa.float64(),
            "About the least true drift that is flagged four times in five; null if the snippets are too few",
            nullable=True,
            low=0,
        ),
        column(
            "words_from", pa.string(), "For an article that drifted, the words that mark `year_from`", nullable=True
        ),
        column("words_to", pa.string(), "And those that mark `year_to`", nullable=True),
    ],
    unique=["code", "edition", "article"],
)

GROUP_DRIFT = Table(
    "group_drift",
    "The drift of the whole corpus and of each code, over the articles of `embedding_drift`.",
    [
        column("group", pa.string(), "`all`, or a code as in `code=ЦК`"),
        *YEARS,
        column("articles", pa.int32(), "Articles compared", not_below="drifted"),
        column("drifted", pa.int32(), "Those that drifted"),
        column("mean_drift", pa.float64(), "The mean of their drifts: the paper's figure", low=0, high=2),
        column("mean_noise_floor", pa.float64(), "The mean of their noise floors"),
        column("mean_net_drift", pa.float64(), "The mean of their net drifts", nullable=True),
        column(
            "drift",
            pa.float64(),
            "1 - cosine of the group's centroids, in which all its articles weigh the same",
            low=0,
            high=2,
        ),
        column("noise_floor", pa.float64(), "What sampling alone gives for that", low=0, high=2),
        column(
            "p_value", pa.float64(), "Its p-value; those of the codes are corrected for their number", low=0, high=1
        ),
        column("mrr_articles", pa.int32(), "Articles that have an MRR in both years"),
        column(
            "mrr_correlation",
            pa.float64(),
            "Spearman's correlation of drift above the floor with the change in MRR; null under ten articles",
            nullable=True,
            low=-1,
            high=1,
        ),
        column("mrr_ci_low", pa.float64(), "The lower end of its 95% interval", nullable=True),
        column("mrr_ci_high", pa.float64(), "Its upper end", nullable=True, not_below="mrr_ci_low"),
        column("mrr_p_value", pa.float64(), "Its two-sided p-value, uncorrected", nullable=True),
        column("detectable_drift", pa.float64(), "The median of the articles' own", nullable=True, low=0),
        column(
            "detectable_share",
            pa.float64(),
            "The share of an article's snippets that would give that drift by turning to another article's subject",
            nullable=True,
            low=0,
        ),
    ],
    written_by="embedding_drift",
    unique=["group"],
)
