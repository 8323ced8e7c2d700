"""What was given to a home and reaches no result, in words that hold nothing of a decision.

They go into Dagster's history, from which a withdrawal could not erase them.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ..intake.manifest import Manifest
from ..intake.paths import IntakePaths
from ..sources.tabular import TABLE_SUFFIXES
from ..store.files import write_text
from ..store.home import Home

UNREADABLE, REJECTED, OUTSIDE = "unreadable files", "rejected rows", "decisions outside the years"
LINES_SHOWN = 5

_PLACE = re.compile(r"^(/.*?\.\w+)?(, line \d+)?:? ")
_QUOTED = re.compile(r"""(?<!\w)('(\\.|[^'\\])*'|"(\\.|[^"\\])*"|«[^»]*»)""")
_DETAILS = re.compile(r"(: |\n| \().*", re.DOTALL)
"""After our own words come a library's, or a file's columns, and either can quote a row."""
_NAME = re.compile(r"(?=[A-Z][a-z]|[^\W\d_]*[^\W\x00-\x7f])([^\W\d_])[^\W\d_]*")
"""A word that could be a party's name: capitalised, or not in Latin letters."""


class LeftOut(NamedTuple):
    what: str
    number: int
    where: str
    why: str
    remedy: str


def note_unreadable(home: Home, refused: Mapping[str, str]) -> None:
    """Keep the reason for each file that the last intake left in the inbox."""
    write_text(_notes(home), json.dumps({name: _reason(why.removeprefix(name)) for name, why in refused.items()}))


def left_out(home: Home, years: range) -> list[LeftOut]:
    """The unreadable files in the inbox, the rejected rows by file and reason, and the decisions of other years."""
    return [*_unreadable(home), *_rejected(home), *_outside(home, years)]


def _unreadable(home: Home) -> Iterator[LeftOut]:
    with suppress(FileNotFoundError, ValueError):
        for name, why in json.loads(_notes(home).read_bytes()).items():
            if (home.inbox / name).exists():
                remedy = "Mend it or move it away; `ua-statute ingest` on it gives the whole message"
                yield LeftOut(UNREADABLE, 1, f"inbox/{_file_name(name)}", why, remedy)


def _rejected(home: Home) -> Iterator[LeftOut]:
    newest_first = sorted(IntakePaths(home).rejected.glob("*.jsonl"), key=lambda file: -file.stat().st_mtime)
    for file in newest_first:
        groups: dict[tuple[str, str], list[int | None]] = defaultdict(list)
        with file.open("rb") as rows, suppress(ValueError):
            for row in map(json.loads, rows):
                groups[_file_name(row["file"]), _reason(row["reason"])].append(row["line"])
        remedy = f"Ingest them mended, and delete {file.relative_to(home.root)}, which holds them"
        for (name, why), lines in groups.items():
            shown = ", ".join(str(line) for line in lines[:LINES_SHOWN] if line)
            where = f"{name}, line {shown}{', …' * (len(lines) > LINES_SHOWN)}" if shown else name
            yield LeftOut(REJECTED, len(lines), where, why, remedy)


def _outside(home: Home, years: range) -> Iterator[LeftOut]:
    for year, held in Manifest.load(home).years().items():
        if year not in years:
            remedy = "Lower the setting first_year" if year < years.start else "Ingest them with the right dates"
            yield LeftOut(OUTSIDE, held.listed, str(year), f"the years are {years[0]} to {years[-1]}", remedy)


def _reason(message: str) -> str:
    return _initials(_DETAILS.sub("", _QUOTED.sub("…", _PLACE.sub("", message))))


def _file_name(name: str) -> str:
    """A table is named in full. A single decision's file, or its folder, may be named after a party."""
    folder, slash, last = name.rpartition("/")
    is_table = Path(last).suffix.lower() in {*TABLE_SUFFIXES, ".zip", ".gz"}
    return _initials(folder) + slash + (last if is_table else _initials(last))


def _initials(text: str) -> str:
    return _NAME.sub(r"\1…", text)


def _notes(home: Home) -> Path:
    return home.checks / "unreadable_files.json"
