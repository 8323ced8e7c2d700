"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

HomeOption = Annotated[
    Path | None,
    typer.Option("--home", metavar="FOLDER", help="The home folder (else $UA_STATUTE_HOME, else ./ua-statute-data)."),
]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Override a setting for this call; repeatable.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]


def overrides(assignments: list[str] | None) -> dict[str, str | None]:
    from ..store.configuration import parse_assignments

    return parse_assignments(assignments or [])
