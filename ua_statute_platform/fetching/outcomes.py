"""What became of the addresses that were tried: which are dead, and which gave a decision that the benchmark can use.

It holds ids and addresses, and no text. If it is lost, addresses are only tried again and texts read again.
"""

import shutil
import time
from collections.abc import Sequence
from pathlib import Path

import duckdb
import pyarrow as pa

from ..store.engine import scan
from ..store.files import write_parquet
from ..store.home import Home
from ..store.store import is_readable

DEAD, USABLE, UNUSABLE = "dead", "usable", "unusable"
OUTCOMES = pa.schema({"doc_id": pa.string(), "doc_url": pa.string(), "outcome": pa.string(), "noted": pa.int64()})


class Outcomes:
    """One year's, as files that are only ever added to, and merged when the year is next opened."""

    def __init__(self, home: Home, year: int) -> None:
        self._folder = home.downloads / "outcomes" / str(year)

    def forget(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def add(self, rows: Sequence[tuple[str, str | None, str]]) -> None:
        if rows:
            noted = time.time_ns()
            table = pa.Table.from_pylist(
                [dict(zip(OUTCOMES.names, (*row, noted), strict=True)) for row in rows], OUTCOMES
            )
            write_parquet(self._folder / f"{noted}.parquet", OUTCOMES, table)

    def latest(self, sql: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyRelation:
        """A row for each decision."""
        files = sorted(self._folder.glob("*.parquet"))
        sound: list[Path] = list(filter(is_readable, files))
        if len(files) > 1 or sound != files:
            merged = self._folder / f"{time.time_ns()}.parquet"
            (scan(sql, sound) if sound else sql.from_arrow(OUTCOMES.empty_table())).create_view("parts")
            newest = "SELECT * FROM parts QUALIFY row_number() OVER (PARTITION BY doc_id ORDER BY noted DESC) = 1"
            write_parquet(merged, OUTCOMES, sql.sql(newest).to_arrow_reader())
            for file in files:
                file.unlink()
            sound = [merged]
        return scan(sql, sound) if sound else sql.from_arrow(OUTCOMES.empty_table())
