"""`ua-statute evaluate`."""

import json
from itertools import count
from pathlib import Path
from typing import Annotated, Any

import typer

from .options import ColumnOption, JsonOption, SetOption, overrides, ranker_names
from .output import print_table, say
from .table_files import table_writer
from .years import YearsOption, parse_years

Row = dict[str, Any]


def evaluate(
    edges: Annotated[
        list[Path], typer.Argument(help="Files or folders with decision_id, date or year, code, article; or a release.")
    ],
    protocol: Annotated[str, typer.Option(help="strict, forward, paper, paper-fixed or paper-split.")] = "strict",
    rankers: Annotated[
        list[str] | None,
        typer.Option(
            "--ranker",
            metavar="NAME",
            help="common_neighbours, adamic_adar, adamic_adar_candidate, degree, random, ease, blend, a text ranker "
            "or package.module:Class, with any parameters, as in 'ease(lambda=50)'; repeatable.",
        ),
    ] = None,
    texts: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="The decisions' texts, for the text rankers; repeatable.")
    ] = None,
    statutes: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="The articles' texts, for bm25, dense and centroid.")
    ] = None,
    years: YearsOption = None,
    trec: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Write qrels.txt and RANKER.run here.")] = None,
    ranks: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each prediction's rank, as .csv, .parquet or .jsonl.")
    ] = None,
    breakdowns: Annotated[bool, typer.Option("--breakdowns", help="Also by code, justice kind and frequency.")] = False,
    as_json: JsonOption = False,
    columns: ColumnOption = None,
    assignments: SetOption = None,
) -> None:
    """Score rankers on an edge list taken as one snapshot, or on a release. Needs no home."""
    import pyarrow as pa

    from ..evaluation.evaluating import evaluations

    names = ranker_names(rankers)
    skipped = count(1)

    def skip(rejection: object) -> None:
        if next(skipped) == 1:
            say(f"skipped {rejection}")

    write = table_writer(ranks) if ranks else None
    settings, reports, predictions = overrides(assignments, columns), {}, []
    for each in evaluations(edges, protocol, names, settings, texts, statutes, parse_years(years), trec, skip):
        reports[each.year] = _report(each.metrics(breakdowns).to_pylist())
        predictions += [each.predictions()] if write else []
    if write:
        write(pa.concat_tables(predictions).to_reader())
    if skipped_rows := next(skipped) - 1:
        say(f"rows that could not be read and were skipped: {skipped_rows:,}")
    if protocol.startswith("paper"):
        say(f"{protocol} is for comparing with published figures: the hidden article votes for rivals and loses ties")
    year, latest = list(reports.items())[-1]
    if as_json:
        of_release = {"year": year, "years": reports} if year else {}
        print(json.dumps({**latest, **of_release, "skipped_rows": skipped_rows}, ensure_ascii=False))
    for year, report in () if as_json else reports.items():
        _print(report, year)


def _report(rows: list[Row]) -> Row:
    rankers: dict[str, Row] = {}
    for row in rows:
        results = rankers.setdefault(row["ranker"], {"decisions": row["decisions"]})
        if row["group"] != "all":
            results = results.setdefault("groups", {}).setdefault(row["group"], {})
        results["predictions"] = row["predictions"]
        results[row["metric"]] = row["value"]
        results[f"{row['metric']}_ci"] = [row["ci_low"], row["ci_high"]]
        results |= {} if row["seed_sd"] is None else {f"{row['metric']}_seed_sd": row["seed_sd"]}
    widest = max(rows, key=lambda row: row["predictions"])
    return {**{key: widest[key] for key in ("protocol", "decisions", "articles", "predictions")}, "rankers": rankers}


def _print(report: Row, year: int | None) -> None:
    from ..evaluation.metrics import METRICS

    hits = [*METRICS[1:], *{"mrr_seed_sd"} & {name for results in report["rankers"].values() for name in results}]
    if year:
        print(f"\n{year}", flush=True)
    say(f"{report['protocol']}: {report['decisions']:,} decisions scored, {report['articles']:,} articles")
    print_table(
        ["ranker", "group", "predictions", "mrr", "ci_low", "ci_high", *hits],
        (
            [
                ranker,
                group,
                results["predictions"],
                results["mrr"],
                *results["mrr_ci"],
                *(results.get(hit) for hit in hits),
            ]
            for ranker, overall in report["rankers"].items()
            for group, results in {"all": overall, **overall.get("groups", {})}.items()
        ),
    )
