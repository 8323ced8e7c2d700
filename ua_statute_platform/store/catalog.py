"""All tables by name, and `catalog.duckdb`, whose views open them in a notebook."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from .engine import literal_path
from .features import declared_in_features
from .files import replacing
from .fingerprint import fingerprint
from .mixtures import BUILT_WITH, built_with
from .receipts import FileStamp, Receipt
from .schema import Partition, Table
from .store import Store
from .variants import recorded_variants


@cache
def declared_tables() -> dict[str, Table]:
    found = {each.name: each for each in declared_in_features("tables") if isinstance(each, Table)}
    return dict(sorted(found.items()))


def update_catalog(store: Store) -> None:
    """Give the catalogue a view of every published table, unless it has just those. A notebook keeps its open copy."""
    home = store.home
    with home.lock("catalog"):
        views = dict(_views(store, "main"))
        for name, variant in recorded_variants(home).items():
            views |= _views(variant, f"variant_{name}")
        wanted = fingerprint([(schema, table.name, table.description, view) for (schema, table), view in views.items()])
        receipt = store.receipt(home.catalog.name)
        if receipt and receipt.fingerprint == wanted and not store.damaged_file(receipt, []):
            return
        with _creating(home.catalog) as catalog:
            made = [_create_view(catalog, *named, view) for named, view in views.items()]
        if all(made):
            stamps = {home.catalog.name: FileStamp.of(home.catalog)}
            Receipt(wanted, "", {}, {}, files=stamps).save(store.receipt_file(home.catalog.name))


def _views(store: Store, schema: str) -> Iterator[tuple[tuple[str, Table], str]]:
    """A variant's schema has only the tables that are its own."""
    own = (table for table in declared_tables().values() if schema == "main" or store.variant_root(table.asset))
    tables = [table for table in own if store.keys(table)]
    labels = {table.asset: built_with(store, [table]) for table in tables if not table.written_by}
    return (((schema, table), _view(store, table, labels.get(table.asset, {}))) for table in tables)


def _create_view(catalog: duckdb.DuckDBPyConnection, schema: str, table: Table, view: str) -> bool:
    """False if the table's files cannot be read. It gets its view once it is built again."""
    try:
        catalog.execute(f"DESCRIBE {view}")
    except duckdb.Error:
        return False
    catalog.execute(f'CREATE SCHEMA IF NOT EXISTS "{schema}"')
    catalog.execute(f'CREATE OR REPLACE VIEW "{schema}"."{table.name}" AS {view}')
    catalog.execute(f'COMMENT ON VIEW "{schema}"."{table.name}" IS {_text(table.description)}')
    return True


@contextmanager
def _creating(file: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    try:
        # Made elsewhere, since DuckDB misplaces its log under a path with a question mark.
        with TemporaryDirectory(prefix="ua-statute-") as folder, replacing(file) as aside:
            with duckdb.connect(Path(folder, "draft.duckdb")) as database:
                yield database
                database.execute("CHECKPOINT")  # closing would hide a failure to write
            shutil.copyfile(Path(folder, "draft.duckdb"), aside)
    except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        raise OSError(f"the catalogue cannot be written: {error}") from error


def _view(store: Store, table: Table, labels: Mapping[Partition, str]) -> str:
    # A view cannot name its own database's folder, but DuckDB's default spill folder lies beside the database.
    # Going by that one lets the home be moved; the stored path serves when the catalogue is attached to another.
    spill = "current_setting('temp_directory')"
    beside = rf"regexp_replace(parse_dirpath({spill}), '([\[*?])', '[\1]', 'g')"
    opened_directly = f"ends_with({spill}, {_text(store.home.catalog.name + '.tmp')})"
    stored = _text(literal_path(store.home.root))
    root = f"CASE WHEN {opened_directly} THEN coalesce(nullif({beside}, ''), '.') ELSE {stored} END"
    by = table.partitioning
    files = _text(f"/{store.table_folder(table).relative_to(store.home.root).as_posix()}/{'*/' if by else ''}*.parquet")
    columns = ", ".join(f'"{name}"' for name in table.whole_schema.names)
    if by and labels:
        cases = " ".join(f"WHEN {_text(str(each.key))} THEN {_text(label)}" for each, label in labels.items())
        columns += f', CASE "{by.column}"::TEXT {cases} END AS {BUILT_WITH}'
    rows = f"FROM read_parquet({root} || {files}, hive_partitioning = {by is not None}, union_by_name = true)"
    # Files of an earlier release lack the columns that were added since.
    if nulls := ", ".join(f'NULL AS "{field.name}"' for field in table.columns if field.nullable):
        rows = f"FROM ({rows} UNION ALL BY NAME SELECT {nulls} WHERE false)"
    return f"SELECT {columns} {rows}"


def _text(value: str) -> str:
    return str(duckdb.ConstantExpression(value))
