"""Reading the published tables and the receipts that say how each partition was made."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import pyarrow as pa
import pyarrow.parquet as pq

from .home import Home
from .schema import Key, Table

Summary = dict[str, Any]
"""Plain JSON facts about a partition. Its `note` says why a partition holds no results."""


@dataclass(frozen=True)
class Receipt:
    fingerprint: str
    built_at: str
    settings: dict[str, Any]
    summary: Summary


@dataclass(frozen=True)
class Store:
    home: Home

    def folder(self, table: Table, key: Key = None) -> Path:
        whole = self.home.tables / table.name
        return whole / f"{table.partitioning.column}={quote(str(key))}" if table.partitioning else whole

    def files(self, table: Table, key: Key = None) -> list[Path]:
        return sorted(self.folder(table, key).glob("*.parquet"))

    def keys(self, table: Table) -> list[Key]:
        """The keys of the table's published partitions, in order."""
        by = table.partitioning
        if by is None:
            return [None] if self.files(table) else []
        folders = (self.home.tables / table.name).glob(f"{by.column}=*")
        return [*sorted(by.parse(unquote(folder.name.partition("=")[2])) for folder in folders)]

    def read(self, table: Table, key: Key = None, columns: Sequence[str] | None = None) -> pa.Table:
        """One partition; empty if it is not published."""
        names = list(columns or table.schema.names)
        parts = [pq.ParquetFile(file).read(names) for file in self.files(table, key)]
        return pa.concat_tables(parts) if parts else table.schema.empty_table().select(names)

    def read_all(self, table: Table, keys: Sequence[Key] | None = None) -> pa.Table:
        """The given partitions, or all, with the partition's column first. For tables that fit in memory."""
        parts = [table.with_key(self.read(table, key), key) for key in (self.keys(table) if keys is None else keys)]
        return pa.concat_tables([table.whole_schema.empty_table(), *parts])

    def receipt_file(self, stage: str, key: Key = None) -> Path:
        return self.home.receipts / stage / f"{quote(str('all' if key is None else key))}.json"

    def receipt(self, stage: str, key: Key = None) -> Receipt | None:
        try:
            return Receipt(**json.loads(self.receipt_file(stage, key).read_bytes()))
        except FileNotFoundError:
            return None

    def summary(self, stage: str, key: Key = None) -> Summary:
        receipt = self.receipt(stage, key)
        return receipt.summary if receipt else {}
