"""Rows that were not stored, kept in the home as JSON Lines, and blanked when their decision is withdrawn.

Each kept row lists its `owners`, the decisions whose words it may hold. A row with no readable id may be anyone's: it
is blanked as soon as the home has a withdrawal, unless it came through the inbox and so is the user's only copy.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pyarrow as pa
import xxhash

from ..sources.chunks import Rejection
from ..store.files import replacing
from ..store.home import Home
from .ledger import has_withdrawals, withdrawn_among
from .manifest import Manifest
from .paths import IntakePaths, names_in

_EXAMPLES = 5
_FOLDERS = re.compile(r"^.*[/\\](?=[^/\\]*\.zip/)|^(?!.*\.zip/).*[/\\]", re.IGNORECASE | re.DOTALL)
_ID = re.compile(r"(?=.*\d)[\w:/.-]{1,64}", re.ASCII)
_REGISTER_ID = re.compile(r"\d{6,}")
_OUTRANKED = "another version of this decision stands, so this text was not stored"
_QUOTED = re.compile(r"""['"«].*['"»]|[^ -~]+""", re.DOTALL)


class RejectedRows:
    """One ingest's rejected rows. With `only_copy`, their files are about to be deleted."""

    def __init__(self, draft: Path, only_copy: bool = False) -> None:
        self.count = 0
        self.examples: list[Rejection] = []
        self._draft, self._only_copy = draft, only_copy
        self._file_start = ("", 0, 0)
        draft.touch()

    def add(self, file: str, rejections: list[Rejection]) -> None:
        if not rejections:
            return
        if file != self._file_start[0]:
            self._file_start = (file, self.count, self._draft.stat().st_size)
        self.count += len(rejections)
        self.examples += rejections[: _EXAMPLES - len(self.examples)]
        with self._draft.open("ab") as draft:
            for each in rejections:
                draft.write(_line(asdict(each) | {"file": _FOLDERS.sub("", each.file), "owners": self._owners(each)}))

    def add_outranked(self, file: str, texts: pa.Table) -> None:
        """Keep texts, as `doc_id` and `body`, that lost to another version of their decision."""
        rows = texts.select(["doc_id", "body"]).rename_columns(["doc_id", "text"]).to_pylist()
        self.add(
            file,
            [Rejection(file, None, _OUTRANKED, json.dumps(row, ensure_ascii=False), row["doc_id"]) for row in rows],
        )

    def abandon(self, file: str) -> None:
        """A file that is refused whole stays with its owner, so no copy of its rows is needed."""
        last, count, size = self._file_start
        if file == last:
            self.count, self.examples = count, self.examples[:count]
            os.truncate(self._draft, size)

    def publish(self, home: Home) -> Path | None:
        """Move the rows into the home. The file's name is a digest of them, so the same ingest again adds none."""
        if not self.count:
            return None
        digest = xxhash.xxh3_64()
        with self._draft.open("r+b") as draft:
            for line in draft:
                digest.update(line)
            os.fsync(draft.fileno())
        IntakePaths(home).rejected.mkdir(parents=True, exist_ok=True)
        return self._draft.replace(IntakePaths(home).rejected / f"{digest.hexdigest()}.jsonl")

    def _owners(self, rejection: Rejection) -> list[str] | None:
        """None stands for any decision."""
        named = [rejection.doc_id] if rejection.doc_id else []
        if rejection.row is None or _ID.fullmatch(rejection.doc_id or ""):
            return named
        return [*named, *_REGISTER_ID.findall(rejection.row)] if self._only_copy else None


def erase_withdrawn_rows(home: Home) -> None:
    """Blank every rejected row that may hold words of a withdrawn decision. The caller holds the intake's lock."""
    manifest = Manifest.load(home)
    for file in _files(home) if has_withdrawals(manifest) else ():
        owners = [_listed_owners(row) for row in _rows(file)]
        withdrawn = withdrawn_among(home, manifest, {doc_id for each in owners for doc_id in each or ()})
        unwanted = [each is None or not withdrawn.isdisjoint(each) for each in owners]
        if any(unwanted):
            with replacing(file) as aside, aside.open("wb") as kept:
                for row, blank in zip(_rows(file), unwanted, strict=True):
                    kept.write(_line(_blanked(row or {}, withdrawn) if blank else row or {}))


def damaged_rejected_files(home: Home) -> list[Path]:
    return [file for file in _files(home) if None in _rows(file)]


def _listed_owners(row: dict[str, Any] | None) -> list[str] | None:
    """Release 0.1 listed none, and a damaged line may be anyone's."""
    if row is None or "owners" in row:
        return row and row["owners"]  # type: ignore[return-value]
    doc_id = str(row["doc_id"])
    return [] if row["row"] is None else [doc_id] if _ID.fullmatch(doc_id) else None


def _blanked(row: dict[str, Any], withdrawn: set[str]) -> dict[str, object]:
    """A false id, and what the reason quotes, are words of the row too."""
    doc_id = row["doc_id"] if row.get("doc_id") in withdrawn else None
    place = {name: row.get(name) for name in ("file", "line")}
    return place | {"reason": _QUOTED.sub("...", str(row.get("reason"))), "row": None, "doc_id": doc_id, "owners": []}


def _rows(file: Path) -> Iterator[dict[str, Any] | None]:
    """None for a damaged line."""
    with file.open("rb") as lines:
        for line in lines:
            row = None
            with suppress(ValueError):
                row = json.loads(line)
            yield row if isinstance(row, dict) and {"row", "doc_id"} <= row.keys() else None


def _files(home: Home) -> list[Path]:
    return [IntakePaths(home).rejected / name for name in names_in(IntakePaths(home).rejected, ".jsonl")]


def _line(row: dict[str, Any]) -> bytes:
    return json.dumps(row, ensure_ascii=False).encode(errors="replace") + b"\n"
