"""`ua-statute score`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from .options import JsonOption
from .output import print_table, say


def score(
    qrels: Annotated[Path, typer.Argument(help="TREC's qrels, BEIR's TSV, or JSON.")],
    runs: Annotated[list[Path], typer.Argument(help="TREC run files, or JSON; each is named after its file.")],
    as_json: JsonOption = False,
) -> None:
    """Score any system's runs, with intervals and paired tests that resample cases. Needs no home."""
    from ..evaluation.run_scoring import score as score_runs

    scores = score_runs(qrels, runs)
    by_run: dict[str, dict[str, Any]] = {}
    for row in scores.metrics.to_pylist():
        figures = by_run.setdefault(row["run"], {"answered": row["answered"]})
        figures |= {row["metric"]: row["value"], f"{row['metric']}_ci": [row["ci_low"], row["ci_high"]]}
    for name, figures in by_run.items():
        if unanswered := scores.queries - figures["answered"]:
            say(f"{name} does not answer {unanswered:,} of the queries, which count as 0")
    comparisons = scores.comparisons.to_pylist()
    if as_json:
        report = {"queries": scores.queries, "cases": scores.cases, "runs": by_run, "comparisons": comparisons}
        print(json.dumps(report, ensure_ascii=False))
        return
    say(f"{scores.queries:,} queries in {scores.cases:,} cases")
    hits = scores.metrics["metric"].unique().to_pylist()[1:]
    rows = ([name, each["mrr"], *each["mrr_ci"], *(each[hit] for hit in hits)] for name, each in by_run.items())
    print_table(["run", "mrr", "ci_low", "ci_high", *hits], rows)
    if comparisons:
        print()
        print_table(scores.comparisons.column_names, (list(row.values()) for row in comparisons))
