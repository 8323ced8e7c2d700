"""`SHA256SUMS`, by which a folder that was exported is checked, and told from one that somebody has changed."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

CHECKSUMS = "SHA256SUMS"


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def checksums(folder: Path) -> dict[str, str]:
    sums = {}
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path != folder / CHECKSUMS:
            with path.open("rb") as file:
                sums[path.relative_to(folder).as_posix()] = hashlib.file_digest(file, "sha256").hexdigest()
    return sums


def listed_checksums(folder: Path) -> dict[str, str]:
    lines = (folder / CHECKSUMS).read_text("utf-8", "replace").splitlines() if (folder / CHECKSUMS).is_file() else []
    return {name: digest for digest, _, name in (line.partition("  ") for line in lines)}


def as_lines(sums: Mapping[str, str]) -> str:
    return "".join(f"{digest}  {name}\n" for name, digest in sums.items())
