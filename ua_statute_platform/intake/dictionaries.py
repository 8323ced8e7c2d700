"""Each dump's dictionaries: storing them, and naming a decision's codes by those of the dump that lists it.

The register has given some category codes a new meaning, so one dictionary cannot serve all years.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..sources.dictionaries import DICTIONARY_ROWS, Dictionary
from ..store.home import Home
from .damage import read_verified
from .manifest import Manifest, dump_year
from .paths import DICTIONARY_PREFIX, IntakePaths
from .statute_files import write_reference_file

STANDING_NAMES = {
    "judgment_forms": {
        1: "Вирок",
        2: "Постанова",
        3: "Рішення",
        4: "Судовий наказ",
        5: "Ухвала",
        6: "Окрема ухвала",
        7: "Додаткове рішення",
        10: "Окрема думка",
    },
    "instances": {1: "Касаційна", 2: "Апеляційна", 3: "Перша"},
}
"""For the register's decisions that came without its dictionaries."""

_NAMED = """
WITH entries AS (
    SELECT DISTINCT ON (received, dictionary, key) *, ltrim(code, '0') AS key FROM dictionary_entries
    ORDER BY standing, code
), decisions AS (
    SELECT *, if("foreign", NULL, year(coalesce(receipt_date, adjudication_date))) AS received FROM coded_decisions
)
SELECT d.*, court.name AS court, court.instance_code, court.region_code,
    coalesce(form.name, judgment_code) AS form, coalesce(category.name, category_code) AS category,
    coalesce(instance.name, court.instance_code) AS instance, coalesce(region.name, court.region_code) AS region
FROM decisions AS d
"""
_LOOK_UPS = {
    "court": ("courts", "court_code"),
    "form": ("judgment_forms", "judgment_code"),
    "category": ("cause_categories", "category_code"),
    "instance": ("instances", "court.instance_code"),
    "region": ("regions", "court.region_code"),
}


class DumpDictionaries:
    """The dictionaries of one ingest, by the zip or folder in which they lie, until its year is known."""

    def __init__(self) -> None:
        self._rows: dict[PurePath, list[pa.Table]] = {}
        self._years: dict[PurePath, int] = {}

    def add(self, dictionary: Dictionary) -> None:
        self._rows.setdefault(PurePath(dictionary.file).parent, []).append(dictionary.rows)

    def note_listing(self, file: str, rows: pa.Table) -> None:
        """A dump holds what was received in its year."""
        if (folder := PurePath(file).parent) not in self._years and rows["receipt_date"].null_count < len(rows):
            self._years[folder] = pc.mode(pc.year(rows["receipt_date"]))[0]["mode"].as_py()

    def by_year(self) -> list[tuple[int, pa.Table]]:
        """With 0 for those of no known dump."""
        named = {folder: re.findall(r"edrsr_data_(\d{4})", str(folder)) for folder in self._rows}
        years = {folder: int(found[-1]) if found else self._years.get(folder, 0) for folder, found in named.items()}
        return [(years[folder], pa.concat_tables(rows)) for folder, rows in self._rows.items()]


def merge_dictionaries(home: Home, listed: Mapping[str, str], year: int, rows: pa.Table) -> dict[str, str]:
    """Write the year's file with these entries in place of the same ones held, and return the new list of files."""
    earlier = [name for name in listed if dump_year(name) == year]
    entries = [row for name in earlier for row in _read(home, name, listed[name]).to_pylist()] + rows.to_pylist()
    merged = {(row["dictionary"], row["code"].lstrip("0")): row for row in entries}
    table = pa.Table.from_pylist([merged[key] for key in sorted(merged)], DICTIONARY_ROWS)
    name, digest = write_reference_file(IntakePaths(home).dictionaries, f"{DICTIONARY_PREFIX}{year}", table)
    return dict(sorted({**{each: listed[each] for each in listed if each not in earlier}, name: digest}.items()))


def with_names(
    sql: duckdb.DuckDBPyConnection, decisions: duckdb.DuckDBPyRelation, home: Home, manifest: Manifest, year: int
) -> duckdb.DuckDBPyRelation:
    """The ledger's rows for the year, with the names of `raw_decisions`. An unknown code is its own name."""
    standing = [(name, str(code), each) for name, names in STANDING_NAMES.items() for code, each in names.items()]
    fallback = pa.Table.from_pylist(
        [dict(zip(DICTIONARY_ROWS.names, row, strict=False)) for row in standing], DICTIONARY_ROWS
    )
    entries = []
    for received, file in manifest.dictionaries_of(year).items():
        tables: Sequence[pa.Table] = [fallback, *([_read(home, file, manifest.dictionaries[file])] if file else [])]
        entries += [
            rows.append_column("received", pa.repeat(received, len(rows))).append_column(
                "standing", pa.repeat(rows is fallback, len(rows))
            )
            for rows in tables
        ]
    sql.register("dictionary_entries", pa.concat_tables(entries))
    decisions.create_view("coded_decisions")
    joins = (
        f"LEFT JOIN entries AS {alias} ON {alias}.dictionary = '{name}' AND {alias}.received = d.received "
        f"AND {alias}.key = ltrim({code}, '0')"
        for alias, (name, code) in _LOOK_UPS.items()
    )
    return sql.sql(_NAMED + "\n".join(joins))


def _read(home: Home, name: str, digest: str) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(read_verified(IntakePaths(home).dictionaries / name, digest))).read()
