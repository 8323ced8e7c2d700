"""The command line. Each command imports what it needs when it runs, so that `--help` answers at once."""

import atexit
import gc
import sys

import typer

from ..errors import InputError
from .evaluate import evaluate
from .export import export
from .extract import extract
from .fetch import fetch
from .ingest import ingest
from .output import say
from .qa import qa
from .run import demo, run
from .status import status
from .suggest import suggest
from .ui import ui

app = typer.Typer(
    help="A yearly statute-retrieval benchmark from Ukraine's open court decisions.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (demo, ingest, run, status, ui, export, extract, evaluate, suggest, qa):
    app.command()(command)
app.add_typer(fetch, name="fetch")


def main() -> None:
    atexit.register(gc.freeze)  # collecting every module's objects at exit takes up to a second, for nothing
    try:
        app()
    except (InputError, OSError) as error:
        say(f"error: {error}")
        sys.exit(1)
