"""`ua-statute article`."""

import json
from collections.abc import Mapping
from typing import Annotated, Any

import typer

from .options import HomeOption, JsonOption
from .output import print_lines, print_table, say

Row = Mapping[str, Any]


def article(
    references: Annotated[list[str], typer.Argument(metavar="REF...", help="As in 'ЦПК/2004 88' or 'ст. 625 ЦК'.")],
    date: Annotated[str | None, typer.Option(help="Picks the edition where none is named; today unless given.")] = None,
    decisions: Annotated[int, typer.Option(help="How many citing decisions to show.")] = 3,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Show an article's lineage, amendments, citations, companions, drift and citing decisions."""
    from ..articles.lookup import article as look_up

    rows = look_up(references, date, home, decisions=decisions).to_pylist()
    if as_json:
        print(*(json.dumps(row, ensure_ascii=False, default=str) for row in rows), sep="\n")
        return
    if rows[0]["synthetic"]:
        say("This home is SYNTHETIC: its titles, decisions and lineage are invented.")
    for place, row in enumerate(rows):
        print_lines(*[""] * bool(place), f"{_name(row)}  {row['title'] or ''}", *filter(None, [row["url"]]))
        print_lines(*(f"Not in force: {reason}." for reason in filter(None, [row["not_in_force"]])))
        _print_lineage(row)
        if row["years"]:
            _print_years(row)
            _print_company(row)
        else:
            print_lines("No decision that is held here cites it.")


def _name(row: Row) -> str:
    from ..graph.articles import Article

    return str(Article(row["code"], row["edition"], row["article"]))


def _print_lineage(row: Row) -> None:
    if row["amended"]:
        print_lines(f"It reads otherwise in the texts of {', '.join(map(str, row['amended']))}.")
    kinds = ("predecessors", "successors")
    if lines := [[kind[:-1], _name(each), each["score"], each["title"] or ""] for kind in kinds for each in row[kind]]:
        print_table(["", "article", "score", "title"], lines)
    else:
        print_lines("No predecessor or successor is known.")


def _print_years(row: Row) -> None:
    print_lines(
        "", "Citing decisions" + f", and the MRR of {row['ranker']} under {row['protocol']}" * bool(row["ranker"])
    )
    scores = ["predictions", "mrr", "ci_low", "ci_high"]
    print_table(
        ["year", "citations", "share", *scores, ""],
        (
            [
                each["year"],
                each["citations"],
                f"{each['share']:.1%}",
                *map(each.get, scores),
                "atypical year" * each["flagged"],
            ]
            for each in row["years"]
        ),
    )
    drift = row["drift"]
    measured = drift["drift"] is not None and (
        f" from {drift['year_from']} to {drift['year_to']}: {drift['drift']:.3f}, "
        f"where chance gives {drift['noise_floor']:.3f}"
    )
    print_lines("", f"The language around it: {drift['status']}{measured or ''}.")


def _print_company(row: Row) -> None:
    if row["companions"]:
        print_lines("", "The share of its decisions that also cite")
        print_table(
            ["article", *map(str, row["companion_years"]), "title"],
            (
                [_name(each), *(f"{share:.0%}" if share else "<1%" for share in each["shares"]), each["title"] or ""]
                for each in row["companions"]
            ),
        )
    for each in row["decisions"]:
        case = f", case {each['cause_num']}" * bool(each["cause_num"])
        print_lines(
            "", f"Decision {each['doc_id']} of {each['adjudication_date']}{case}", *filter(None, [each["passage"]])
        )
