"""The searchable table of articles, with one row per article over all years."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import pandas as pd
import pyarrow.compute as pc

from ...drift.tables import EMBEDDING_DRIFT
from ...evaluation.tables import ARTICLE_METRICS
from ...intake.article_texts import ArticleTexts
from .results import Results

MOST_ARTICLES = 10_000
LONGEST_TITLE = 120
FEWEST_PREDICTIONS = 10
"""A year's own MRR is shown only from this many."""
_KEY = ["code", "edition", "article"]


@dataclass(frozen=True)
class Articles:
    total: int
    rows: list[list[Any]]
    """Code, edition, article, title, predictions, MRR, the first year and its MRR, the last and its MRR, and drift."""


def article_rows(results: Results) -> Articles:
    chosen = (pc.field("protocol") == results.protocol) & (pc.field("ranker") == results.ranker)
    columns = ["protocol", "ranker", *_KEY, "predictions", "mrr"]
    yearly = pd.concat(
        results.store.read(ARTICLE_METRICS, year, columns).filter(chosen).to_pandas().assign(year=year)
        for year in results.years
    )
    totals = (
        yearly.assign(reciprocal=yearly["mrr"] * yearly["predictions"])
        .groupby(_KEY)
        .agg(predictions=("predictions", "sum"), reciprocal=("reciprocal", "sum"), latest=("year", "max"))
    )
    steady = yearly[(yearly["predictions"] >= FEWEST_PREDICTIONS) & ~yearly["year"].isin(results.excluded_years)]
    ends = steady.groupby(_KEY).agg(
        first=("year", "first"), first_mrr=("mrr", "first"), last=("year", "last"), last_mrr=("mrr", "last")
    )
    drift = results.frame(EMBEDDING_DRIFT).query("drifted").set_index(_KEY)["drift"]
    table = totals.sort_values("predictions", ascending=False, kind="stable").head(MOST_ARTICLES)
    table = table.assign(mrr=table["reciprocal"] / table["predictions"]).join(ends).join(drift).reset_index()
    texts = ArticleTexts.stored(results.store)
    table["title"] = [_title(texts, *row) for row in table[[*_KEY, "latest"]].itertuples(index=False)]
    table = table[[*_KEY, "title", "predictions", "mrr", *ends.columns, "drift"]].round(3)
    table = table.astype({"first": "Int32", "last": "Int32"}).astype(object)
    return Articles(len(totals), table.where(table.notna(), None).to_numpy().tolist())


def _title(texts: ArticleTexts, code: str, edition: str, article: str, year: int) -> str:
    found = texts.find(code, edition, article, date(year, 7, 1))
    title = found.title if found else ""
    return title if len(title) <= LONGEST_TITLE else f"{title[:LONGEST_TITLE]}…"
