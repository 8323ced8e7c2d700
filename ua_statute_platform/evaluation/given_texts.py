"""The texts that `evaluate` is given beside an edge list: of its decisions, and of the articles."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..errors import InputError
from ..graph.graph import Graph
from ..intake.article_texts import ArticleTexts
from ..intake.tables import STATUTE_ARTICLES
from ..intake.wordings import wording_spans
from ..ranking.wordings import Statutes
from ..sources.inputs import Inputs
from ..sources.reading import OnRejected, read_decisions, read_statutes
from ..sources.settings import InputSettings
from .queries import TEXTS_PER_READ, as_queries
from .text_running import SnapshotTexts


class GivenTexts:
    def __init__(
        self, texts: Inputs, statutes: Inputs, wanted: pa.Array, limits: InputSettings, on_rejected: OnRejected
    ) -> None:
        """Only the texts of the `wanted` decisions are kept. Of several for one decision, the last counts."""
        rows = pa.table({"doc_id": pa.array([], pa.string()), "text": pa.array([], pa.large_string())})
        if texts is not None:
            chunks = (each.select(rows.column_names) for each in read_decisions(texts, limits, on_rejected))
            kept = (chunk.cast(rows.schema).filter(pc.field("doc_id").isin(wanted)) for chunk in chunks)
            rows = pa.concat_tables([rows, *kept])
            if not len(rows):
                raise InputError(f"no text is of a decision of the snapshot, whose ids are such as {wanted[0]}")
        self._ids, self._texts = rows["doc_id"].combine_chunks()[::-1], rows["text"].combine_chunks()
        self._held = ArticleTexts(_wordings(statutes, limits, on_rejected))

    def of(self, snapshot: Graph, latest_wordings: bool, cache: Path) -> SnapshotTexts:
        days = snapshot.dates[~np.isnat(snapshot.dates)]
        span = (date.max, date.max) if latest_wordings or not len(days) else (days.min().item(), days.max().item())
        readable = np.asarray(pc.is_in(snapshot.ids, self._ids), bool)
        return SnapshotTexts(readable, self._read, Statutes(self._held, snapshot.articles, *span), cache)

    def _read(self, decisions: Graph) -> Iterator[list[str]]:
        for batch, _ in decisions.in_batches(TEXTS_PER_READ):
            rows = pc.subtract(len(self._ids) - 1, pc.index_in(batch.ids, self._ids))
            yield as_queries(self._texts.take(rows).to_pylist(), batch)


def _wordings(statutes: Inputs, limits: InputSettings, on_rejected: OnRejected) -> pa.Table:
    if statutes is None:
        return STATUTE_ARTICLES.schema.empty_table()
    with TemporaryDirectory(prefix="ua-statute-") as folder, duckdb.connect(config={"temp_directory": folder}) as sql:
        pq.write_table(read_statutes(statutes, limits, on_rejected), file := Path(folder, "statutes.parquet"))
        return wording_spans(sql, [file])
