"""From dated texts of whole acts to the spans of each article's wordings."""

from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path

import duckdb
import pyarrow as pa

from ..codes.catalogue import CODES
from ..store.engine import scan

_WORDINGS = """
    WITH texts AS (
        -- The Rada goes on printing articles that a later law has ended.
        SELECT * REPLACE (
            if(valid_from > last_day, last_day, valid_from) AS valid_from,
            if(valid_to > last_day, last_day, valid_to) AS valid_to
        )
        FROM stored LEFT JOIN ended USING (code, edition, article)
        QUALIFY row_number() OVER (
            PARTITION BY code, edition, article, if(valid_from > last_day, last_day, valid_from)
            ORDER BY stored.valid_from
        ) = 1
    ), dated AS (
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
    scan(sql, files).create_view("stored")
    ended = [
        {
            "code": edition.code,
            "edition": edition.name,
            "article": article,
            "last_day": edition.cut_on - timedelta(days=1),
        }
        for code in CODES.values()
        for edition in code.editions
        for article in (edition.articles if edition.cut_on else ())
        if edition.cut_on and edition.end_of(article)
    ]
    sql.register("ended", pa.Table.from_pylist(ended))
    return sql.sql(_WORDINGS).to_arrow_table()
