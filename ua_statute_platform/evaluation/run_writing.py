"""The rankers' orders as TREC runs: a query a prediction, and the articles that the decision does not cite besides."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..graph.graph import Graph
from .identifiers import article_ids, query_ids
from .trec import QRELS, TrecFolder, run_name


def write_qrels(folder: TrecFolder, decisions: Graph) -> None:
    folder.add(QRELS, query_ids(decisions), "0", article_ids(decisions.articles).take(decisions.cited), "1")


def write_run(
    folder: TrecFolder, ranker: str, depth: int, loses_ties: bool, decisions: Graph, scores: NDArray[np.float64]
) -> None:
    """Ties are put in a seeded random order. A score is `depth` + 1 less the rank, so that all tools see that order."""
    rows, tag = np.arange(len(scores)), run_name(ranker)
    costs = -np.maximum(scores, np.finfo(float).min)
    hidden = costs[rows, decisions.cited]
    costs[decisions.take(decisions.citing).matrix(bool).nonzero()] = np.inf
    costs[rows, decisions.cited] = hidden + loses_ties * (np.abs(hidden) * 1e-9 + 1e-300)
    random = np.random.default_rng(decisions.cases[0])
    shuffled = random.permuted(np.tile(np.arange(scores.shape[1], dtype=np.int32), (len(rows), 1)), axis=1)
    costs = np.take_along_axis(costs, shuffled, axis=1)
    order = np.argsort(costs, axis=1)[:, :depth]
    queries, places = np.nonzero(np.take_along_axis(costs, order, axis=1) < np.inf)
    articles = article_ids(decisions.articles).take(shuffled[queries, order[queries, places]])
    ranks = pa.array(places + 1), pa.array(depth - places)
    folder.add(f"{tag}.run", query_ids(decisions).take(queries), "Q0", articles, *ranks, tag)
