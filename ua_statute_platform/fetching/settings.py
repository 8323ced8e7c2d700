"""Where the official sources are, and how gently they are asked."""

from typing import Annotated

from pydantic import Field

from ..sources.settings import ReadingSettings
from ..store.settings import MachineSettings, YearSettings

Address = Annotated[str, Field(pattern=r"^https?://[^/\s]+(/\S*)?$")]


class FetchSettings(YearSettings, ReadingSettings, MachineSettings):
    portal_url: Address = "https://data.gov.ua"
    """The open-data portal that lists and serves the register's yearly dumps."""

    register_url: Address = "https://od.reyestr.court.gov.ua"
    """The only host from which decision texts are taken, whatever a row or a redirect says."""

    rada_url: Address = "https://data.rada.gov.ua"
    """The Verkhovna Rada's open-data service."""

    fetch_connections: int = Field(4, ge=1, le=32)
    """How many texts are downloaded at once."""

    requests_per_second: float = Field(10, gt=0)
    """The most requests sent to the portal or the register, retries included."""

    rada_requests_per_minute: float = Field(10, gt=0)
    """The most requests sent to the Rada, which asks for 5 to 7 seconds between two."""

    rada_mb_per_day: float = Field(195, gt=0)
    """The most that a home takes from the Rada in any 24 hours. It allows an address 200."""

    fetch_attempts: int = Field(6, ge=1, le=20)
    """How often an address is tried in one call."""

    fetch_backoff_seconds: float = Field(1, ge=0, le=600)
    """The wait after a first failure. It doubles with each further one, up to a minute."""

    fetch_timeout_seconds: float = Field(60, gt=0)
    """How long a server may stay silent."""

    max_download_mb: float = Field(4000, gt=0)
    """The largest dump that is downloaded. That of 2024 has 345 MB."""
