"""Which years the platform covers, and how much of the machine it takes."""

from datetime import datetime
from zoneinfo import ZoneInfo

from pydantic import Field

from .group import SettingsGroup

COURT_TIMEZONE = "Europe/Kyiv"


def running_year() -> int:
    return datetime.now(ZoneInfo(COURT_TIMEZONE)).year


class YearSettings(SettingsGroup):
    first_year: int = Field(2007, ge=1800, le=running_year())
    """The first year that gets a partition. Earlier decisions are kept and counted."""

    @property
    def years(self) -> range:
        return range(self.first_year, running_year() + 1)


class MachineSettings(SettingsGroup):
    parallel_years: int | None = Field(None, ge=1)
    """How many years `run` builds side by side. Unset, 2, or 1 once a year has a million decisions, to bound memory."""

    query_memory_mb: int = Field(1000, ge=100)
    """DuckDB's memory in each process; beyond it, DuckDB spills to the home."""
