"""The years covered, and how much of the machine is used."""

from datetime import datetime
from typing import Annotated, Any, TypeVar
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

Item = TypeVar("Item")


def split_list(text: str) -> list[str]:
    """The items between commas. A comma in brackets, as in `ease,my:Svd(k=8,seed=1)`, parts nothing."""
    items: list[str] = []
    for piece in text.split(","):
        if items and items[-1].count("(") > items[-1].count(")"):
            items[-1] += f",{piece}"
        else:
            items.append(piece)
    return [item.strip() for item in items if item.strip()]


def _split_commas(value: Any) -> Any:
    if isinstance(value, str):
        return split_list(value)
    return value if isinstance(value, list | tuple) else [value]


Several = Annotated[tuple[Item, ...], BeforeValidator(_split_commas)]
"""A list, which the command line may spell `a,b,c`."""


class SettingsGroup(BaseModel):
    """Settings that are read together. An asset is given one group, and is rebuilt when a value in it changes."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True, coerce_numbers_to_str=True
    )


COURT_TIMEZONE = "Europe/Kyiv"
EARLIEST_YEAR = 1800


def running_year() -> int:
    return datetime.now(ZoneInfo(COURT_TIMEZONE)).year


class YearSettings(SettingsGroup):
    first_year: int = Field(2007, ge=EARLIEST_YEAR, le=running_year())
    """The first year that gets a partition; for another country's data, its first. Earlier decisions are kept."""

    @property
    def years(self) -> range:
        return range(self.first_year, running_year() + 1)


class MachineSettings(SettingsGroup):
    parallel_years: int | None = Field(None, ge=1)
    """How many years `run` builds side by side. Unset, 2, or 1 once a year has a million decisions, to bound memory."""

    query_memory_mb: int = Field(1000, ge=100)
    """DuckDB's memory in each process; beyond it, DuckDB spills to the home."""
