"""`ua-statute fetch`."""

from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import InputError
from .options import HomeOption, SetOption, overrides
from .output import print_table, say
from .years import YearsOption, parse_years

if TYPE_CHECKING:
    import pandas as pd

fetch = typer.Typer(help="Download from the official sources.", no_args_is_help=True)

SampleOption = Annotated[int | None, typer.Option(metavar="N", help="Take a reproducible random N decisions a year.")]
UsableOption = Annotated[
    int | None, typer.Option(metavar="N", help="Go on until N a year cite enough articles; 5000 suits a study.")
]
RetryOption = Annotated[bool, typer.Option("--retry-dead", help="Try the addresses again that were found dead.")]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Only say what it would cost.")]
CodeOption = Annotated[list[str] | None, typer.Option(metavar="NAME", help="Only this code, as in ЦК; repeatable.")]
EveryOption = Annotated[bool, typer.Option("--every-amendment", help="Every text of those years, not one a year.")]


@fetch.command()
def register(
    years: YearsOption = None, dry_run: DryRunOption = False, home: HomeOption = None, assignments: SetOption = None
) -> None:
    """Download and ingest the register's yearly dumps, which list the decisions."""
    from ..fetching.dumps import fetch_register

    _print(fetch_register(parse_years(years), home, overrides(assignments), dry_run=dry_run, tell=say))
    say("The dumps hold no texts: get them with `ua-statute fetch texts --usable 5000`.")


@fetch.command()
def texts(
    years: YearsOption = None,
    sample: SampleOption = None,
    usable: UsableOption = None,
    retry_dead: RetryOption = False,
    dry_run: DryRunOption = False,
    home: HomeOption = None,
    assignments: SetOption = None,
) -> None:
    """Download and ingest the texts that the listed decisions lack."""
    from ..fetching.texts import fetch_texts
    from ..intake.manifest import MOST_DEAD

    report = fetch_texts(
        parse_years(years),
        sample,
        home,
        overrides(assignments),
        usable=usable,
        retry_dead=retry_dead,
        dry_run=dry_run,
        tell=say,
    )
    if dry_run:
        return
    _print(report)
    for row in report[report.dead_share > MOST_DEAD].itertuples():
        say(f"{row.dead_share:.0%} of the addresses tried in {row.year} are dead, which may bias its sample.")
    if missing := report.missing.sum():
        say(f"{missing:,} addresses gave no decision. They are not tried again, unless you give --retry-dead.")
    if failed := report.failed.sum():
        raise InputError(f"{failed:,} texts were lost to the server's trouble: run the command again to get them")
    if len(lost := report.year[(report.missing > 0) & (report.dead_share == 1)]):
        raise InputError(f"no address of {', '.join(map(str, lost))} gave a decision: check register_url")


@fetch.command()
def codes(
    years: YearsOption = None,
    code: CodeOption = None,
    every_amendment: EveryOption = False,
    dry_run: DryRunOption = False,
    home: HomeOption = None,
    assignments: SetOption = None,
) -> None:
    """Download and ingest the codes' latest texts, and those of 1 July of each year."""
    from ..fetching.codes import fetch_codes

    report = fetch_codes(
        parse_years(years),
        code,
        home,
        overrides(assignments),
        every_amendment=every_amendment,
        dry_run=dry_run,
        tell=say,
    )
    _print(report)
    if incomplete := (report.problem != "").sum():
        raise InputError(f"{incomplete} of {len(report)} acts are incomplete; the rest is kept, and a new call goes on")


def _print(report: "pd.DataFrame") -> None:
    print_table(list(report.columns), report.itertuples(index=False))
