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
        for batch in extract_in_batches(files, overrides(assignments, columns), skip):
            write_json_lines(batch.citations, sys.stdout.buffer)
            counts.update(batch.quality["readability"].to_pylist())
            counts.update(decisions=batch.quality.num_rows, citations=batch.citations.num_rows)
            advance(batch.quality.num_rows)
    if counts["rejected"] and not counts["decisions"]:
        raise InputError(f"none of the {counts['rejected']:,} rows could be read")
    faults = [f"{kind}: {counts[kind]:,}" for kind in ("rejected", "empty", "garbled", "error_page") if counts[kind]]
    say("; ".join([f"decisions: {counts['decisions']:,}", f"citations: {counts['citations']:,}", *faults]))
