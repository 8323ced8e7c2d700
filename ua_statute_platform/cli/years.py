"""The `--years` option."""

import re
from typing import Annotated

import typer

from ..errors import InputError

YearsOption = Annotated[
    str | None,
    typer.Option("--years", "--year", metavar="YEARS", help="As in 2024, 2012-2024 or 2012,2024; by default all."),
]


def parse_years(written: str | None) -> list[int] | None:
    if written is None:
        return None
    years: set[int] = set()
    for part in written.split(","):
        span = re.fullmatch(r"\s*(\d{4})(?:\s*[-–]\s*(\d{4}))?\s*", part)
        if not span or (span[2] or span[1]) < span[1]:
            raise InputError(f"--years takes years as in 2024, 2012-2024 or 2012,2024, not {written!r}")
        years.update(range(int(span[1]), int(span[2] or span[1]) + 1))
    return sorted(years)
