"""All tables by name, and `catalog.duckdb`, whose views open them in a notebook."""

import importlib
import pkgutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import duckdb

from . import tables
from .engine import literal_path
from .files import replacing
from .schema import Table
from .store import Store


@cache
def declared_tables() -> dict[str, Table]:
    modules = [
        importlib.import_module(f"{tables.__name__}.{each.name}") for each in pkgutil.iter_modules(tables.__path__)
    ]
    found = {value.name: value for module in modules for value in vars(module).values() if isinstance(value, Table)}
    return dict(sorted(found.items()))


def write_catalog(store: Store) -> None:
    """Replace the catalogue with one that has a view of every published table. A notebook keeps its own open copy."""
    with store.home.lock("catalog"), replacing(store.home.catalog) as aside, _creating(aside) as catalog:
        for table in declared_tables().values():
            if store.keys(table):
                catalog.execute(f'CREATE VIEW "{table.name}" AS {_view(store, table)}')
                catalog.execute(f'COMMENT ON VIEW "{table.name}" IS {_text(table.description)}')


@contextmanager
def _creating(file: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    try:
        with duckdb.connect(file) as database:
            yield database
            database.execute("CHECKPOINT")  # closing would hide a failure to write
    except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        raise OSError(f"the catalogue cannot be written: {error}") from error


def _view(store: Store, table: Table) -> str:
    # A view cannot name its own database's folder, but DuckDB's default spill folder lies beside the database.
    # Going by that one lets the home be moved; the stored path serves when the catalogue is attached to another.
    spill = "current_setting('temp_directory')"
    beside = rf"regexp_replace(parse_dirpath({spill}), '([\[*?])', '[\1]', 'g')"
    opened_directly = f"ends_with({spill}, {_text(store.home.catalog.name + '.tmp')})"
    stored = _text(literal_path(store.home.root))
    root = f"CASE WHEN {opened_directly} THEN coalesce(nullif({beside}, ''), '.') ELSE {stored} END"
    by = table.partitioning
    files = _text(f"/{store.home.tables.name}/{table.name}/{'*/' if by else ''}*.parquet")
    columns = ", ".join(f'"{name}"' for name in table.whole_schema.names)
    return f"SELECT {columns} FROM read_parquet({root} || {files}, hive_partitioning = {by is not None})"


def _text(value: str) -> str:
    return str(duckdb.ConstantExpression(value))
