"""Results go to standard output, messages to standard error."""

import sys
from collections.abc import Iterable, Sequence


def say(message: str) -> None:
    print(message, file=sys.stderr)


def print_lines(*lines: str) -> None:
    """Each on a line, with nothing in it that a terminal would act on."""
    for line in lines:
        print(_cell(line))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Aligned plain text that is never cut or wrapped, so that it survives a pipe."""
    lines = [list(header), *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())


def _cell(value: object) -> str:
    if value is None or value != value:
        return "-"
    if isinstance(value, float):
        return f"{value:.3f}"
    return "".join(letter if letter.isprintable() else " " for letter in str(value))
