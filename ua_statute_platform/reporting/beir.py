"""A year of the benchmark in BEIR's layout: the articles as a corpus, a query a prediction, and the hidden article."""

from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..evaluation.identifiers import article_ids, query_ids
from ..evaluation.protocols import FORWARD
from ..evaluation.trec import write_lines
from ..graph.articles import article_columns
from ..graph.graph import Graph
from ..graph.snapshot import sample_mask
from ..intake.article_texts import ArticleTexts
from ..store.json_lines import write_json_lines

DECISIONS_PER_WRITE = 2000


def write_beir(folder: Path, year: int, snapshot: Graph, texts: ArticleTexts, most: int | None) -> int:
    """Write the queries of at most so many decisions, and return how many there are."""
    (folder / "qrels").mkdir(parents=True)
    with (folder / "corpus.jsonl").open("wb") as file:
        write_json_lines(_corpus(snapshot, texts, date(year, 7, 1)), file)
    kept = sample_mask(snapshot, most)
    asked, (split,) = snapshot.take(kept), FORWARD.splits(snapshot)
    later = split.scored[kept]
    with (folder / "queries.jsonl").open("wb") as file:
        for batch, rows in asked.in_batches(DECISIONS_PER_WRITE):
            write_json_lines(_queries(batch, later[rows]), file)
    for name, decisions in (("test", asked), ("forward", asked.take(later))):
        queries, hidden = query_ids(decisions), article_ids(snapshot.articles).take(decisions.cited)
        with (folder / "qrels" / f"{name}.tsv").open("wb") as file:
            file.write(b"query-id\tcorpus-id\tscore\n")
            write_lines(file, queries, hidden, "1", separator="\t")
        with (folder / "qrels" / f"{name}.txt").open("wb") as file:
            write_lines(file, queries, "0", hidden, "1")
        # The hub reads all of a data set's files in one format.
        with (folder / "qrels" / f"{name}.jsonl").open("wb") as file:
            write_json_lines(
                pa.table({"query-id": queries, "corpus-id": hidden, "score": np.ones(len(hidden), int)}), file
            )
    return len(asked.cited)


def _corpus(snapshot: Graph, texts: ArticleTexts, day: date) -> pa.Table:
    found = [texts.find(*article, day) for article in snapshot.articles]
    columns = article_columns(snapshot.articles)
    return pa.table(
        {
            "_id": article_ids(snapshot.articles),
            "title": [
                f"{article.code} {article.number}" + (f". {wording.title}" if wording and wording.title else "")
                for article, wording in zip(snapshot.articles, found, strict=True)
            ],
            "text": [wording.text if wording else "" for wording in found],
            "metadata": pa.StructArray.from_arrays(columns.values(), list(columns)),
        }
    )


def _queries(decisions: Graph, later: NDArray[np.bool_]) -> pa.Table:
    contexts = decisions.leave_one_out()
    names = pa.array(f"{article.code} {article.number}" for article in decisions.articles)
    metadata = {
        "context": pa.ListArray.from_arrays(contexts.starts, article_ids(decisions.articles).take(contexts.cited)),
        "fold": pa.array(contexts.folds),
        "forward": pa.array(later[decisions.citing]),
        "decision": contexts.ids,
        "date": pa.array(contexts.dates).cast(pa.string()),
    }
    text = pc.binary_join(pa.ListArray.from_arrays(contexts.starts, names.take(contexts.cited)), "; ")
    described = pa.StructArray.from_arrays(metadata.values(), list(metadata))
    return pa.table({"_id": query_ids(decisions), "text": text, "metadata": described})
