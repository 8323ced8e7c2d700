"""`ua-statute run` and `ua-statute demo`."""

import shlex
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .options import HomeOption, SetOption, overrides
from .output import print_table, say
from .years import YearsOption, parse_years

if TYPE_CHECKING:
    import pyarrow as pa


def run(
    years: YearsOption = None,
    select: Annotated[
        str | None, typer.Option(metavar="SELECTION", help="Assets in Dagster's syntax, as in +citations.")
    ] = None,
    home: HomeOption = None,
    assignments: SetOption = None,
) -> None:
    """Materialise what is out of date, through Dagster."""
    from ..orchestration import running

    settings = overrides(assignments)
    _build_and_tell(partial(running.run, home, parse_years(years), select, settings), home, settings)


def demo(
    home: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="The demo's home (else $UA_STATUTE_HOME, else ./ua-statute-demo)."),
    ] = None,
    assignments: SetOption = None,
) -> None:
    """Run everything on a synthetic corpus of 2007-2026."""
    from ..orchestration import demo as demonstration
    from ..store.home import Home

    root = Home.locate(home, demonstration.DEMO_HOME).root
    say(f"Building the demo on synthetic decisions in {root}")
    settings = overrides(assignments)
    _build_and_tell(partial(demonstration.demo, root, settings), root, settings)
    say(f"Explore it with: ua-statute ui --home {shlex.quote(str(root))}")


def _build_and_tell(build: Callable[[], "pa.Table"], home: Path | None, settings: dict[str, str | None]) -> None:
    from ..orchestration.running import IncompleteRunError

    try:
        counts = Counter(build()["asset"].to_pylist())
    except IncompleteRunError:
        _print_results(home, settings)
        raise
    done = ", ".join(asset if count == 1 else f"{asset} ({count})" for asset, count in counts.items())
    say(f"Materialised {done}." if done else "Everything is up to date.")
    _print_results(home, settings)


def _print_results(home: Path | None, settings: dict[str, str | None]) -> None:
    from ..reporting.decay_table import decay_table, years_without_results
    from ..store.home import Home
    from ..store.store import Store

    store = Store(Home.existing(home))
    title, header, rows = decay_table(store)
    if rows:
        print(title)
        print_table(header, rows)
    if gaps := years_without_results(store, store.home.settings(settings)):
        say(gaps)
    if store.home.report.exists():
        print(f"Report: {store.home.report}")
