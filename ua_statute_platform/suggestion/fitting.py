"""Fitting the model of one year: EASE on its last few years, the recent ones counting more."""

from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ..graph.articles import Article, article_columns
from ..graph.counts import weigh_cocitations
from ..graph.graph import Graph
from ..graph.snapshot import sample_mask
from ..graph.storage import read_graph
from ..graph.tables import CITING_DECISIONS, SNAPSHOT
from ..ranking.ease import default_penalty, ease_weights
from ..store.building import Build
from ..store.fingerprint import fingerprint
from ..store.receipts import Summary
from .settings import SuggestSettings
from .tables import SUGGESTION_MODEL

MAX_DECISIONS_PER_YEAR = 500_000
WEIGHTS_PER_ARTICLE = 256
LEAST_CITATIONS = 2


def write_models(build: Build, settings: SuggestSettings) -> Summary:
    """Write a part of `suggestion_model` for each stored year. The summary has the years whose model is not empty."""
    store = build.store
    receipts = {year: store.receipt(SNAPSHOT.name, year) for year in store.years(SNAPSHOT)}
    sources = {year: each.fingerprint for year, each in receipts.items() if each and each.summary["citing_decisions"]}
    decisions_of = lru_cache(settings.suggest_years)(lambda year: training_decisions(read_graph(store, year), settings))
    years = []
    for year in sources:
        window = {each: source for each, source in sources.items() if 0 <= year - each < settings.suggest_years}
        part = f"{year}-{fingerprint(build.code, window, settings.model_dump())}"
        if not build.draft.reuse(SUGGESTION_MODEL, part):
            model = fit_model(year, {each: decisions_of(each) for each in window}, settings)
            build.write(SUGGESTION_MODEL, model or [], part)
        if pq.read_metadata(build.draft.path(SUGGESTION_MODEL, part)).num_rows:
            years.append(year)
    if not years:
        return {"note": "too few decisions cite articles together"}
    latest = store.read(CITING_DECISIONS, years[-1], ["adjudication_date"])["adjudication_date"]
    sizes = {str(year): store.summary(SNAPSHOT.name, year)["citing_decisions"] for year in sources}
    return {"years": years, "decisions": sizes, "learnt_until": str(pc.max(latest))}


def training_decisions(graph: Graph, settings: SuggestSettings) -> Graph:
    """The decisions that cite articles together. Rare articles are kept, which `min_citations` would hide."""
    together = (graph.sizes >= 2) & (graph.sizes <= settings.max_cited)
    return graph.take(sample_mask(graph, MAX_DECISIONS_PER_YEAR, together))


def fit_model(year: int, decisions: Mapping[int, Graph], settings: SuggestSettings) -> pa.Table | None:
    """Rows of `suggestion_model` from the decisions of each year up to this one; None if they are too few."""
    shares = {each: 0.5 ** ((year - each) / settings.suggest_half_life) for each in decisions}
    articles = _vocabulary(decisions, shares, settings.max_articles)
    if len(articles) < 2:
        return None
    counts, citing = np.zeros((len(articles), len(articles))), np.zeros(len(articles))
    for each, graph in decisions.items():
        known = graph.with_vocabulary(articles)
        citing += shares[each] * known.degrees
        # A long decision says less about any one pair of its articles.
        counts += weigh_cocitations(known, shares[each] * np.sqrt(4 / graph.sizes))
    voted, weights = _strongest(ease_weights(counts, default_penalty(counts)))
    starts = np.arange(0, voted.size + 1, voted.shape[1])
    return pa.table(
        {
            "year": np.full(len(articles), year),
            **article_columns(articles),
            "voted": pa.ListArray.from_arrays(starts, voted.ravel()),
            "weights": pa.ListArray.from_arrays(starts, weights.ravel().astype(np.float32)),
            "share": (citing / sum(shares[each] * len(graph) for each, graph in decisions.items())).astype(np.float32),
        }
    )


def _vocabulary(decisions: Mapping[int, Graph], shares: Mapping[int, float], size: int) -> list[Article]:
    citations: dict[Article, int] = defaultdict(int)
    weight: dict[Article, float] = defaultdict(float)
    for year, graph in decisions.items():
        for article, degree in zip(graph.articles, graph.degrees.tolist(), strict=True):
            citations[article] += degree
            weight[article] += degree * shares[year]
    repeated = (article for article in citations if citations[article] >= LEAST_CITATIONS)
    return sorted(sorted(repeated, key=lambda article: (-weight[article], article))[:size])


def _strongest(weights: NDArray[np.float64]) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    kept = min(WEIGHTS_PER_ARTICLE, len(weights))
    voted = np.array([np.sort(np.argpartition(np.abs(row), -kept)[-kept:]) for row in weights])
    return voted, np.take_along_axis(weights, voted, axis=1)
