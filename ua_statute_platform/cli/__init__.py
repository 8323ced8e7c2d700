"""The command line. Each command imports what it needs when it runs, so that `--help` answers at once."""

from typing import Annotated

import typer

from ..workers import collect_less_often
from .article import article
from .compare import compare
from .evaluate import evaluate
from .export import export
from .extract import extract
from .fetch import fetch
from .ingest import ingest
from .process import ending_plainly, use_utf8
from .qa import qa
from .repair import repair
from .run import demo, run
from .score import score
from .status import status
from .suggest import deploy, suggest
from .ui import ui

app = typer.Typer(
    help="A yearly statute-retrieval benchmark from Ukraine's open court decisions.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    demo,
    ingest,
    repair,
    run,
    status,
    ui,
    export,
    compare,
    extract,
    evaluate,
    score,
    suggest,
    deploy,
    article,
    qa,
):
    app.command()(command)
app.add_typer(fetch, name="fetch")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"ua-statute {version('ua-statute-platform')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def main() -> None:
    use_utf8()
    collect_less_often()
    with ending_plainly():
        app()
