"""What an asset's definition needs: its partitions, and `publishes`, which makes a function of a `Build` a step."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, get_type_hints

import dagster as dg
from dagster_duckdb import DuckDBResource

from ..store.configuration import Settings
from ..store.receipts import Summary
from ..store.recipes import Recipe
from ..store.schema import Key, Table
from ..store.settings import COURT_TIMEZONE, YearSettings
from ..store.store import Store
from .materialising import Event, materialise


def years_from(first_year: int) -> dg.PartitionsDefinition[str]:
    # The offset adds the running year, so a new calendar year appears by itself.
    return dg.TimeWindowPartitionsDefinition(
        start=str(first_year), fmt="%Y", cron_schedule="0 0 1 1 *", timezone=COURT_TIMEZONE, end_offset=1
    )


YEARS = years_from(YearSettings().first_year)
"""From the default `first_year`; `build_definitions` moves the start to a home's own.

Years are Dagster's only partitions, since it cannot backfill a graph whose roots are partitioned in two ways. An asset
whose tables are by state builds all its states in one step.
"""


def publishes(
    *tables: Table,
    files: Sequence[str] = (),
    source: Callable[[Store, Settings, Key], object] | None = None,
    models: Callable[[Settings], object] | None = None,
    shows_what_is_current: bool = False,
    in_variants: bool = True,
) -> Callable[[Callable[..., Summary]], Callable[..., Iterator[Event]]]:
    """Have the function write these tables as a draft, which is checked and then published with a receipt.

    The function takes a `Build`, and as `settings` the group that it reads, if any. It is not called when the
    partition is current: when its code, settings, `source`, `models` and upstream partitions are all unchanged.

    Args:
        files: Files or folders in the home that it writes beside its tables.
        source: Describes the data that it reads from outside the pipeline, cheaply and as JSON. If the description is
            empty, the partition has no data.
        models: Describes in the same way the models and users' rankers that it runs.
        shows_what_is_current: Build it from those upstream partitions that are current, where another asset would
            refuse until all are.
        in_variants: A variant builds it too. One that writes `files`, or that is no result, is the home's alone.
    """

    def decorate(function: Callable[..., Summary]) -> Callable[..., Iterator[Event]]:
        def step(
            context: dg.AssetExecutionContext,
            store: dg.ResourceParam[Store],
            settings: dg.ResourceParam[Settings],
            duckdb: DuckDBResource,
        ) -> Iterator[Any]:
            yield from materialise(function.__name__, context, store, settings, duckdb)

        group = get_type_hints(function).get("settings")
        step.__name__, step.__doc__ = function.__name__, function.__doc__
        vars(step)["recipe"] = Recipe(
            function.__name__,
            function,
            tables,
            files,
            group,
            source,
            models,
            shows_what_is_current,
            in_variants and not files,
        )
        return step

    return decorate
