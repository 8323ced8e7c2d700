"""Runs and gold as TREC files, for trec_eval and its kin."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from ..store.files import replacing
from .retrieval import DEPTH


def write_trec(questions: pa.Table, runs: pa.Table, folder: Path) -> None:
    """Write `qrels.txt`, and `RETRIEVER.run` for each retriever.

    A run's score is 1001 less the rank, since each tool breaks tied scores in its own way.
    """
    gold = questions["gold"].combine_chunks()
    _write(folder / "qrels.txt", questions["question_idx"].take(pc.list_parent_indices(gold)), "0", gold.flatten(), "1")
    for name in pc.unique(runs["retriever"]).to_pylist():
        run = runs.filter(pc.field("retriever") == name)
        scores = pc.subtract(DEPTH + 1, run["rank"])
        _write(folder / f"{name}.run", run["question_idx"], "Q0", run["statute_idx"], run["rank"], scores, name)


def _write(path: Path, *fields: pa.Array | pa.ChunkedArray | str) -> None:
    columns = [pa.repeat(field, len(fields[0])) if isinstance(field, str) else field for field in fields]
    options = arrow_csv.WriteOptions(include_header=False, delimiter=" ", quoting_style="none")
    # Without a header, Arrow's writer emits stray bytes for an empty first chunk.
    rows = pa.table(columns, names=list(map(str, range(len(columns))))).combine_chunks()
    with replacing(path) as aside:
        arrow_csv.write_csv(rows, aside, options)
