"""Running retrievers over one state, and recording the ranks of the gold passages."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..store.schema import Table
from ..text.top_k import Hits, top_k
from .overlap import gold_overlap
from .retrievers import RETRIEVERS, Search
from .scoring import steps
from .settings import HousingSettings
from .state_index import StateIndex
from .tables import HOUSING_RANKS, HOUSING_RUNS
from .transfer import origins

DEPTH = 1000


class Retrieved(NamedTuple):
    """Rows of `housing_ranks` and `housing_runs`, with the state's column."""

    ranks: pa.Table
    runs: pa.Table


def retrieve(
    questions: pa.Table,
    passages: pa.Table,
    retrievers: Sequence[str],
    examples: pa.Table,
    settings: HousingSettings,
    cache: Path,
) -> Retrieved:
    """Run the retrievers on the `questions` and `passages` of one state."""
    state, asked = questions["state"][0].as_py(), questions["question"].to_pylist()
    state_index = StateIndex(passages, settings)
    search = Search(state, state_index, origins(questions), examples, settings, cache)
    gold_ids = questions["gold"].to_pylist()
    gold = list(map(state_index.positions, gold_ids))
    facts = {
        "question_idx": questions["question_idx"],
        "cluster": questions["cluster"],
        "missing_gold": [len(ids) - len(found) for ids, found in zip(gold_ids, gold, strict=True)],
        "question_gold_overlap": gold_overlap(state_index.plain, asked, gold),
        "gold_answer_overlap": gold_overlap(state_index.plain, questions["answer"].fill_null("").to_pylist(), gold),
    }
    ranks, runs = [], []
    for name in retrievers:
        hits = _search(search, name, asked)
        ids, found = state_index.ids[hits.positions], np.isfinite(hits.scores)
        first, last = zip(*_gold_ranks(ids, found, gold_ids), strict=True)
        rows, places = np.nonzero(found)
        ranks.append(_labelled(HOUSING_RANKS, state, name, **facts, first_gold_rank=first, last_gold_rank=last))
        run = {"rank": places + 1, "statute_idx": ids[found], "score": hits.scores[found]}
        runs.append(_labelled(HOUSING_RUNS, state, name, questions["question_idx"].take(rows), **run))
    return Retrieved(pa.concat_tables(ranks), pa.concat_tables(runs))


def _labelled(table: Table, state: str, retriever: str, question_idx: pa.ChunkedArray, **columns: object) -> pa.Table:
    labels = {"state": pa.repeat(state, len(question_idx)), "retriever": pa.repeat(retriever, len(question_idx))}
    return pa.table({**labels, "question_idx": question_idx, **columns}, schema=table.whole_schema)


def _search(search: Search, retriever: str, asked: Sequence[str]) -> Hits:
    score, distinct = RETRIEVERS[retriever](search), sorted(set(asked))
    parts = [top_k(score(some), DEPTH) for some in steps(distinct)]
    row_of = {question: row for row, question in enumerate(distinct)}
    return Hits(*(np.vstack(arrays)[[row_of[question] for question in asked]] for arrays in zip(*parts, strict=True)))


def _gold_ranks(
    ids: NDArray[np.int64], found: NDArray[np.bool_], gold: Sequence[Sequence[int]]
) -> Iterator[tuple[int | None, int | None]]:
    for ranked, kept, wanted in zip(ids, found, gold, strict=True):
        ranks = (np.flatnonzero((ranked[:, None] == wanted).any(axis=1) & kept) + 1).tolist()
        yield min(ranks, default=None), ranks[-1] if len(ranks) == len(wanted) else None
