"""From dated texts of whole acts to the spans of each article's wordings."""

from collections.abc import Iterable
from pathlib import Path

import duckdb
import pyarrow as pa

from ..store.engine import scan

_WORDINGS = """
    WITH dated AS (
        SELECT code, edition, article, title, text, valid_from,
            least(valid_to, lead(valid_from) OVER history - 1) AS valid_to,
            valid_from IS NULL OR (title, text) IS DISTINCT FROM lag((title, text)) OVER history AS reworded
        FROM texts
        WINDOW history AS (PARTITION BY code, edition, article ORDER BY valid_from NULLS LAST)
    ), numbered AS (
        SELECT *, count_if(reworded) OVER (PARTITION BY code, edition, article ORDER BY valid_from NULLS LAST) AS n
        FROM dated
    )
    SELECT code, edition, article, min(valid_from) AS valid_from, max(valid_to) AS valid_to,
        any_value(title) AS title, any_value(text) AS text
    FROM numbered
    GROUP BY code, edition, article, n
    ORDER BY code, edition, try_cast(split(article, '-') AS INT[]), article, n
"""


def wording_spans(sql: duckdb.DuckDBPyConnection, files: Iterable[Path]) -> pa.Table:
    """A text ends where the next begins, and one that reads the same on two successive dates held between them."""
    spans = scan(sql, files).query("texts", _WORDINGS)
    assert spans is not None
    return spans.to_arrow_table()
