"""What ingestion costs at the register's size, on synthetic input: python -m benchmarks.scale [dump|texts|refresh]."""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from ua_statute_platform.evaluation.tables import EVALUATION_METRICS
from ua_statute_platform.store.files import replacing
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store
from ua_statute_platform.synthetic.corpus import YEAR_2024, Corpus
from ua_statute_platform.synthetic.tables import decisions, write_decisions

from .measuring import UA_STATUTE, measure

TEXT_BYTES = 12_000
"""The mean of the real decisions that we have."""
TO_CITATIONS = ("run", "--select", "+citations")
TO_METRICS = ("run", "--select", "+evaluation_metrics")
PANDAS = """
import sys, zipfile, pandas
member = zipfile.ZipFile(sys.argv[1]).open("documents.csv")
for number, rows in enumerate(pandas.read_csv(member, sep="\\t", dtype={"court_code": str}, chunksize=500_000)):
    for name in ("adjudication_date", "receipt_date", "date_publ"):
        rows[name] = pandas.to_datetime(rows[name].str[:10], errors="coerce")
    rows.to_parquet(f"{sys.argv[2]}/{number}.parquet", compression="zstd")
"""


@dataclass(frozen=True)
class Seconds:
    clock: float
    cpu: float


def dump(folder: Path, inputs: Path, rows: int) -> None:
    """A year's archive, then the next day's, which has 0.3% more rows and withdraws one old row in 10,000."""
    home = folder / "home"
    today = _dump_file(inputs, rows, withdrawing=False)
    tomorrow = _dump_file(inputs, rows + rows * 3 // 1000, withdrawing=True)
    baseline = _time("pandas: read, parse dates, write Parquet", [sys.executable, "-c", PANDAS, today, folder])
    first = _time(f"ingest a dump of {rows:,} rows", _command(home, "ingest", today))
    print(f"  pandas / ingest: {baseline.clock / first.clock:.1f} (CPU {baseline.cpu / first.cpu:.1f})")
    print(f"  on disk: {_megabytes(home):,.0f} MB")
    _time("ingest the next day's dump", _command(home, "ingest", tomorrow))


def texts(folder: Path, inputs: Path, sizes: list[int]) -> None:
    totals = []
    for size in sizes:
        home, file = folder / f"home-{size}", _decisions_file(inputs, size)
        steps = [
            _time(f"ingest {size:,} decisions", _command(home, "ingest", file)),
            _time("run to citations", _command(home, *TO_CITATIONS)),
            _time("run on to metrics", _command(home, *TO_METRICS)),
        ]
        assert Store(Home.locate(home)).read(EVALUATION_METRICS, 2024).num_rows
        totals.append(total := Seconds(sum(step.clock for step in steps), sum(step.cpu for step in steps)))
        print(f"  a million: {total.clock * 1e6 / size:.0f} s, CPU {total.cpu * 1e6 / size:.0f} s")
        print(f"  on disk: {_megabytes(home):,.0f} MB")
        shutil.rmtree(home)
    growth = f"{totals[-1].clock / totals[0].clock:.1f} times as long (CPU {totals[-1].cpu / totals[0].cpu:.1f})"
    print(f"{sizes[-1] / sizes[0]:.0f} times the decisions took {growth}")


def refresh(folder: Path, size: int) -> None:
    """1% more decisions in one of two years, against building all at once. Short texts and one protocol save time."""
    old, new, other = (folder / f"{name}.parquet" for name in ("old", "new", "other"))
    write_decisions(replace(_corpus(size // 100, 0), years=range(2023, 2024)), other)
    _split(decisions(_corpus(size + size // 100, 0)), size, old, new)
    refreshed, rebuilt = (Store(Home.create(folder / name)) for name in ("refreshed", "rebuilt"))
    for store in (refreshed, rebuilt):
        store.home.settings_file.write_text('protocols = ["strict"]\n', "utf-8")
    _time(f"ingest {size:,} decisions", _command(refreshed.home.root, "ingest", other, old))
    _time("run to metrics", _command(refreshed.home.root, *TO_METRICS))
    untouched = _stamps(refreshed.home.tables, "year=2023")
    _time(f"ingest {size // 100:,} more", _command(refreshed.home.root, "ingest", new))
    _time("run to citations", _command(refreshed.home.root, *TO_CITATIONS))
    _time("run on to metrics", _command(refreshed.home.root, *TO_METRICS))
    print(f"  extracted: {refreshed.summary('citations', 2024)['newly_extracted']:,}")
    assert untouched and untouched == _stamps(refreshed.home.tables, "year=2023")
    _time("rebuild: ingest", _command(rebuilt.home.root, "ingest", new, old, other))
    _time("rebuild: run to metrics", _command(rebuilt.home.root, *TO_METRICS))
    tables = sorted(table.name for table in rebuilt.home.tables.iterdir())
    for table in tables:
        assert _sorted_rows(refreshed.home.tables / table).equals(_sorted_rows(rebuilt.home.tables / table)), table
    print(f"  2023 was left untouched, and all {len(tables)} tables equal the rebuild's")


def _corpus(size: int, text_bytes: int) -> Corpus:
    return replace(YEAR_2024, decisions=size, text_bytes=text_bytes)


def _command(home: Path, *words: object) -> list[object]:
    return [*UA_STATUTE, *words, "--home", home]


def _time(what: str, command: list[object]) -> Seconds:
    """CPU seconds are shown too, since they say more than the clock on a machine that is shared."""
    cost = measure(*command)
    counts = cost.output.strip() if " added, " in cost.output else ""
    print(f"{what}: {cost.seconds:.1f} s, CPU {cost.cpu_seconds:.1f} s, {cost.peak_mb:,.0f} MB  {counts}", flush=True)
    return Seconds(cost.seconds, cost.cpu_seconds)


def _megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def _stamps(folder: Path, partition: str) -> dict[Path, int]:
    return {file: file.stat().st_mtime_ns for file in folder.glob(f"*/{partition}/*")}


def _sorted_rows(table: Path) -> pl.Series:
    files = table.rglob("*.parquet")
    return pl.concat([pl.read_parquet(file, hive_partitioning=False).hash_rows() for file in files]).sort()


def _split(tables: Iterator[pa.Table], size: int, first: Path, second: Path) -> None:
    table = next(tables)
    with pq.ParquetWriter(first, table.schema, compression="zstd") as head:
        while table.num_rows <= size:
            head.write(table)
            size, table = size - table.num_rows, next(tables)
        head.write(table.slice(0, size))
    pq.write_table(pa.concat_tables([table.slice(size), *tables]), second, compression="zstd")


def _decisions_file(inputs: Path, size: int) -> Path:
    path = inputs / f"decisions-{size}.parquet"
    if not path.exists():
        write_decisions(_corpus(size, TEXT_BYTES), path)
    return path


def _dump_file(inputs: Path, rows: int, withdrawing: bool) -> Path:
    path = inputs / f"dump-{rows}-{withdrawing}.zip"
    if not path.exists():
        with replacing(path) as aside:
            _write_dump(aside, rows, withdrawing)
    return path


def _write_dump(path: Path, rows: int, withdrawing: bool) -> None:
    """In the register's layout, with its quoting, and with a few rows of earlier years."""

    def quoted(day: pl.Expr) -> pl.Expr:
        return pl.format('"{} 00:00:00+02"', day.cast(pl.Int32).cast(pl.Date))

    def drawn(seed: int, below: int) -> pl.Expr:
        return (pl.col("row").hash(seed) % below).cast(pl.Int64)

    row = pl.col("row")
    received = 19_724 + row // 25_000
    withdrawn = (drawn(1, 10_000) == 0) & withdrawing
    link = pl.format("http://od.reyestr.court.gov.ua/files/43/{}{}.rtf", drawn(2, 10**16), drawn(3, 10**16))
    columns = {
        "doc_id": 116_000_000 + row,
        "court_code": drawn(4, 2600).cast(pl.String).str.zfill(4),
        "judgment_code": 1 + drawn(5, 6),
        "justice_kind": 1 + drawn(6, 5),
        "category_code": 40_000 + drawn(7, 1500),
        "cause_num": pl.format("{}/{}/24", drawn(8, 760), drawn(9, 9000)),
        "adjudication_date": quoted(received - pl.when(drawn(10, 200) == 0).then(drawn(11, 4000)).otherwise(2)),
        "receipt_date": quoted(received),
        "judge": pl.format('"ОСОБА_{}"', drawn(12, 5000)),
        "doc_url": pl.when(~withdrawn).then(link),
        "status": (~withdrawn).cast(pl.Int8),
        "date_publ": quoted(pl.when(withdrawn).then(20_100).otherwise(received + 1)),
    }
    with (
        ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("documents.csv", "w", force_zip64=True) as member,
    ):
        for start in range(0, rows, 500_000):
            block = pl.DataFrame({"row": np.arange(start, min(start + 500_000, rows))}).select(**columns)
            member.write(block.write_csv(separator="\t", quote_style="never", include_header=not start).encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["dump", "texts", "refresh"])
    parser.add_argument("--rows", type=int, default=9_000_000, help="of the dump")
    parser.add_argument("--decisions", type=int, nargs="+", default=[200_000, 2_000_000])
    parser.add_argument("--year", type=int, default=1_000_000, help="decisions in the year that is refreshed")
    parser.add_argument("--inputs", type=Path, help="a folder in which generated inputs are kept for the next time")
    chosen = parser.parse_args()
    for part in chosen.parts:
        with tempfile.TemporaryDirectory() as name:
            if part == "dump":
                dump(Path(name), chosen.inputs or Path(name), chosen.rows)
            elif part == "texts":
                texts(Path(name), chosen.inputs or Path(name), chosen.decisions)
            elif part == "refresh":
                refresh(Path(name), chosen.year)
            else:
                parser.error(f"no such part: {part}")


if __name__ == "__main__":
    main()
