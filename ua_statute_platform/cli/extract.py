"""`ua-statute extract`."""

import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from ..progress import progress
from .options import ColumnOption, SetOption, overrides
from .output import say

_REJECTIONS_SHOWN = 10


def extract(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Tables or texts of decisions, or folders.")],
    include: Annotated[
        list[str] | None, typer.Option(metavar="KINDS", help="laws, cases or laws,cases: those too, beside the codes.")
    ] = None,
    columns: ColumnOption = None,
    assignments: SetOption = None,
) -> None:
    """Print the citations of any decision files as JSON Lines, a line a mention. Needs no home."""
    from ..sources.extracting import extract_in_batches
    from ..store.json_lines import write_json_lines

    counts: Counter[str] = Counter()

    def skip(rejection: object) -> None:
        counts["rejected"] += 1
        if counts["rejected"] <= _REJECTIONS_SHOWN:
            say(f"skipped {rejection}")

    with progress("Extracting citations") as advance:
        for rows, quality in extract_in_batches(files, overrides(assignments, columns), skip, include or ()):
            write_json_lines(rows, sys.stdout.buffer)
            counts.update(quality["readability"].to_pylist())
            counts.update(decisions=quality.num_rows, citations=rows.num_rows)
            advance(quality.num_rows)
    if counts["rejected"] and not counts["decisions"]:
        raise InputError(f"none of the {counts['rejected']:,} rows could be read")
    faults = [f"{kind}: {counts[kind]:,}" for kind in ("rejected", "empty", "garbled", "error_page") if counts[kind]]
    say("; ".join([f"decisions: {counts['decisions']:,}", f"citations: {counts['citations']:,}", *faults]))
