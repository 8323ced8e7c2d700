"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer

HomeOption = Annotated[
    Path | None,
    typer.Option("--home", metavar="FOLDER", help="The home folder (else $UA_STATUTE_HOME, else ./ua-statute-data)."),
]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Override a setting for this call; repeatable.")
]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="NAME=THEIRS", help="Your file's name for a column: text=content; repeatable."),
]
VariantOption = Annotated[str | None, typer.Option(metavar="NAME", help="A [variants.NAME] of settings.toml.")]
RankersOption = Annotated[
    list[str] | None, typer.Option("--ranker", metavar="NAME", help="Only this ranker; repeatable.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]


def overrides(assignments: list[str] | None, columns: list[str] | None = None) -> dict[str, Any]:
    """The settings that `--set` and `--column` give."""
    from ..store.configuration import parse_assignments

    return {**parse_assignments(assignments or []), **({"columns": columns} if columns else {})}


def ranker_names(given: list[str] | None) -> list[str]:
    """The rankers of a repeated option, each of which may be a list."""
    from ..store.settings import split_list

    return [name for listed in given or [] for name in split_list(listed)]
