"""A partition being written aside, to be validated and then published."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from urllib.parse import quote

from .files import Rows, write_parquet, write_text
from .schema import Key, Table
from .store import Receipt, Store


class Draft:
    """The next version of one stage's tables for one key. Its maker holds the partition's lock."""

    def __init__(self, store: Store, stage: str, key: Key, tables: Sequence[Table]) -> None:
        self._store, self._stage, self._key = store, stage, key
        self._folder = store.home.scratch / "drafts" / stage / quote(str(key))
        self._parts: dict[Table, set[Path]] = {table: set() for table in tables}

    def path(self, table: Table, part: str = "data") -> Path:
        """Count a part into the draft and say where it lies, for a worker process to `write_parquet` to."""
        path = self._folder / table.name / f"{part}.parquet"
        path.parent.mkdir(parents=True, exist_ok=True)
        self._parts[table].add(path)
        return path

    def write(self, table: Table, rows: Rows, part: str = "data") -> int:
        return write_parquet(self.path(table, part), table.schema, rows)

    def reuse(self, table: Table, part: str) -> bool:
        """Take a part from the published version or an interrupted draft. The name must determine the content."""
        path = self.path(table, part)
        published = self._store.folder(table, self._key) / path.name
        if published.exists() and not path.exists():
            path.hardlink_to(published)
        return path.exists()

    def files(self, table: Table) -> list[Path]:
        """The table's files so far; one that got no rows has an empty file, so that it can be queried."""
        if not self._parts[table]:
            self.write(table, [])
        return sorted(self._parts[table])

    def publish(self, receipt: Receipt) -> None:
        """Swap the tables in. The receipt goes first and comes back last, so a crash leaves work to redo."""
        receipt_text = json.dumps(asdict(receipt), ensure_ascii=False, indent=1)
        for table in self._parts:
            wanted = self.files(table)
            for leftover in set(wanted[0].parent.iterdir()).difference(wanted):
                leftover.unlink()
        retired = self._folder / ".retired"
        shutil.rmtree(retired, ignore_errors=True)
        retired.mkdir(parents=True)
        receipt_file = self._store.receipt_file(self._stage, self._key)
        receipt_file.unlink(missing_ok=True)
        for table in self._parts:
            published = self._store.folder(table, self._key)
            published.parent.mkdir(parents=True, exist_ok=True)
            if published.exists():
                published.rename(retired / table.name)
            (self._folder / table.name).rename(published)
        self.discard()
        write_text(receipt_file, receipt_text)

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
