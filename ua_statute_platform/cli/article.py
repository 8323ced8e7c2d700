"""`ua-statute article`."""

import json
from typing import Annotated

import typer

from .options import HomeOption, JsonOption
from .output import print_table, say


def article(
    references: Annotated[list[str], typer.Argument(metavar="REF...", help="As in 'ЦПК/2004 88' or 'ст. 625 ЦК'.")],
    date: Annotated[str | None, typer.Option(help="Picks the edition where none is named; today unless given.")] = None,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Show which articles each one replaced, and which replaced it. Needs no home."""
    from ..graph.articles import Article
    from ..suggestion.articles import article as look_up

    rows = look_up(references, date, home).to_pylist()
    if as_json:
        print(*(json.dumps(row, ensure_ascii=False) for row in rows), sep="\n")
        return
    if rows[0]["synthetic"]:
        say("This home is SYNTHETIC: its titles and its lineage are invented.")
    lines = []
    for row in rows:
        relatives = [(f"  {kind[:-1]}", each) for kind in ("predecessors", "successors") for each in row[kind]]
        for relation, each in (("asked" if relatives else "asked; no link is known", row), *relatives):
            name = Article(each["code"], each["edition"], each["article"])
            lines.append([relation, str(name), each.get("score", ""), each["title"] or ""])
    print_table(["", "article", "score", "title"], lines)
