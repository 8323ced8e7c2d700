"""The home's inbox: files dropped there are ingested and then deleted, so that no copy outlives a withdrawal."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from ..sources.files import is_hidden
from ..sources.inputs import Skipped, UnreadableFile
from ..sources.text_files import TEXT_SUFFIXES
from ..store.files import UNFINISHED
from ..store.home import Home, HomePath
from .inbox_files import cut_down, erase_from_inbox, inbox_files, zip_members
from .ingesting import IngestReport, take_in
from .settings import InboxSettings

_PARTIAL_SUFFIXES = {".part", ".partial", ".crdownload", ".download", ".filepart", ".tmp"}
_LITTER = re.compile(r"(?:^|/)(?:__MACOSX/|\._|~\$|\.DS_Store$)")
_GIVEN_UP_SECONDS = 24 * 3600

_Stamp = tuple[int, int]
_Left = Skipped | UnreadableFile


@dataclass(frozen=True)
class InboxReport:
    ingested: IngestReport
    taken: tuple[str, ...]
    waiting: tuple[str, ...]
    """Files that are still being written."""
    refused: dict[str, str]
    """Files that stay in the inbox, and why."""


def take_inbox(home: HomePath = None, settings: Mapping[str, Any] | None = None) -> InboxReport:
    """Ingest the files in the home's `inbox/` that have finished arriving, oldest first, and delete them.

    A file is deleted only if each of its texts is stored, withdrawn, or kept as a rejected row. Any other file stays,
    and holds up none of the rest.

    Args:
        home: The home's folder, which is set up if it is new.
        settings: Values that go before those of `settings.toml`.

    Returns:
        The counts of rows, and the names of the files that were taken, are still arriving, or were refused.

    Example:
        >>> ua.take_inbox("my-home").refused
        {}
    """
    home = Home.create(home)
    with home.lock("inbox"):
        for leftover in home.inbox.rglob(f".*{UNFINISHED}"):
            leftover.unlink()
        seen = {file: stamp for file in inbox_files(home) if (stamp := _stamp(file))}
        whole = _whole(seen, home.settings(settings).of(InboxSettings).inbox_quiet_seconds)
        report = take_in(whole, home, settings, from_inbox=True)
        left = _by_file([*report.left, *_hidden_members(whole)], whole)
        unchanged = [file for file in whole if _stamp(file) == seen[file]]
        for file in unchanged:
            if file not in left:
                file.unlink(missing_ok=True)
            elif (untaken := {each.file.removeprefix(f"{file}/") for each in left[file]}) <= set(zip_members(file)):
                cut_down(file, untaken)
        erase_from_inbox(home, (file for file in unchanged if file in left))
        refused = [file for file in unchanged if file in left and file.exists()]

    def name(file: Path) -> str:
        return file.relative_to(home.inbox).as_posix()

    return InboxReport(
        report,
        tuple(name(file) for file in unchanged if file not in refused),
        tuple(map(name, sorted(seen.keys() - set(unchanged)))),
        {name(file): left[file][0].message.replace(f"{home.inbox}{os.sep}", "") for file in refused},
    )


def _stamp(file: Path) -> _Stamp | None:
    """None for a file that has gone, and for a link that leads nowhere."""
    with suppress(OSError):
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


def _hidden_members(files: Iterable[Path]) -> Iterator[Skipped]:
    """The members of zips that the readers pass over without a word, less the system's own litter."""
    for file in files:
        for name in zip_members(file):
            if any(map(is_hidden, name.split("/"))) and not _LITTER.search(name):
                yield Skipped(f"{file}/{name}", f"{file}/{name} is hidden, so it is not read")


def _by_file(left: Iterable[_Left], files: Collection[Path]) -> dict[Path, list[_Left]]:
    """What was not taken, by its file in the inbox.

    Texts that come one to a file are read together, so a refusal of them all may concern any such file or zip.
    """
    known, grouped = set(files), defaultdict(list)
    for each in left:
        named = [file for file in (Path(each.file), *Path(each.file).parents) if file in known]
        for file in named or (file for file in files if {*map(str.lower, file.suffixes)} & {".zip", *TEXT_SUFFIXES}):
            grouped[file].append(each)
    return dict(grouped)
