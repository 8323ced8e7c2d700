"""Indexing the latest wording of each article for `suggest`."""

from datetime import date

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from ..codes.catalogue import find_named_edition
from ..codes.provisions import whole_number
from ..errors import InputError
from ..graph.articles import Article
from ..intake.article_texts import ArticleText, ArticleTexts
from ..store.building import Build
from ..store.receipts import Summary
from ..text.bm25 import bm25_weights, inverse_frequency
from ..text.encoder import Encoder
from .postings import posting_rows
from .settings import StatuteIndexSettings
from .statute_terms import count_letters, count_phrases
from .tables import STATUTE_INDEX

READ_CHARACTERS = 20_000
TITLE_WEIGHT, SATURATION, LENGTH_WEIGHT = 3, 2, 0.75
COMMON_SHARE, COMMON_FROM = 0.3, 100
"""Letters that so many of the articles hold tell nothing, and would be half of the index."""
REGISTER_OPENS = date(2006, 6, 1)
"""Of a code that was repealed before, only the titles are embedded."""


def write_statute_index(build: Build, settings: StatuteIndexSettings) -> Summary:
    held = ArticleTexts.stored(build.store)
    articles = [Article(*key) for key in sorted(held.keys, key=lambda key: (*key[:2], whole_number(key[2]), key[2]))]
    wordings = [wording for article in articles if (wording := held.find(*article, date.max))]
    if not articles:
        return {"note": "no article has a text"}
    texts = [f"{wording.title}\n{wording.text[:READ_CHARACTERS]}" for wording in wordings]
    letters = _letter_weights(count_letters(texts), count_letters([wording.title for wording in wordings]))
    weights = sparse.hstack([letters, bm25_weights(count_phrases(texts), k1=1.2, b=LENGTH_WEIGHT)[0].tocsr()], "csr")
    summary: Summary = {}
    vectors = pa.nulls(len(articles), STATUTE_INDEX.schema.field("vector").type)
    try:
        if settings.suggest_by_meaning:
            found = _vectors(Encoder.from_settings(settings, build.store.home.cache), articles, wordings)
            vectors = pa.ListArray.from_arrays(np.arange(0, found.size + 1, found.shape[1]), found.ravel())
    except InputError as error:
        summary["error"] = f"{error}; or match by words alone with --set suggest_by_meaning=false"
    rows = posting_rows(articles, weights).append_column("vector", vectors)
    return {"articles": build.write(STATUTE_INDEX, rows), **summary}


def _letter_weights(counts: sparse.csr_array, in_titles: sparse.csr_array) -> sparse.csr_array:
    """BM25F, in which the title is a field of its own."""
    lengths, holders = counts.sum(axis=1), np.bincount(counts.indices)
    damping = 1 - LENGTH_WEIGHT + LENGTH_WEIGHT * lengths / max(lengths.mean(), 1)
    weights = (counts / damping[:, None] + TITLE_WEIGHT * in_titles).tocsr()
    idf = inverse_frequency(holders, len(lengths)) * (holders <= max(COMMON_SHARE * len(lengths), COMMON_FROM))
    weights.data = weights.data / (weights.data + SATURATION) * idf[weights.indices]
    weights.eliminate_zeros()
    return weights


def _vectors(encoder: Encoder, articles: list[Article], wordings: list[ArticleText]) -> NDArray[np.float32]:
    """The title counts as much as the opening, which is embedded as `dense` has it, so that they share the cache."""
    openings = [f"{each.title}\n{each.text}" for each in wordings]
    titles = [each.title or opening for each, opening in zip(wordings, openings, strict=True)]
    for place, article in enumerate(articles):
        if (edition := find_named_edition(*article[:2])) and edition.end and edition.end < REGISTER_OPENS:
            openings[place] = titles[place]
    sums = encoder.passages([*titles, *openings]).reshape(2, len(articles), -1).sum(axis=0)
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))
