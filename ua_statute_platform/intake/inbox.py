"""The home's inbox: files dropped there are ingested and then deleted, so that no copy outlives a withdrawal."""

import os
import shutil
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import psutil

from ..sources.files import DAMAGE, files_under
from ..sources.inputs import Skipped, UnreadableFile
from ..store.files import UNFINISHED, replacing
from ..store.home import Home, HomePath
from .ingesting import IngestReport, take
from .settings import InboxSettings

_PARTIAL_SUFFIXES = {".part", ".partial", ".crdownload", ".download", ".filepart", ".tmp"}
_GIVEN_UP_SECONDS = 24 * 3600

_Stamp = tuple[int, int]


@dataclass(frozen=True)
class InboxReport:
    ingested: IngestReport
    taken: tuple[str, ...]
    waiting: tuple[str, ...]
    """Files that are still being written."""
    refused: dict[str, str]
    """Files that stay in the inbox, and why."""


def take_inbox(home: HomePath | Home = None, settings: Mapping[str, Any] | None = None) -> InboxReport:
    """Ingest the files that are whole, oldest first. One that cannot be read stays, and holds up no other."""
    home = Home.create(home.root if isinstance(home, Home) else home)
    with home.lock("inbox"):
        for leftover in home.inbox.rglob(f".*{UNFINISHED}"):
            leftover.unlink()
        # What is taken is deleted, so a link to a folder elsewhere is not followed.
        files = (file for file in files_under(home.inbox) if file.parent.resolve().is_relative_to(home.inbox.resolve()))
        seen = {file: stamp for file in files if (stamp := _stamp(file))}
        whole = _whole(seen, home.settings(settings).of(InboxSettings).inbox_quiet_seconds)
        report = take(whole, home, settings, ids_needed=True)
        left = _by_file(report.left, whole)
        settled = [file for file in whole if _stamp(file) == seen[file]]
        for file in settled:
            if file not in left:
                file.unlink()
            elif all(each.file != str(file) for each in left[file]):
                _cut_down(file, {each.file.removeprefix(f"{file}/") for each in left[file]})

    def name(file: Path) -> str:
        return file.relative_to(home.inbox).as_posix()

    return InboxReport(
        report,
        tuple(name(file) for file in settled if file not in left),
        tuple(map(name, sorted(seen.keys() - set(settled)))),
        {name(file): left[file][0].message.replace(f"{home.inbox}{os.sep}", "") for file in settled if file in left},
    )


def _stamp(file: Path) -> _Stamp | None:
    with suppress(FileNotFoundError):
        status = file.stat()
        return status.st_mtime_ns, status.st_size
    return None


def _whole(seen: dict[Path, _Stamp], quiet_seconds: float) -> list[Path]:
    if not seen:
        return []
    youngest = max(modified for modified, _ in seen.values()) / 1e9
    time.sleep(min(max(youngest + quiet_seconds - time.time(), 0), quiet_seconds))
    writing = _open_for_writing()
    still = [file for file, stamp in seen.items() if _stamp(file) == stamp and os.path.realpath(file) not in writing]
    whole = [file for file in still if file.suffix.lower() not in _PARTIAL_SUFFIXES and not _ends_in_mid_row(file)]
    return sorted(whole, key=lambda file: seen[file][0])


def _open_for_writing() -> set[str]:
    """A stalled copy changes nothing, but keeps its file open. Only this machine's processes can be seen."""
    opened = (file for process in psutil.process_iter(["open_files"]) for file in process.info["open_files"] or [])
    return {file.path for file in opened if getattr(file, "mode", "w") != "r"}


def _ends_in_mid_row(file: Path) -> bool:
    """Other formats show that they are cut short by failing to be read. A copy that died is given up after a day."""
    if file.suffix.lower() not in (".jsonl", ".ndjson") or not file.is_file():
        return False
    if time.time() - file.stat().st_mtime > _GIVEN_UP_SECONDS:
        return False
    with file.open("rb") as stream:
        stream.seek(max(file.stat().st_size - 1, 0))
        return stream.read(1) not in (b"}", b"]", b"\n", b"\r")


def _by_file(
    left: Iterable[Skipped | UnreadableFile], files: Iterable[Path]
) -> dict[Path, list[Skipped | UnreadableFile]]:
    """A zip's member is named by the zip's path and its own."""
    known, grouped = set(files), defaultdict(list)
    for each in left:
        path = Path(each.file)
        grouped[next(file for file in (path, *path.parents) if file in known)].append(each)
    return dict(grouped)


def _cut_down(archive: Path, names: set[str]) -> None:
    """Keep only the members that were not taken. A zip too damaged for that stays as it is."""
    with suppress(*DAMAGE), replacing(archive) as aside, ZipFile(archive) as whole, ZipFile(aside, "w") as rest:
        for member in whole.infolist():
            if member.filename in names:
                with whole.open(member) as source, rest.open(copy(member), "w", force_zip64=True) as target:
                    shutil.copyfileobj(source, target)
