"""Which article replaced which."""

import pyarrow as pa

from ..extraction.tables import ARTICLE, CODE
from ..store.schema import Table, column

BEFORE = "before "

ARTICLE_LINEAGE = Table(
    "article_lineage",
    "A row for each article of a replaced edition and each likely successor, best first. One with none has no row.",
    [
        CODE,
        column("edition", pa.string(), f"The replaced edition; for a code in `renumberings`, `{BEFORE}` and the day"),
        ARTICLE,
        column("successor_code", pa.string(), "The code that took its place"),
        column("successor_edition", pa.string(), "Its edition"),
        column("successor_article", pa.string(), "The article"),
        column(
            "score",
            pa.float64(),
            "The chance that this is the successor; by company, the share of resamples that choose it",
            low=0,
            high=1,
        ),
        column(
            "basis",
            pa.string(),
            "The home's `texts`, the `shipped` table, or the `company` that the articles keep",
            one_of=["texts", "shipped", "company"],
        ),
    ],
    unique=["code", "edition", "article", "successor_article"],
)
