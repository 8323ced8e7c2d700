"""Telling a benchmark release from data, since its files would pass for listings and texts of decisions."""

import os
import re
import zipfile
from contextlib import suppress
from pathlib import Path

SNAPSHOT_FOLDERS = {"edition": "snapshots", "number": "snapshots_paper"}
"""By the identity of their articles."""
_IN_A_ZIP = re.compile(rf"(.*/)?{SNAPSHOT_FOLDERS['number']}/\d+/decisions\.parquet")


def enclosing_release(path: Path) -> Path | None:
    """The release that the path is or lies in; the path itself if it is a zip of one."""
    if path.suffix.lower() == ".zip" and zipfile.is_zipfile(path):
        with suppress(zipfile.BadZipFile, OSError), zipfile.ZipFile(path) as archive:
            if any(map(_IN_A_ZIP.fullmatch, archive.namelist())):
                return path
    whole = path.absolute()
    return next((folder for folder in (whole, *whole.parents[:4]) if _is_release(folder)), None)


def _is_release(folder: Path) -> bool:
    return all(os.path.isdir(folder / name) for name in SNAPSHOT_FOLDERS.values())  # noqa: PTH112 - it never raises
