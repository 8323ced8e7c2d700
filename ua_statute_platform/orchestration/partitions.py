"""The store's partitionings as Dagster's."""

import dagster as dg

from ..settings import Settings
from ..settings.platform import COURT_TIMEZONE
from ..store.schema import BY_YEAR, Partitioning


def partitions(partitioning: Partitioning | None, settings: Settings) -> dg.PartitionsDefinition[str] | None:
    if partitioning is None:
        return None
    if partitioning is BY_YEAR:
        # The offset adds the running year, so a new calendar year appears by itself.
        return dg.TimeWindowPartitionsDefinition(
            start=str(settings.first_year), fmt="%Y", cron_schedule="0 0 1 1 *", timezone=COURT_TIMEZONE, end_offset=1
        )
    return dg.StaticPartitionsDefinition([str(key) for key in partitioning.keys(settings)])
