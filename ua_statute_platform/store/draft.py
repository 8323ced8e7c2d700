"""A partition being written aside, to be validated and then published."""

import shutil
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from .files import Rows, write_parquet
from .receipts import FileStamp, Receipt, Summary
from .recipes import Recipe
from .schema import Key, Table
from .store import Store, is_readable


def draft_folder(store: Store, asset: str, key: Key) -> Path:
    return (store.variant_root(asset) or store.home.scratch) / "drafts" / asset / quote(str(key))


class Draft:
    """The next version of one partition. Its maker holds the partition's lock."""

    def __init__(self, store: Store, recipe: Recipe, key: Key, reuses: bool = True) -> None:
        self._store, self._recipe, self._key = store, recipe, key
        self.reuses = reuses
        self._folder = draft_folder(store, recipe.name, key)
        self._parts: dict[Table, set[Path]] = {table: set() for table in recipe.tables}
        self._earlier = store.receipt(recipe.name, key) if reuses else None
        self._reused: dict[Path, FileStamp] = {}
        # Of an interrupted draft, only the tables' parts can be used again.
        shutil.rmtree(self._folder / "files" if reuses else self._folder, ignore_errors=True)

    def path(self, table: Table, part: str = "data") -> Path:
        """Count a part into the draft and say where it lies, for a worker process to `write_parquet` to."""
        path = self._folder / table.name / f"{part}.parquet"
        path.parent.mkdir(parents=True, exist_ok=True)
        self._parts[table].add(path)
        self._reused.pop(path, None)
        return path

    def place(self, published: Path) -> Path:
        """Where to write one of the asset's `files`, or something inside one that is a folder."""
        path = self._folder / "files" / published.relative_to(self._store.home.root)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def write(self, table: Table, rows: Rows, part: str = "data") -> int:
        return write_parquet(self.path(table, part), table.schema, rows)

    def published(self, table: Table, part: str) -> Path | None:
        """That part of the published version, if it is there undamaged."""
        file = self._store.folder(table, self._key) / f"{part}.parquet"
        return file if (stamp := self._stamp(file)) and stamp.matches(file) else None

    def published_summary(self) -> Summary:
        return self._earlier.summary if self._earlier else {}

    def published_parts(self, table: Table) -> list[str]:
        return [file.stem for file in self._store.files(table, self._key)]

    def reuse(self, table: Table, part: str) -> bool:
        """Take a part from the published version or an interrupted draft. The name must determine the content."""
        path = self.path(table, part)
        if (published := self.published(table, part)) and (stamp := self._stamp(published)):
            path.unlink(missing_ok=True)
            path.hardlink_to(published)
            self._reused[path] = stamp
            return True
        return is_readable(path)

    def keep_published(self) -> Summary | None:
        """Take the published version over as it is, and return its summary; None if it is missing or damaged."""
        if not self._earlier:
            return None
        parts = {table: self.published_parts(table) for table in self._parts}
        folders = [self._store.folder(table, self._key) for table in parts]
        if not all(parts.values()) or (self._earlier.files and self._store.damaged_file(self._earlier, folders)):
            return None
        for table, folder in zip(parts, folders, strict=True):
            for part in parts[table]:
                shutil.copyfile(folder / f"{part}.parquet", self.path(table, part))
        return self._earlier.summary

    def files(self, table: Table) -> list[Path]:
        """The table's files so far; one that got no rows has an empty file, so that it can be queried."""
        if not self._parts[table]:
            self.write(table, [])
        return sorted(self._parts[table])

    def publish(self, receipt: Receipt) -> Receipt:
        """Swap the files in, and then the receipt. After a crash between the two, they disagree and are redone."""
        root = self._store.home.root
        for table in self._parts:
            wanted = self.files(table)
            for leftover in set(wanted[0].parent.iterdir()).difference(wanted):
                leftover.unlink()
        moves = {self._folder / table.name: self._store.folder(table, self._key) for table in self._parts}
        moves |= {self.place(root / name): root / name for name in self._recipe.files}
        stamps = {
            (published / file.relative_to(drafted)).relative_to(root).as_posix(): self._reused.get(file)
            or FileStamp.of(file)
            for drafted, published in moves.items()
            for file in sorted([drafted, *drafted.rglob("*")])
            if file.is_file()
        }
        retired = self._folder / ".retired"
        shutil.rmtree(retired, ignore_errors=True)
        retired.mkdir(parents=True)
        for drafted, published in moves.items():
            published.parent.mkdir(parents=True, exist_ok=True)
            if published.exists():
                published.rename(retired / drafted.name)
            if drafted.exists():
                drafted.rename(published)
        self.discard()
        receipt = replace(receipt, files=stamps)
        receipt.save(self._store.receipt_file(self._recipe.name, self._key))
        return receipt

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _stamp(self, published: Path) -> FileStamp | None:
        name = published.relative_to(self._store.home.root).as_posix()
        return self._earlier.files.get(name) if self._earlier else None
