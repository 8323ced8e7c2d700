"""The decisions that cite an article, and their texts."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..errors import InputError
from ..extraction.tables import CITATIONS, LAW_CITATIONS
from ..graph.articles import Article
from ..intake.holdings import read_texts
from ..intake.ledger import withdrawn_among
from ..intake.manifest import Manifest
from ..intake.tables import RAW_DECISIONS
from ..store.home import Home, HomePath
from ..store.store import Store
from ..suggestion.naming import mentions_in

PASSAGE_REACH = 200


def decision_text(doc_id: str | int, home: HomePath = None) -> str:
    """The current text of a decision that the home holds.

    Example:
        >>> ua.decision_text(202400000000, "ua-statute-demo")[:6]
        'Справа'
    """
    store, wanted = Store(Home.existing(home)), str(doc_id).strip()
    manifest = Manifest.load(store.home)
    for year in (*manifest.years(), None):
        if texts := read_texts(store, year, [wanted])["text"].to_pylist():
            return str(texts[0])
    why = "was withdrawn" if withdrawn_among(store.home, manifest, [wanted]) else f"has no text in {store.home.root}"
    raise InputError(f"the decision {wanted} {why}")


def citing_decisions(store: Store, article: Article, years: Sequence[int]) -> Iterator[dict[str, Any]]:
    """Those of these years, the latest first, each with the passage around its first citation if it has a text."""
    of_article = (pc.field("code") == article.code) & (pc.field("edition") == article.edition)
    of_article &= pc.field("article") == article.number
    manifest = Manifest.load(store.home)
    for year in sorted(years, reverse=True):
        files = [*store.files(CITATIONS, year), *store.files(LAW_CITATIONS, year)]
        citing = pc.field("doc_id").isin(
            pq.read_table(files, columns=["doc_id"], filters=of_article)["doc_id"].unique()
        )
        rows = pq.read_table(
            store.files(RAW_DECISIONS, year), columns=["doc_id", "adjudication_date", "cause_num"], filters=citing
        )
        for some in rows.sort_by([("adjudication_date", "descending")]).to_batches(16):
            texts = dict(zip(*read_texts(store, year, some["doc_id"]).to_pydict().values(), strict=True))
            gone = withdrawn_among(store.home, manifest, some["doc_id"].to_pylist())
            for row in (row for row in some.to_pylist() if row["doc_id"] not in gone):
                yield row | {"passage": _passage(texts.get(row["doc_id"], ""), article, row["adjudication_date"])}


def _passage(text: str, article: Article, day: date) -> str | None:
    """The text is read again, since it may have been republished after the tables were built."""
    for row in mentions_in(text, day).to_pylist():
        if (row["code"], row["edition"], row["article"]) == article:
            start, end = max(row["start"] - PASSAGE_REACH, 0), row["end"] + PASSAGE_REACH
            words = text[start:end].split()[start > 0 : -1 if end < len(text) else None]
            return f"{'…' * (start > 0)}{' '.join(words)}{'…' * (end < len(text))}"
    return None
