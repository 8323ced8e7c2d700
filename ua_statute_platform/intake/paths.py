"""Where the intake's files lie in a home."""

import os
import re
from pathlib import Path

from ..store.home import Home

DICTIONARY_PREFIX = "dictionaries_"
_SPARE_MANIFEST = re.compile(r"manifest-(\d+)-\w+\.json")


class IntakePaths:
    def __init__(self, home: Home) -> None:
        self.manifest = home.manifest
        self.ledger = home.intake / "ledger"
        self.batches = home.intake / "batches"
        self.statutes = home.intake / "statutes"
        self.dictionaries = home.intake / "dictionaries"
        self.rejected = home.intake / "rejected"
        self.spare = home.intake / "spare"
        """A second copy of the manifest, the ledger, the statute files and the dictionaries, which are all small."""
        self.scratch = home.scratch / "intake"
        """Exists while an ingest is under way, and after one that was cut short."""

    def reference(self, name: str) -> Path:
        """Where a statute file, or a dump's dictionaries, lie."""
        return (self.dictionaries if name.startswith(DICTIONARY_PREFIX) else self.statutes) / name

    def batch(self, number: int) -> Path:
        return self.batches / f"{number:08d}.parquet"

    def batch_numbers(self) -> list[int]:
        stems = (name.removesuffix(".parquet") for name in names_in(self.batches, ".parquet"))
        return [int(stem) for stem in stems if re.fullmatch(r"\d{8}", stem)]

    def spare_manifests(self) -> dict[int, Path]:
        """By the number of their commit."""
        found = map(_SPARE_MANIFEST.fullmatch, names_in(self.spare, ".json"))
        return {int(match[1]): self.spare / match[0] for match in found if match}


def names_in(folder: Path, suffix: str) -> list[str]:
    """The sorted names of a folder's files with this ending, less hidden ones; none if there is no such folder."""
    names = os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208 - paths for a thousand segments are slow
    return sorted(name for name in names if name.endswith(suffix) and not name.startswith("."))
