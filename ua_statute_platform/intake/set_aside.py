"""Rows that could not be read, kept in the home as JSON Lines: file, line, reason, row and doc_id."""

import json
import re
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import polars as pl
import xxhash

from ..sources.chunks import Rejection
from ..store.files import UNFINISHED, replacing
from ..store.home import Home
from .ledger import look_up
from .manifest import Manifest

_EXAMPLES = 5
_FOLDERS = re.compile(r"^.*[/\\](?=[^/\\]*\.zip/)|^(?!.*\.zip/).*[/\\]", re.IGNORECASE | re.DOTALL)


class SetAside:
    """One ingest's rejected rows."""

    def __init__(self, draft: Path) -> None:
        self.count = 0
        self.examples: list[Rejection] = []
        self._draft = draft
        self._start_of_last = ("", 0, 0)
        draft.touch()

    def add(self, file: str, rejections: list[Rejection]) -> None:
        if not rejections:
            return
        if file != self._start_of_last[0]:
            self._start_of_last = (file, self.count, self._draft.stat().st_size)
        self.count += len(rejections)
        self.examples += rejections[: _EXAMPLES - len(self.examples)]
        with self._draft.open("ab") as draft:
            draft.writelines(_line(asdict(each) | {"file": _FOLDERS.sub("", each.file)}) for each in rejections)

    def abandon(self, file: str) -> None:
        """A file that is refused whole stays with its owner, so no copy of its rows is needed."""
        last, count, size = self._start_of_last
        if file == last:
            self.count, self.examples = count, self.examples[:count]
            with self._draft.open("r+b") as draft:
                draft.truncate(size)

    def publish(self, home: Home) -> Path | None:
        """The file's name follows from its content, so the same ingest again adds none."""
        if not self.count:
            return None
        digest = xxhash.xxh3_64()
        with self._draft.open("rb") as draft:
            for line in draft:
                digest.update(line)
        _folder(home).mkdir(parents=True, exist_ok=True)
        return self._draft.replace(_folder(home) / f"{digest.hexdigest()}.jsonl")


def erase_withdrawn(home: Home) -> None:
    """Blank the rows of decisions that have been withdrawn, since a rejected row may hold a text."""
    for leftover in _folder(home).glob(f".*{UNFINISHED}"):
        leftover.unlink()
    files = sorted(_folder(home).glob("*.jsonl"))
    ids = {file: set(_ids(file)) for file in files}
    wanted = pl.Series(list(set().union(*ids.values())), dtype=pl.String)
    held, _ = look_up(home, Manifest.load(home).segments_of(None), wanted)
    withdrawn = set(held.filter("withdrawn")["doc_id"])
    for file in files:
        if not withdrawn.isdisjoint(ids[file]):
            with replacing(file) as aside, aside.open("wb") as blanked, file.open("rb") as lines:
                for row in map(json.loads, lines):
                    blanked.write(_line(row | {"row": None} if row["doc_id"] in withdrawn else row))


def _ids(file: Path) -> Iterable[str]:
    with file.open("rb") as lines:
        yield from (row["doc_id"] for row in map(json.loads, lines) if row["row"] and row["doc_id"])


def _line(row: dict[str, object]) -> bytes:
    return json.dumps(row, ensure_ascii=False).encode(errors="replace") + b"\n"


def _folder(home: Home) -> Path:
    return home.intake / "rejected"
