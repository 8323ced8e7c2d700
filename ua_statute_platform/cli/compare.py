"""`ua-statute compare`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from .options import HomeOption, JsonOption, RankersOption, ranker_names
from .output import print_table, say
from .table_files import table_writer
from .years import YearsOption, parse_years

SIDE = "A variant, `home` for the home's own results, a ranker, or VARIANT/RANKER."


def compare(
    a: Annotated[str, typer.Argument(help=SIDE)],
    b: Annotated[str, typer.Argument(help="The other.")],
    rankers: RankersOption = None,
    protocol: Annotated[str, typer.Option(help="strict, forward, paper or paper-split.")] = "strict",
    metric: Annotated[str, typer.Option(help="mrr or hit_at_K.")] = "mrr",
    years: YearsOption = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the table, as `export` does.")] = None,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """Set two variants, or two rankers, side by side by year, with paired intervals."""
    from ..reporting.comparing import compare as compare_results

    write = table_writer(output) if output else None
    chosen = ranker_names(rankers)
    table = compare_results(a, b, home, rankers=chosen, protocol=protocol, metric=metric, years=parse_years(years))
    rows = table.to_pylist()
    if write:
        write(table.to_reader())
    elif as_json:
        print(json.dumps({"a": a, "b": b, "protocol": protocol, "metric": metric, "rows": rows}, ensure_ascii=False))
    else:
        say(f"{metric} under {protocol}{', on SYNTHETIC data' * rows[0]['synthetic']}; the difference is {a} less {b}")
        if any(row["shared"] < max(row["predictions_a"], row["predictions_b"]) for row in rows):
            say("The two make different predictions, so the difference holds that of the tasks too.")
        shown = table.column_names[2:11]
        print_table(
            ["ranker", "year", a, b, *shown[2:], "note"],
            (
                [row["ranker"], row["year"] or "all", *(row[name] for name in shown), "flagged" * row["flagged"]]
                for row in rows
            ),
        )
