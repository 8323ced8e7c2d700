"""`ua-statute ingest`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .options import ColumnOption, HomeOption, JsonOption, SetOption, overrides
from .output import say

if TYPE_CHECKING:
    from ..intake.ingesting import IngestReport

_COUNTS = ("added", "replaced", "unchanged", "withdrawn", "rejected")
_MOST_LISTED = 5


def ingest(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Files, folders, zips, or hf://datasets/OWNER/NAME.")
    ],
    home: HomeOption = None,
    columns: ColumnOption = None,
    assignments: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take in decisions, register dumps, texts named by id, edge lists or statute texts."""
    from ..intake import ingesting

    try:
        report = ingesting.ingest(paths, home, overrides(assignments, columns))
    except ingesting.IncompleteIngestError as error:
        if any(getattr(error.report, name) for name in _COUNTS[:-1]):
            _show(error.report, as_json, str(error))
        raise
    _show(report, as_json)
    if report.added + report.replaced > report.articles:
        _show_what_no_year_uses(home, assignments)


def _show(report: "IngestReport", as_json: bool, error: str = "") -> None:
    import json

    counts = {name: getattr(report, name) for name in _COUNTS}
    line = ", ".join(f"{count} {name}" for name, count in counts.items())
    articles = f" ({report.articles} of them statute articles)" if report.articles else ""
    print(json.dumps(counts | {"articles": report.articles}) if as_json else line + articles)
    if report.names:
        say(f"names of courts, forms and categories read from dictionaries: {report.names}")
    rejected = list(map(str, report.first_rejected))
    for message in rejected:
        say(f"rejected: {message}")
    if report.rejected_file:
        say(f"every rejected row is set aside in {report.rejected_file}")
    for notice in report.notices[:_MOST_LISTED]:
        say(notice)
    left = [each.message for each in report.left if each.message not in rejected and each.message not in error]
    for message in left[:_MOST_LISTED]:
        say(f"not taken: {message.splitlines()[0]}")
    if left[_MOST_LISTED:]:
        say(f"not taken: {len(left) - _MOST_LISTED} more files")


def _show_what_no_year_uses(home: Path | None, assignments: list[str] | None) -> None:
    from ..intake.manifest import Manifest
    from ..store.home import Home
    from ..store.settings import YearSettings

    found = Home.locate(home)
    manifest, years = Manifest.load(found), found.settings(overrides(assignments)).of(YearSettings).years
    held = manifest.years()
    if outside := sum(each.listed for year, each in held.items() if year not in years):
        say(f"kept but outside {years.start}-{years.stop - 1} (see first_year): {outside}")
    if lacking := sum(each.listed - each.decisions for each in held.values()):
        say(f"listed without a text (ingest or fetch the texts): {lacking}")
    if manifest.codes_notice:
        say(manifest.codes_notice)
    if manifest.undated_texts:
        say(f"texts without a date (ingest the dump that lists them): {manifest.undated_texts}")
