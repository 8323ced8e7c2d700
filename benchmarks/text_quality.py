"""MRR of the text rankers on real decisions against the real articles, with the model-labelled citations as gold.

The default ranker's design was chosen on the development half; the held-out half took no part in it.
"""

import argparse
import hashlib
import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ua_statute_platform.codes.catalogue import CODES, CONSTITUTION
from ua_statute_platform.evaluation.intervals import estimate_mean, interval, resample_mean
from ua_statute_platform.evaluation.queries import as_query
from ua_statute_platform.evaluation.scoring import rank_from_texts
from ua_statute_platform.graph.edges import graph_from_edges
from ua_statute_platform.graph.graph import Graph
from ua_statute_platform.intake.article_texts import ArticleTexts
from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.orchestration.running import run
from ua_statute_platform.ranking.catalogue import ranker_class
from ua_statute_platform.ranking.ranker import Training
from ua_statute_platform.ranking.settings import TextRankerSettings
from ua_statute_platform.ranking.text_ranker import DecisionTexts, TextTraining
from ua_statute_platform.ranking.wordings import Statutes, articles_in_force
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store

from .measuring import reference_data

RIVALS = ("all", "cited")
"""Every article in force in the decision's year; or only those of them that some decision of the sample cites."""


def real_articles(folder: Path) -> ArticleTexts:
    store = Store(Home.create(folder))
    ingest(sorted((reference_data() / "statutes").glob("*.parquet")), store.home)
    run(folder, select="statute_articles")
    return ArticleTexts.stored(store)


def real_decisions(held: ArticleTexts) -> tuple[Graph, dict[str, str]]:
    """The labelled citations of articles that have a text, and each decision as a query."""
    texts, labels = (
        {str(row["doc_id"]): row for row in map(json.loads, (reference_data() / file).read_bytes().splitlines())}
        for file in ("decisions/decisions.jsonl", "decisions/citations.model-labelled.jsonl")
    )
    known, edges = held.keys, []
    for doc_id, label in labels.items():
        day = date.fromisoformat(texts[doc_id]["adjudication_date"][:10])
        for code, article in map(str.split, label["explicit"] + label["implied"]):
            edition = CODES[code].edition_on(day).name
            if code != CONSTITUTION and (code, edition, article) in known:
                edges.append(dict(doc_id=doc_id, adjudication_date=day, code=code, edition=edition, article=article))  # noqa: C408
    return graph_from_edges(pa.Table.from_pylist(edges)), {key: as_query(row["text"]) for key, row in texts.items()}


def reciprocal_ranks(
    held: ArticleTexts, graph: Graph, queries: Mapping[str, str], cache: Path, dense: list[str]
) -> Iterator[tuple[str, str, list[str], NDArray[np.float64]]]:
    """Year by year: the rivals, the ranker, each prediction's decision and its reciprocal rank."""
    for year in np.unique(graph.years).tolist():
        span, decisions = (date(year, 1, 1), date(year, 12, 31)), graph.take(graph.years == year)
        own = {decisions.articles[place] for place in decisions.cited}
        everything = sorted(own | {each for each in articles_in_force(held, *span) if each.code != CONSTITUTION})
        ids = decisions.ids.cast(pa.string()).to_pylist()
        texts = [queries[doc_id] for doc_id in ids]
        for rivals, articles in zip(RIVALS, (everything, sorted({*everything} & {*graph.articles})), strict=True):
            scored = DecisionTexts.of(decisions.with_vocabulary(articles), texts)
            none = scored.take(np.zeros(len(scored), bool))
            statutes, no_citations = Statutes(held, articles, *span), partial(Training.of, none.graph)
            training = TextTraining(statutes, none, no_citations, TextRankerSettings(), cache)
            for name in ("bm25_paper", "bm25", *(["dense"] if rivals in dense else [])):
                ranks = rank_from_texts(training.fitted(ranker_class(name)), scored)
                yield rivals, name, np.repeat(ids, scored.graph.sizes).tolist(), ranks.reciprocal()


def is_held_out(doc_id: str) -> bool:
    return int(hashlib.md5(doc_id.encode(), usedforsecurity=False).hexdigest(), 16) % 2 == 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dense", nargs="*", choices=RIVALS, default=["cited"], help="`all` embeds 15,000 articles")
    dense = parser.parse_args().dense
    values: dict[tuple[str, str], list[float]] = defaultdict(list)
    owners: dict[tuple[str, str], list[str]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        held = real_articles(Path(folder, "home"))
        cache = Path(folder, "cache")
        for rivals, ranker, ids, reciprocal in reciprocal_ranks(held, *real_decisions(held), cache, dense):
            values[rivals, ranker] += reciprocal.tolist()
            owners[rivals, ranker] += ids
    for (rivals, ranker), ids in owners.items():
        held_out = np.array([is_held_out(doc_id) for doc_id in ids])
        for half, kept in {"held-out": held_out, "development": ~held_out, "both": held_out | ~held_out}.items():
            cases = np.array(ids)[kept]
            ours, papers = (np.array(values[rivals, name])[kept] for name in (ranker, "bm25_paper"))
            mrr = estimate_mean(ours, cases)
            low, high = interval(resample_mean(ours, cases) / resample_mean(papers, cases))
            print(
                f"{rivals:5} {ranker:10} {half:11} {len(set(cases)):3} decisions {len(cases):3} predictions  "
                f"MRR {mrr.value:.3f} [{mrr.low:.3f}, {mrr.high:.3f}]  "
                f"{mrr.value / papers.mean():.2f} [{low:.2f}, {high:.2f}] times the paper's"
            )


if __name__ == "__main__":
    main()
