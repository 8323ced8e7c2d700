"""The ledger: a row for each id ever seen, in segments that hold one year and a range of ids.

A change rewrites only the segments that hold its ids, one at a time, so neither time nor memory follows the whole.
"""

import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl

from ..store.files import write_bytes
from ..store.home import Home
from .damage import DamagedIntakeError, content_digest, read_verified
from .manifest import Manifest, Segment, SegmentCounts
from .paths import IntakePaths
from .versions import LEDGER

SEGMENT_ROWS = 200_000
_NUMBER = pl.col("doc_id").cast(pl.Int64, strict=False).fill_null(-1).alias("number")


def read_segment(home: Home, segment: Segment) -> pl.DataFrame:
    return _decode(read_verified(segment.path(home), segment.digest))


def describe_segment(file: Path) -> Segment:
    """The manifest's entry for a file of the ledger, from the file alone."""
    return _describe(file.stem, pl.read_parquet(read_verified(file, file.stem.rpartition("-")[2])))


def require_as_listed(home: Home, segment: Segment) -> None:
    """Check an entry of a manifest that has no checksum."""
    if describe_segment(segment.path(home)) != segment:
        raise DamagedIntakeError(IntakePaths(home).manifest)


def look_up(home: Home, segments: Sequence[Segment], ids: pl.Series) -> tuple[pl.DataFrame, dict[Segment, pl.Series]]:
    """The rows for these ids, and which of the ids each segment holds."""
    wanted = ids.to_frame("doc_id").with_columns(_NUMBER).sort("number")
    numbers = wanted["number"].to_numpy()
    rows, found = [LEDGER.to_frame()], {}
    for segment in segments:
        start, end = np.searchsorted(numbers, segment.low), np.searchsorted(numbers, segment.high, "right")
        if start == end:
            continue
        near = wanted["doc_id"][int(start) : int(end)].implode()
        content = read_verified(segment.path(home), segment.digest)
        hits = pl.read_parquet(content, columns=["doc_id"])["doc_id"].is_in(near)
        if hits.any():
            rows.append(_compact(_decode(content).filter(hits)))
            found[segment] = rows[-1]["doc_id"]
    return pl.concat(rows), found


def has_withdrawals(manifest: Manifest) -> bool:
    """A decision with neither a date nor a content is a withdrawn one."""
    undated = manifest.holdings(None)
    return undated.listed > undated.decisions


def withdrawn_among(home: Home, manifest: Manifest, ids: Iterable[str]) -> set[str]:
    held, _ = look_up(home, manifest.segments_of(None), pl.Series(list(ids), dtype=pl.String))
    return set(held.filter("withdrawn")["doc_id"])


def rewrite(
    home: Home, segments: Sequence[Segment], found: dict[Segment, pl.Series], changed: pl.DataFrame
) -> list[Segment]:
    """Write the segments that these new rows call for, and return the whole new list. No file is deleted."""
    replaced = pl.concat([LEDGER.to_frame()["doc_id"], *found.values()])
    owners = np.repeat(np.arange(len(found)), [len(ids) for ids in found.values()])
    gone = pl.DataFrame({"doc_id": replaced, "owner": owners}).join(changed, on="doc_id", how="semi")
    leaving = {[*found][owner]: ids["doc_id"] for (owner,), ids in gone.partition_by("owner", as_dict=True).items()}
    by_year = changed.with_columns(year=pl.col("adjudication_date").dt.year()).partition_by(
        "year", as_dict=True, include_key=False
    )
    years = {year for (year,) in by_year} | {segment.year for segment in leaving}
    # Small segments are taken along, so that daily ingests do not leave thousands of files.
    redone = {each for each in segments if each in leaving or (each.year in years and each.rows < SEGMENT_ROWS // 4)}
    result = [segment for segment in segments if segment not in redone]
    for year in years:
        old = sorted((each for each in redone if each.year == year), key=lambda each: (each.high, each.name))
        for rows in _runs(home, old, leaving, by_year.get((year,), LEDGER.to_frame())):
            result += write_segments(home, year, rows)
    return sorted(result, key=lambda segment: (segment.year or 0, segment.low, segment.name))


def _runs(
    home: Home, old: Sequence[Segment], leaving: dict[Segment, pl.Series], new: pl.DataFrame
) -> Iterator[pl.DataFrame]:
    """The old segments' remaining rows, each with the new rows in its range of ids."""
    run: list[pl.DataFrame] = []
    for segment in old:
        if sum(map(len, run)) >= SEGMENT_ROWS // 2:
            yield pl.concat(run)
            run = []
        rows = read_segment(home, segment)
        if segment in leaving:
            rows = rows.filter(~pl.col("doc_id").is_in(leaving[segment].implode()))
        run += [rows, new.filter(segment.high >= _NUMBER)]
        new = new.filter(segment.high < _NUMBER)
    yield pl.concat([*run, new])


def write_segments(home: Home, year: int | None, rows: pl.DataFrame) -> Iterator[Segment]:
    rows = rows.sort(_NUMBER, "doc_id")
    pieces = -(-len(rows) // SEGMENT_ROWS)
    for piece in range(pieces):
        part = rows[len(rows) * piece // pieces : len(rows) * (piece + 1) // pieces]
        encoded = io.BytesIO()
        part.write_parquet(encoded, compression_level=1, statistics=False)
        segment = _describe(f"{year or 'undated'}-{content_digest(encoded.getbuffer())}", part)
        write_bytes(segment.path(home), encoded.getbuffer())
        yield segment


def _describe(name: str, rows: pl.DataFrame) -> Segment:
    low, high = rows[[0, -1]].select(_NUMBER)["number"]
    year = rows["adjudication_date"][:1].dt.year()[0]
    return Segment(
        name, year, len(rows), rows["content"].count(), low, high, _counts(rows) if "foreign" in rows else None
    )


def _counts(rows: pl.DataFrame) -> SegmentCounts:
    received = rows["receipt_date"].fill_null(rows["adjudication_date"]).dt.year().drop_nulls().unique().sort()
    uncoded = rows["doc_url"].is_not_null() & rows["court_code"].is_null() & rows["judgment_code"].is_null()
    late = rows["doc_url"].is_not_null() & (rows["receipt_date"].dt.year() != rows["adjudication_date"].dt.year())
    return SegmentCounts(int(rows["foreign"].sum()), int(uncoded.sum()), tuple(received), int(late.sum()))


def _decode(content: bytes) -> pl.DataFrame:
    """Segments of store format 1 lack some columns."""
    rows = pl.read_parquet(content)
    return rows.with_columns(
        pl.lit(None, kind).alias(name) for name, kind in LEDGER.items() if name not in rows
    ).select(LEDGER.names())


def _compact(rows: pl.DataFrame) -> pl.DataFrame:
    """Filtered strings still point into their segment's buffers, which would keep every segment in memory."""
    return rows if len(rows) > SEGMENT_ROWS // 8 else pl.DataFrame(rows.to_arrow())
