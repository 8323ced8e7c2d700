"""Sampling a year's citations, and cutting the snippet of text around each."""

from collections.abc import Callable

import duckdb
import pyarrow as pa

from ..extraction.masking import mask_citations
from ..graph.cases import case_numbers
from .settings import SnippetSettings

DECISIONS_PER_READ = 3000
OVERSAMPLING = 50
"""Cases are drawn from a random part of an article's citations, this many times the size of the sample."""

# The draw covers the article and the year, so that samples are independent even where they could share cases.
SAMPLE = """
WITH mentions AS NOT MATERIALIZED (
    SELECT code, edition, article, doc_id, start FROM drift_citations WHERE start IS NOT NULL
), most_cited AS (
    SELECT code, edition, article, count(DISTINCT doc_id) AS decisions FROM mentions
    GROUP BY ALL ORDER BY decisions DESC, code, edition, article LIMIT $articles
), drawn AS (
    SELECT *, md5_number_lower(concat_ws(
        '|', $year, code, edition, article,
        if(cause_num IS NULL OR list_contains($placeholders::VARCHAR[], cause_num), '#' || doc_id, trim(cause_num))
    )) AS draw
    FROM mentions JOIN most_cited USING (code, edition, article) JOIN drift_decisions USING (doc_id)
), cases AS (
    SELECT code, edition, article, draw, min((md5_number_lower(doc_id), doc_id, start)) AS chosen FROM drawn
    WHERE draw / 2 ** 64 * decisions <= $snippets * $oversampling GROUP BY ALL
)
SELECT code, edition, article, chosen[2] AS doc_id, chosen[3] AS start FROM cases
QUALIFY row_number() OVER (PARTITION BY code, edition, article ORDER BY draw) <= $snippets
ORDER BY code, edition, article, draw
"""


def sample_citations(
    sql: duckdb.DuckDBPyConnection,
    citations: duckdb.DuckDBPyRelation,
    decisions: duckdb.DuckDBPyRelation,
    year: int,
    settings: SnippetSettings,
) -> pa.Table:
    """For each of the most cited articles, random cases; of a case one decision, and of that the first mention."""
    citations.create_view("drift_citations")
    decisions.select("doc_id, cause_num").create_view("drift_decisions")
    sizes = {"articles": settings.drift_articles, "snippets": settings.drift_snippets, "oversampling": OVERSAMPLING}
    return sql.sql(SAMPLE, params={"year": year, "placeholders": _placeholders(sql), **sizes}).to_arrow_table()


def _placeholders(sql: duckdb.DuckDBPyConnection) -> list[str]:
    """The cells that name no case, judged among the citing decisions, as the snapshot judges them."""
    citing = sql.sql("SELECT cause_num FROM drift_decisions SEMI JOIN drift_citations USING (doc_id)")
    cells = citing.to_arrow_table()["cause_num"].combine_chunks()
    return list(cells.filter(case_numbers(cells).is_null()).drop_null().unique().to_pylist())


def cut_snippets(sample: pa.Table, read_texts: Callable[[list[str]], pa.Table], settings: SnippetSettings) -> list[str]:
    """A snippet for each sampled citation; empty where the text is gone or holds nothing but citations."""
    starts = sample["start"].to_pylist()
    rows_of: dict[str, list[int]] = {}
    for row, doc_id in enumerate(sample["doc_id"].to_pylist()):
        rows_of.setdefault(doc_id, []).append(row)
    snippets = [""] * sample.num_rows
    doc_ids, length = sorted(rows_of), settings.snippet_length
    for first in range(0, len(doc_ids), DECISIONS_PER_READ):
        texts = read_texts(doc_ids[first : first + DECISIONS_PER_READ])
        for doc_id, text in zip(texts["doc_id"].to_pylist(), texts["text"], strict=True):
            masked = mask_citations(text.as_py()) if settings.snippet == "window" else None
            for row in rows_of[doc_id]:
                snippets[row] = text.as_py()[:length] if masked is None else window(masked, starts[row], length)
    return snippets


def window(text: str, place: int, length: int) -> str:
    """The whole words within half of `length` on each side of the place. A run of blanks counts as one."""
    half = length // 2
    before = " ".join(["", *text[:place].rsplit(maxsplit=half)])[-half:].partition(" ")[2]
    after = " ".join([*text[place:].split(maxsplit=half), ""])[:half].rpartition(" ")[0]
    return f"{before} {after}".strip()
