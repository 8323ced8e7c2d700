"""Edge lists as decisions whose content is their citations.

A decision's edges may lie anywhere in a list, or in several files of it, so an ingest gathers them on disk first.
"""

import io
from collections.abc import Iterator
from pathlib import Path

import polars as pl
import pyarrow as pa

from ..errors import InputError
from ..extraction.tables import CITATIONS
from ..sources.columns import REGISTER_CODES
from ..sources.decisions import DECISION_ROWS
from ..sources.edges import is_ukrainian, resolve_codes
from ..store.engine import connect, scan
from ..store.settings import MachineSettings

_NAMES = ["code", "edition", "article"]
"""A body is a line for each distinct edge, with these names as written and tabs between them."""
_OPTIONAL = dict.fromkeys(["edition", "cause_num", *REGISTER_CODES], pl.String()) | {
    "justice_kind": pl.Int8(),
    "synthetic": pl.Boolean(),
}
_FACTS = pl.col("cause_num", "justice_kind", "synthetic", *REGISTER_CODES).drop_nulls().last()
_DECISIONS_PER_READ = 100_000


class EdgeSpool:
    """The edges of one ingest, held in scratch files until all of them have been read."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._parts: dict[str, list[Path]] = {}

    def add(self, file: str, edges: pa.Table) -> None:
        if edges["adjudication_date"].null_count:
            raise InputError(f"{file} has no date or year column, and no year in its name as in map_year_2024.csv")
        absent = {name: pl.lit(None, kind) for name, kind in _OPTIONAL.items() if name not in edges.column_names}
        parts = self._parts.setdefault(file, [])
        source = len(self._parts)
        line = pl.concat_str([pl.col(name).cast(pl.String).fill_null("") for name in _NAMES], separator="\t")
        rows = pl.DataFrame(edges).lazy().with_columns(**absent).with_columns(text=line)
        decisions = rows.group_by("doc_id").agg(pl.col("adjudication_date").max(), _FACTS, "text")
        decisions = decisions.with_columns(_body(), pl.col("doc_id").cast(pl.String), source=source, part=len(parts))
        parts.append(self._folder / f"edges-{source}-{len(parts)}.parquet")
        encoded = io.BytesIO()  # Polars would hide a full disk's errno
        decisions.collect().write_parquet(encoded, compression="lz4")
        parts[-1].write_bytes(encoded.getbuffer())

    def abandon(self, file: str) -> None:
        if file in self._parts:
            self._parts[file] = []

    def decisions(self, settings: MachineSettings) -> Iterator[pa.Table]:
        """As DECISION_ROWS, with the body in `text`."""
        files = [part for parts in self._parts.values() for part in parts]
        if not files:
            return
        with connect(self._folder, settings) as sql:
            ordered = scan(sql, files).order("length(doc_id), doc_id, source, part")
            last = pl.DataFrame(ordered.limit(0).to_arrow_table())
            for batch in ordered.to_arrow_reader(_DECISIONS_PER_READ):
                rows = pl.concat([last, pl.DataFrame(batch)])
                unfinished = rows["doc_id"] == rows["doc_id"][-1]
                last = rows.filter(unfinished)
                yield _joined(rows.filter(~unfinished))
            yield _joined(last)


def cite_foreign_law(bodies: pl.Series) -> pl.Series:
    """Whether each body of edges is of another country's law, judged by its first and last code."""
    lines = bodies.str.split("\n").list
    first, last = (end.str.split("\t").list.first() for end in (lines.first(), lines.last()))
    ukrainian = [code for code in {*first.unique(), *last.unique()} if is_ukrainian(code)]
    return ~(first.is_in(ukrainian) | last.is_in(ukrainian))


def edge_citations(decisions: pa.Table) -> pa.Table:
    """The CITATIONS of decisions whose `text` is a body of edges."""
    names = pl.col("text").str.split_exact("\t", 2).struct.rename_fields(_NAMES)
    lines = pl.DataFrame(decisions).with_columns(pl.col("text").str.split("\n")).explode("text")
    edges = lines.with_columns(names).unnest("text").with_columns(pl.col("edition").replace("", None))
    resolved = resolve_codes(edges.to_arrow())
    count = resolved.num_rows
    unplaced = {
        "start": pa.nulls(count),
        "end": pa.nulls(count),
        "implied": pa.repeat(False, count),
        "part": pa.nulls(count),
    }
    return pa.table({name: resolved[name] for name in ("doc_id", *_NAMES)} | unplaced).cast(CITATIONS.schema)


def _joined(rows: pl.DataFrame) -> pa.Table:
    """One row a decision. An id's edges in several files are joined if the dates agree; else the later file wins."""
    if rows["doc_id"].is_duplicated().any():
        dated = rows.with_columns(pl.col("adjudication_date").max().over("doc_id", "source"))
        grouped = dated.group_by("doc_id", "adjudication_date", maintain_order=True)
        rows = grouped.agg(_FACTS, pl.col("text").str.join("\n")).with_columns(pl.col("text").str.split("\n"))
        rows = rows.with_columns(_body())
    table = rows.with_columns(pl.col("synthetic").fill_null(False), withdrawn=False).to_arrow()
    columns = [table[name] if name in table.column_names else pa.nulls(len(rows)) for name in DECISION_ROWS.names]
    return pa.table(columns, DECISION_ROWS.names).cast(DECISION_ROWS)


def _body() -> pl.Expr:
    return pl.col("text").list.unique().list.sort().list.join("\n")
