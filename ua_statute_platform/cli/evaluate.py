"""`ua-statute evaluate`."""

import json
from itertools import count
from pathlib import Path
from typing import Annotated, Any

import typer

from .options import ColumnOption, JsonOption, SetOption, overrides
from .output import print_table, say

Row = dict[str, Any]


def evaluate(
    edges: Annotated[
        list[Path], typer.Argument(help="Files or folders with decision_id, date or year, code, article.")
    ],
    protocol: Annotated[str, typer.Option(help="strict, forward, paper, paper-fixed or paper-split.")] = "strict",
    rankers: Annotated[
        list[str] | None,
        typer.Option(
            "--ranker",
            metavar="NAME",
            help="common_neighbours, adamic_adar, adamic_adar_candidate, degree, random, ease, blend "
            "or package.module:Class; repeatable. By default all but blend.",
        ),
    ] = None,
    breakdowns: Annotated[bool, typer.Option("--breakdowns", help="Also by code, justice kind and frequency.")] = False,
    as_json: JsonOption = False,
    columns: ColumnOption = None,
    assignments: SetOption = None,
) -> None:
    """Score rankers on an edge list taken as one snapshot. Needs no home."""
    from ..evaluation.edge_list import evaluate as evaluate_edges

    names = [name.strip() for listed in rankers or [] for name in listed.split(",")]
    skipped = count(1)

    def skip(rejection: object) -> None:
        if next(skipped) == 1:
            say(f"skipped {rejection}")

    table = evaluate_edges(
        edges, protocol, names, overrides(assignments, columns), breakdowns=breakdowns, on_rejected=skip
    )
    report = {**_report(table.to_pylist()), "skipped_rows": next(skipped) - 1}
    if report["skipped_rows"]:
        say(f"rows that could not be read and were skipped: {report['skipped_rows']:,}")
    if protocol.startswith("paper"):
        say(f"{protocol} is for comparing with published figures: the hidden article votes for rivals and loses ties")
    if as_json:
        print(json.dumps(report, ensure_ascii=False))
    else:
        _print(report)


def _report(rows: list[Row]) -> Row:
    rankers: dict[str, Row] = {}
    for row in rows:
        results = rankers.setdefault(row["ranker"], {"decisions": row["decisions"]})
        if row["group"] != "all":
            results = results.setdefault("groups", {}).setdefault(row["group"], {})
        results["predictions"] = row["predictions"]
        results[row["metric"]] = row["value"]
        results[f"{row['metric']}_ci"] = [row["ci_low"], row["ci_high"]]
    widest = max(rows, key=lambda row: row["predictions"])
    return {**{key: widest[key] for key in ("protocol", "decisions", "articles", "predictions")}, "rankers": rankers}


def _print(report: Row) -> None:
    from ..evaluation.metrics import METRICS

    hits = METRICS[1:]
    say(f"{report['protocol']}: {report['decisions']:,} decisions scored, {report['articles']:,} articles")
    print_table(
        ["ranker", "group", "predictions", "mrr", "ci_low", "ci_high", *hits],
        (
            [ranker, group, results["predictions"], results["mrr"], *results["mrr_ci"], *(results[hit] for hit in hits)]
            for ranker, overall in report["rankers"].items()
            for group, results in {"all": overall, **overall.get("groups", {})}.items()
        ),
    )
