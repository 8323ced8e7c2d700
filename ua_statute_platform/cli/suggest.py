"""`ua-statute suggest` and `ua-statute deploy`."""

import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import InputError
from .options import ColumnOption, HomeOption, JsonOption, overrides
from .output import print_lines, say

if TYPE_CHECKING:
    from ..suggestion.answering import Answer
    from ..suggestion.suggesting import Wanted


def suggest(
    drafts: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="DRAFT...",
            help="Text, DOCX, PDF, RTF or HTML; folders; tables of doc_id and text; - for standard input.",
        ),
    ] = None,
    articles: Annotated[
        list[str] | None,
        typer.Option("--article", "--articles", metavar="ARTICLES", help="As in 'ЦК 526, 625; ЦПК 141'; repeatable."),
    ] = None,
    text: Annotated[str, typer.Option(help="The draft's text itself, or plain facts.", show_default=False)] = "",
    date: Annotated[str | None, typer.Option(help="The day whose law applies; today unless given.")] = None,
    top: Annotated[int, typer.Option(help="How many articles to list: of each kind, or with --json in all.")] = 10,
    codes: Annotated[list[str] | None, typer.Option("--code", help="Only this code, as in СК; repeatable.")] = None,
    kind: Annotated[str | None, typer.Option(help="Only substantive or procedural law.")] = None,
    columns: ColumnOption = None,
    as_json: JsonOption = False,
    home: HomeOption = None,
) -> None:
    """List the articles that a draft, plain facts or a list of articles call for."""
    from ..store.home import Home
    from ..suggestion import suggesting
    from ..suggestion.knowledge import Knowledge

    wanted, knowledge = suggesting.Wanted.of(top, codes or (), kind), Knowledge.of_home(Home.existing(home))
    given: Any = [(None, "", None)]
    if drafts:
        from ..sources.settings import InputSettings
        from ..store.configuration import Settings
        from ..suggestion.drafts import holds_many, read_document, read_drafts

        reading = Settings(overrides(None, columns)).of(InputSettings)
        is_batch = len(drafts) > 1 or holds_many(drafts[0])
        given = read_drafts(drafts, say, reading) if is_batch else [(None, read_document(drafts[0]), None)]
    answered = None
    for doc_id, own, day in given:
        whole, named = "\n".join(filter(None, [own, text])), {} if doc_id is None else {"doc_id": doc_id}
        if named and not whole.strip():
            say(f"skipped {doc_id}, which is empty")
            continue
        answered = suggesting.answer(knowledge, whole, articles or (), date or day, wanted)
        for warning in answered.warnings:
            say(": ".join(["warning", *named.values(), warning]))
        if as_json:
            print(json.dumps(named | suggesting.as_json(knowledge, answered, wanted), ensure_ascii=False))
            continue
        learnt = f", with decisions until {until}" if (until := knowledge.facts.get("learnt_until")) else ""
        print_lines(": ".join([*named.values(), f"The law of {answered.day}, by the model {knowledge.name}{learnt}."]))
        print_lines(
            *["SYNTHETIC: this home's decisions and texts are invented, and are no advice."] * knowledge.synthetic
        )
        _print(answered, wanted)
    if answered is None:
        raise InputError("no draft could be read")


def _print(answered: "Answer", wanted: "Wanted") -> None:
    from ..codes.provisions import PROCEDURAL, kind_of

    of_procedure = answered.rows(
        wanted.top, lambda each: wanted(each) and kind_of(each.code, each.number) == PROCEDURAL
    )
    others = answered.rows(wanted.top, lambda each: wanted(each) and kind_of(each.code, each.number) != PROCEDURAL)
    heading = "Substantive law" if any(row["kind"] for row in others) else "Articles"
    for title, rows in ((heading, others), ("Procedure", of_procedure)):
        print_lines(*["", title] * bool(rows))
        for place, row in enumerate(rows, 1):
            examples = f" Such as {', '.join(row['because'])}." * bool(
                row["basis"] == "similar_decisions" and row["because"]
            )
            print_lines(f"{place:>3}. {row['code']} {row['article']}  {row['title'] or ''}  ({row['score']:.2f})")
            details = (row["reason"] + examples, row["passage"] and f"«{row['passage']}»", row["url"])
            print_lines(*(f"     {detail}" for detail in details if detail))
    if not others and not of_procedure:
        print_lines("No good match: there is no article to suggest.")


def deploy(as_json: JsonOption = False, home: HomeOption = None) -> None:
    """Register the model behind `suggest` as a version in MLflow's registry, and say how to serve it."""
    from ..reporting.registry import deploy as deploy_model

    version = deploy_model(home)
    if as_json:
        print(json.dumps(version._asdict(), ensure_ascii=False))
        return
    say(f"The model {version.model} is {version.uri}. This serves it on loopback, and its folder needs no home:")
    serve = ["mlflow", "models", "serve", "--model-uri", version.folder, "--env-manager", "local", "--port", "5001"]
    print(f"MLFLOW_DISABLE_TELEMETRY=true {shlex.join(serve)}")
