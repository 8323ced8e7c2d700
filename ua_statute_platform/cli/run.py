"""`ua-statute run` and `ua-statute demo`."""

import shlex
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .options import HomeOption, SetOption, VariantOption, overrides
from .output import print_table, say
from .years import YearsOption, parse_years

if TYPE_CHECKING:
    import pyarrow as pa

    from ..store.freshness import Freshness


def run(
    years: YearsOption = None,
    select: Annotated[
        str | None, typer.Option(metavar="SELECTION", help="Assets in Dagster's syntax, as in +citations.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Build the selection again though it is current.")] = False,
    variant: VariantOption = None,
    home: HomeOption = None,
    assignments: SetOption = None,
) -> None:
    """Materialise what is out of date, through Dagster."""
    from ..orchestration import running

    settings = overrides(assignments)
    _build_and_tell(
        partial(running.run, home, parse_years(years), select, settings, force=force, variant=variant, warn=say),
        home,
        settings,
        variant,
    )


def demo(
    home: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="The demo's home (else $UA_STATUTE_HOME, else ./ua-statute-demo)."),
    ] = None,
    assignments: SetOption = None,
) -> None:
    """Run everything on a synthetic corpus of 2007-2026."""
    from ..orchestration import demo as demonstration
    from ..orchestration import running
    from ..store.home import Home

    root = Home.locate(home, demonstration.DEMO_HOME).root
    say(f"Building the demo on synthetic decisions in {root}")
    settings = overrides(assignments)
    demonstration.ingest_demo(root, settings)
    _build_and_tell(partial(running.run, root, settings=settings), root, settings)
    say(f"Explore it with: ua-statute ui --home {shlex.quote(str(root))}")


def _build_and_tell(
    build: Callable[[], "pa.Table"], home: Path | None, settings: dict[str, str | None], variant: str | None = None
) -> None:
    from ..orchestration.pipeline import load_pipeline
    from ..orchestration.running import IncompleteRunError, open_for_run
    from ..store.freshness import Freshness
    from ..store.turns import taking_turns
    from ..store.variants import variant_freshness

    store, current = open_for_run(home, settings)
    with taking_turns(store.home, current):  # until the figures are printed
        as_of = Freshness(load_pipeline(), store, current).sources()

        def state() -> Freshness:
            if variant:
                return variant_freshness(load_pipeline(), store.home, current, variant, as_of)
            return Freshness(load_pipeline(), store, current, as_of)

        try:
            counts = Counter(" of ".join(filter(None, [row["asset"], row["variant"]])) for row in build().to_pylist())
        except IncompleteRunError:
            _print_results(state())
            raise
        done = ", ".join(asset if count == 1 else f"{asset} ({count})" for asset, count in counts.items())
        say(f"Materialised {done}." if done else "Everything is up to date.")
        _print_results(state())


def _print_results(freshness: "Freshness") -> None:
    from ..reporting.decay_table import decay_table, missing_experiments, verdict_lines, years_without_results
    from ..study.settings import StudySettings

    current = freshness.usable_store()
    for words, parts in verdict_lines(current):
        print(words, end="\n\n")
        if parts:
            print_table(["part", "change", "95% interval"], parts)
            print()
    title, header, rows = decay_table(current, freshness.settings.of(StudySettings).study_rankers[0])
    if rows:
        print(title)
        print_table(header, rows)
    if gaps := years_without_results(current, freshness.settings):
        say(gaps)
    for reason in missing_experiments(current, freshness.pipeline):
        say(reason)
    if current.receipt("report"):
        print(f"Report: {current.home.report}")
