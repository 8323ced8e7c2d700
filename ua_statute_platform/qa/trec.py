"""The questions' gold and the retrievers' runs as TREC files."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ..evaluation.trec import CASES, QRELS, trec_folder
from .retrieval import DEPTH


def write_trec(questions: pa.Table, runs: pa.Table, folder: Path) -> None:
    """Write `qrels.txt`, each question's cluster in `cases.txt`, and `RETRIEVER.run` for each retriever.

    A run's score is 1001 less the rank, since each tool breaks tied scores in its own way.
    """
    gold = questions["gold"].combine_chunks()
    with trec_folder(folder) as files:
        files.add(QRELS, questions["question_idx"].take(pc.list_parent_indices(gold)), "0", gold.flatten(), "1")
        files.add(CASES, questions["question_idx"], pc.index_in(questions["cluster"], pc.unique(questions["cluster"])))
        for name in pc.unique(runs["retriever"]).to_pylist():
            run = runs.filter(pc.field("retriever") == name)
            scores = pc.subtract(DEPTH + 1, run["rank"])
            files.add(f"{name}.run", run["question_idx"], "Q0", run["statute_idx"], run["rank"], scores, name)
