"""Sampling a year's citations, and cutting the snippet of text around each."""

from collections.abc import Callable

import duckdb
import pyarrow as pa

from ..extraction.masking import mask_citations
from ..graph.cases import case_numbers
from .settings import SnippetSettings
from .typography import normalised

DECISIONS_PER_READ = 3000
CANDIDATES = 5
"""For each snippet wanted, since repeats of a template are passed over."""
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
    SELECT code, edition, article, draw, min((md5_number_lower(doc_id), doc_id, start, court, kind)) AS chosen
    FROM drawn WHERE draw / 2 ** 64 * decisions <= $snippets * $oversampling GROUP BY ALL
), turns AS (
    SELECT *, if(chosen[4] IS NULL, 1, row_number() OVER (
        PARTITION BY code, edition, article, chosen[4] ORDER BY draw
    )) AS turn
    FROM cases QUALIFY row_number() OVER (PARTITION BY code, edition, article ORDER BY draw) <= $snippets * $candidates
)
SELECT code, edition, article, chosen[2] AS doc_id, chosen[3] AS start, chosen[4] AS court, chosen[5] AS kind
FROM turns ORDER BY code, edition, article, turn, draw
"""


def sample_citations(
    sql: duckdb.DuckDBPyConnection,
    citations: duckdb.DuckDBPyRelation,
    decisions: duckdb.DuckDBPyRelation,
    year: int,
    settings: SnippetSettings,
) -> pa.Table:
    """For each of the most cited articles, random cases; of a case one decision, and of that the first mention.

    Courts take turns: each one's first case comes before any one's second.
    """
    citations.create_view("drift_citations")
    kind = "nullif(concat_ws('|', justice_kind, form, instance), '')"
    decisions.select(f"doc_id, cause_num, ltrim(court_code, '0') AS court, {kind} AS kind").create_view(
        "drift_decisions"
    )
    sizes = {
        "articles": settings.drift_articles,
        "snippets": settings.drift_snippets,
        "oversampling": OVERSAMPLING,
        "candidates": CANDIDATES,
    }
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
    """The whole words within half of `length` on each side of the place, once normalised."""
    half = length // 2
    before = f" {normalised(' '.join(text[:place].rsplit(maxsplit=half)[-half:]))}"[-half:].partition(" ")[2]
    after = f"{normalised(' '.join(text[place:].split(maxsplit=half)[:half]))} "[:half].rpartition(" ")[0]
    return f"{before} {after}".strip()
