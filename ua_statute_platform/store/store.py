"""Reading the published tables and their receipts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from .home import Home
from .receipts import Receipt, Summary
from .schema import Key, Partition, Table


@dataclass(frozen=True)
class Store:
    home: Home
    visible: frozenset[Partition] | None = None
    """If given, every other partition reads as absent. That keeps a build from seeing one that is out of date."""

    places: frozenset[tuple[str, str]] = frozenset()
    """For a variant, the assets that are its own and not the home's, each with its folder among the variants'."""

    def variant_root(self, asset: str) -> Path | None:
        """Where a variant's own tables and receipts of the asset lie; None if they are the home's."""
        return next((self.home.variants / place for name, place in self.places if name == asset), None)

    def table_folder(self, table: Table) -> Path:
        return (self.variant_root(table.asset) or self.home.root) / self.home.tables.name / table.name

    def folder(self, table: Table, key: Key = None) -> Path:
        whole = self.table_folder(table)
        return whole / f"{table.partitioning.column}={quote(str(key))}" if table.partitioning else whole

    def files(self, table: Table, key: Key = None) -> list[Path]:
        return sorted(self.folder(table, key).glob("*.parquet")) if self._shows(table.asset, key) else []

    def keys(self, table: Table) -> list[Key]:
        """The keys of the table's published partitions, in order, including those that have lost their files."""
        by = table.partitioning
        if by is None:
            return [None] if self.files(table) or self.receipt(table.asset) else []
        names = {each.name.partition("=")[2] for each in self.table_folder(table).glob(f"{by.column}=*")}
        names |= {each.stem for each in self.receipt_file(table.asset).parent.glob("*.json")}
        return [key for key in sorted(by.parse(unquote(name)) for name in names) if self._shows(table.asset, key)]

    def years(self, table: Table) -> list[int]:
        """`keys`, for a table that is partitioned by year."""
        return [key for key in self.keys(table) if isinstance(key, int)]

    def read(self, table: Table, key: Key = None, columns: Sequence[str] | None = None) -> pa.Table:
        """One partition; empty if it is not published."""
        names = list(columns or table.schema.names)
        parts = [table.completed(pq.ParquetFile(file).read(names)).select(names) for file in self.files(table, key)]
        return pa.concat_tables(parts) if parts else table.schema.empty_table().select(names)

    def read_all(self, table: Table, keys: Sequence[Key] | None = None) -> pa.Table:
        """The given partitions, or all, with the partition's column first. For tables that fit in memory."""
        parts = [table.with_key(self.read(table, key), key) for key in (self.keys(table) if keys is None else keys)]
        return pa.concat_tables([table.whole_schema.empty_table(), *parts])

    def receipt_file(self, asset: str, key: Key = None) -> Path:
        receipts = (self.variant_root(asset) or self.home.root) / self.home.receipts.name
        return receipts / asset / f"{quote(str('all' if key is None else key))}.json"

    def receipt(self, asset: str, key: Key = None) -> Receipt | None:
        return Receipt.load(self.receipt_file(asset, key)) if self._shows(asset, key) else None

    def summary(self, asset: str, key: Key = None) -> Summary:
        receipt = self.receipt(asset, key)
        return receipt.summary if receipt else {}

    def damaged_file(self, receipt: Receipt, folders: Sequence[Path]) -> Path | None:
        """A file that the receipt lists and that is lost or changed, or one in the tables' folders that it does not."""
        listed = {self.home.root / name: stamp for name, stamp in receipt.files.items()}
        strays = (file for folder in folders for file in folder.glob("*.parquet") if file not in listed)
        return next((file for file, stamp in listed.items() if not stamp.matches(file)), None) or next(strays, None)

    def require_whole(self, *tables: Table) -> None:
        """Refuse a table that has a damaged partition. For readers outside a build, which nothing has checked for."""
        for table in tables:
            for key in self.keys(table):
                if damaged := self._damage(table, key):
                    raise InputError(f"{damaged} is missing or damaged: `ua-statute run` builds it again")

    def _damage(self, table: Table, key: Key) -> Path | None:
        receipt, folder = self.receipt(table.asset, key), self.folder(table, key)
        if receipt is None:
            return self.receipt_file(table.asset, key)
        if receipt.files:
            return self.damaged_file(receipt, [folder])
        # Release 0.1 listed no files.
        files = self.files(table, key)
        return next((file for file in files if not is_readable(file)), None) if files else folder

    def _shows(self, asset: str, key: Key) -> bool:
        return self.visible is None or (asset, key) in self.visible


def is_readable(file: Path) -> bool:
    """Whether a Parquet file reads to its end, with the checksums of its pages right."""
    try:
        with pq.ParquetFile(file, page_checksum_verification=True) as parquet:
            return sum(map(len, parquet.iter_batches())) == int(parquet.metadata.num_rows)
    except (OSError, ValueError):
        return False
