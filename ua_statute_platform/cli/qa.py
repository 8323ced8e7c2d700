"""`ua-statute qa`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .options import HomeOption, JsonOption, SetOption, overrides
from .output import print_table, say

if TYPE_CHECKING:
    import pyarrow as pa

Results = dict[str, Any]

RETRIEVAL_COLUMNS = {
    "R@10": "recall_at_10_upper",
    "R@1": "recall_at_1_upper",
    "R@100": "recall_at_100_upper",
    "R@1000": "recall_at_1000_upper",
    "lower_R@10": "recall_at_10_lower",
    "MRR@10": "mrr_at_10",
}
ANSWER_COLUMNS = {name: name for name in ("accuracy", "balanced_accuracy", "unreadable")}


def qa(
    questions: Annotated[
        str, typer.Argument(help="The questions' file, a folder, or hf://datasets/reglab/housing_qa.")
    ],
    statutes: Annotated[str | None, typer.Argument(help="The statutes' file, if not in the same folder.")] = None,
    more_retrievers: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    retrievers: Annotated[
        list[str] | None,
        typer.Option(
            "--retriever",
            metavar="NAME",
            help="bm25 (the default), headings, topical (the best without a model), dense, hybrid, "
            "rerank (the best zero-shot one), expansion or transfer; repeatable.",
        ),
    ] = None,
    examples: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Questions with gold excerpts, whose other states transfer reads."),
    ] = None,
    answers: Annotated[bool, typer.Option("--answers", help="Also have a language model answer Yes or No.")] = False,
    trec: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Write TREC run and qrels files here.")] = None,
    breakdowns: Annotated[bool, typer.Option("--breakdowns", help="Also print by state and by overlap.")] = False,
    as_json: JsonOption = False,
    home: HomeOption = None,
    assignments: SetOption = None,
) -> None:
    """Score retrievers on Housing Statute QA, on files zipped or not. Needs no home."""
    from ..qa import benchmark
    from ..qa.metrics import question_facts
    from ..qa.trec import write_trec

    names = [name for listed in [*(retrievers or ["bm25"]), *(more_retrievers or [])] for name in listed.split(",")]
    if trec:
        trec.mkdir(parents=True, exist_ok=True)  # so that a wrong path fails before the work
    results = benchmark.qa(
        questions,
        statutes or questions,
        names,
        examples=examples,
        answers=answers,
        home=home,
        settings=overrides(assignments),
    )
    if trec:
        write_trec(results.questions, results.runs, trec)
    report = {**question_facts(results.ranks), "left_out": results.left_out}
    report["retrievers"] = _nested(results.metrics, "retriever")
    if results.answers is not None:
        report["answers"] = _nested(results.answers, "passages")
    if report["left_out"]:
        say(f"{report['left_out']:,} questions are left out: they have no gold ids, or their state has no statutes")
    if report["missing_gold"]:
        say(f"{report['missing_gold']:,} gold ids are not among their state's statutes, and count as not retrieved")
    if as_json:
        print(json.dumps(report, ensure_ascii=False))
        return
    say(
        f"{report['questions']:,} questions. Recall is the upper bound unless marked. TF-IDF cosine of question and "
        f"gold {report['question_gold_overlap']:.3f}, of gold and answer {report['gold_answer_overlap']:.3f}"
    )
    _print(report["retrievers"], "retriever", RETRIEVAL_COLUMNS, breakdowns)
    _print(report.get("answers", {}), "passages", ANSWER_COLUMNS, breakdowns)


def _nested(table: "pa.Table", key: str) -> dict[str, Results]:
    nested: dict[str, Results] = {}
    for row in table.to_pylist():
        results = nested.setdefault(row[key], {"uses_labels": row["uses_labels"]})
        if row["group"] != "all":
            results = results.setdefault("groups", {}).setdefault(row["group"], {})
        results["questions"] = row["questions"]
        results[row["metric"]] = row["value"]
        results[f"{row['metric']}_ci"] = [row["ci_low"], row["ci_high"]]
    return nested


def _print(nested: dict[str, Results], key: str, columns: dict[str, str], breakdowns: bool) -> None:
    """The first column gets its interval."""
    (title, main), *others = columns.items()
    for uses_labels, heading in ((False, "Zero-shot"), (True, "With labels, so not comparable with zero-shot")):
        rows = [
            [name, group, each["questions"], each[main], *each[f"{main}_ci"], *(each.get(other) for _, other in others)]
            for name, overall in nested.items()
            if overall["uses_labels"] == uses_labels
            for group, each in {"all": overall, **(overall["groups"] if breakdowns else {})}.items()
        ]
        if rows:
            print(f"\n{heading}")
            print_table([key, "group", "questions", title, "ci_low", "ci_high", *(name for name, _ in others)], rows)
