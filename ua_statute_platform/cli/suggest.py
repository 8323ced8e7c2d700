"""`ua-statute suggest`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from .options import HomeOption, JsonOption
from .output import print_table, say

MAX_DRAFT_BYTES = 50_000_000


def suggest(
    draft: Annotated[
        Path | None, typer.Argument(help="A draft as plain text, DOCX, PDF, RTF or HTML; - reads standard input.")
    ] = None,
    articles: Annotated[
        list[str] | None,
        typer.Option("--article", "--articles", metavar="ARTICLES", help="As in 'ЦК 526, 625; ЦПК 141'; repeatable."),
    ] = None,
    text: Annotated[str, typer.Option(help="The draft's text itself.", show_default=False)] = "",
    date: Annotated[str | None, typer.Option(help="The day whose law applies; today unless given.")] = None,
    top: Annotated[int, typer.Option(help="How many articles to list.")] = 10,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """List the articles that a draft, or a list of articles, is likely missing."""
    from ..suggestion.suggesting import suggest as suggest_articles

    warnings: list[str] = []
    whole = "\n".join(filter(None, [_read(draft) if draft else "", text]))
    rows = suggest_articles(whole, articles or (), date, top=top, home=home, warn=warnings.append).to_pylist()
    for warning in warnings:
        say(f"warning: {warning}")
    if as_json:
        print(json.dumps({"suggestions": rows, "warnings": warnings}, ensure_ascii=False))
    elif not rows:
        say("no article to suggest")
    else:
        reasons = "because it cites" if rows[0]["basis"] == "citations" else "cited by the similar decisions"
        names = ("code", "edition", "article", "score")
        lines = ([*(row[name] for name in names), ", ".join(row["because"]), row["title"]] for row in rows)
        print_table([*names, reasons, "title"], lines)


def _read(draft: Path) -> str:
    from ..sources.documents import decision_text

    if str(draft) != "-" and not draft.exists():
        raise InputError(f"there is no file {draft}; give articles with --article, or a text with --text")
    with sys.stdin.buffer if str(draft) == "-" else draft.open("rb") as file:
        data = file.read(MAX_DRAFT_BYTES + 1)
    if len(data) > MAX_DRAFT_BYTES:
        raise InputError(f"{draft}: a draft can have at most {MAX_DRAFT_BYTES:,} bytes")
    try:
        return decision_text(data)
    except InputError as error:
        raise InputError(f"{draft}: {error}") from error
