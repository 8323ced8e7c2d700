"""The receipt of a partition: what it was built from, and which files it consists of."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

import xxhash

from .files import write_text
from .fingerprint import fingerprint

Summary = dict[str, Any]
"""Plain JSON facts about a partition. `note` says why it holds no results, and `error` what part could not be made."""

_BLOCK_BYTES = 1 << 20


class FileStamp(NamedTuple):
    size: int
    modified_ns: int
    digest: str

    @classmethod
    def of(cls, file: Path) -> Self:
        status, digest = file.stat(), xxhash.xxh3_64()
        with file.open("rb") as stream:
            while block := stream.read(_BLOCK_BYTES):
                digest.update(block)
        return cls(status.st_size, status.st_mtime_ns, digest.hexdigest())

    def matches(self, file: Path) -> bool:
        """Whether the file is as it was written. As in git, it is read only if its time has changed."""
        try:
            status = file.stat()
            if status.st_size != self.size or status.st_mtime_ns == self.modified_ns:
                return status.st_size == self.size
            same = FileStamp.of(file).digest == self.digest
        except OSError:
            return False
        if same:
            with suppress(OSError):  # so that a copied home is read through only once
                os.utime(file, ns=(status.st_atime_ns, self.modified_ns))
        return same


@dataclass(frozen=True)
class Receipt:
    """The fields that have defaults are absent from the receipts of release 0.1."""

    fingerprint: str
    built_at: str
    settings: dict[str, Any]
    """Those of the asset and of all upstream of it."""
    summary: Summary
    code: str = ""
    """A digest of the code and the models behind it, upstream ones included."""
    source: str | None = None
    """A digest of the outside data that the asset itself read."""
    inputs: list[list[Any]] = field(default_factory=list)
    """The asset, key and fingerprint of each upstream partition that it was built from."""
    files: dict[str, FileStamp] = field(default_factory=dict)
    """By path within the home."""

    @classmethod
    def load(cls, file: Path) -> Self | None:
        """None if the file is missing or damaged."""
        try:
            stored = json.loads(file.read_bytes())
            if ("checksum" in stored or "files" in stored) and stored.pop("checksum") != fingerprint(stored):
                return None
            return cls(**stored | {"files": {name: FileStamp(*each) for name, each in stored.get("files", {}).items()}})
        except (FileNotFoundError, ValueError, TypeError, KeyError):
            return None

    def save(self, file: Path) -> None:
        stored = json.loads(json.dumps(asdict(self)))
        write_text(file, json.dumps(stored | {"checksum": fingerprint(stored)}, ensure_ascii=False, indent=1))
