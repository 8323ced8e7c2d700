"""The record of fetches: what the user asked for, which the daily refresh repeats, and which dumps were taken."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from filelock import Timeout
from pydantic import BaseModel, Field, ValidationError

from ..errors import InputError
from ..intake.manifest import Manifest
from ..store.files import write_text
from ..store.fingerprint import fingerprint
from ..store.home import FORMAT_VERSION, Home
from ..store.settings import running_year


class AlreadyFetchingError(InputError):
    pass


class Request(BaseModel):
    """The years, and the sample size, of one `fetch` command."""

    years: list[int] = Field(min_length=1)
    onward: bool
    """It reached the running year, and so stands for the years to come too."""
    sample: int | None = None

    @classmethod
    def of(cls, years: Collection[int], sample: int | None = None) -> Self:
        if not years or min(years) > running_year():
            raise InputError(f"there is nothing to fetch: ask for years up to {running_year()}")
        return cls(years=sorted(set(years)), onward=max(years) >= running_year(), sample=sample)

    def covered(self) -> list[int]:
        """The years that it stands for today."""
        later = range(self.years[-1] + 1, running_year() + 1) if self.onward else ()
        return [year for year in (*self.years, *later) if year <= running_year()]


class FetchRecord(BaseModel, extra="forbid"):
    """The file `downloads/register.json`."""

    dump_requests: list[Request] = []
    text_requests: list[Request] = []
    dump_versions: dict[int, str] = {}
    addresses: dict[str, str] = {}
    """The address settings last used, so that a refresh never turns to a host that the user did not choose."""
    losses: int = 0
    """The manifest's `losses` when the dumps were taken."""
    store_format: int = 1
    """Under which the dumps were taken. Format 1 dropped some of their columns."""
    checksum: str | None = None
    """Release 0.1 wrote none."""

    @staticmethod
    def file(home: Home) -> Path:
        return home.downloads / "register.json"

    @classmethod
    def load(cls, home: Home) -> Self:
        file, losses = cls.file(home), Manifest.load(home).losses
        try:
            record = cls.model_validate_json(file.read_bytes()) if file.exists() else cls()
        except ValidationError:
            record = None
        if record is None or record.checksum not in (None, record._digest(record.model_fields_set)):
            raise InputError(
                f"{file} is damaged: delete it, and repeat the `fetch` commands that are to be kept current"
            )
        if (record.losses, record.store_format) != (losses, FORMAT_VERSION):
            record.dump_versions, record.losses, record.store_format = {}, losses, FORMAT_VERSION
        return record

    def save(self, home: Home) -> None:
        self.checksum = self._digest(set(type(self).model_fields))
        write_text(self.file(home), self.model_dump_json(indent=1))

    def _digest(self, fields: set[str]) -> str:
        return fingerprint(self.model_dump(include=fields - {"checksum"}))


def with_request(requests: list[Request], latest: Request) -> list[Request]:
    return [*(request for request in requests if request != latest), latest]


def samples_by_year(requests: list[Request]) -> dict[int, int | None]:
    """The years that the requests cover, each with the sample size of the latest one."""
    return dict(sorted({year: request.sample for request in requests for year in request.covered()}.items()))


@contextmanager
def fetching(home: Home) -> Iterator[FetchRecord]:
    """The record, for one fetch at a time: two would double the load on the register."""
    try:
        held = home.lock("fetch").acquire(blocking=False)
    except Timeout as error:
        raise AlreadyFetchingError(f"another fetch is running in {home.root}") from error
    with held:
        yield FetchRecord.load(home)
