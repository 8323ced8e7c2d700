"""The record of fetches: what the user asked for, which the daily refresh repeats, and which dumps were taken."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Self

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


class SampleSize(NamedTuple):
    decisions: int | None = None
    """None for the whole year."""
    usable: bool = False
    """Only the decisions that cite enough articles count."""


class Request(BaseModel):
    """The years, and the sample size, of one `fetch` command."""

    years: list[int] = Field(min_length=1)
    onward: bool
    """It reached the running year, and so stands for the years to come too."""
    sample: int | None = None
    usable: bool = False
    named: bool = False
    """The user gave the years."""

    @property
    def size(self) -> SampleSize:
        return SampleSize(self.sample, self.usable)

    @classmethod
    def of(cls, years: Collection[int], size: SampleSize | None = None, named: bool = False) -> Self:
        if not years or min(years) > running_year():
            raise InputError(f"there is nothing to fetch: ask for years up to {running_year()}")
        sample, usable = size or SampleSize()
        return cls(
            years=sorted(set(years)), onward=max(years) >= running_year(), sample=sample, usable=usable, named=named
        )

    def covered(self) -> list[int]:
        """The years that it stands for today."""
        later = range(self.years[-1] + 1, running_year() + 1) if self.onward else ()
        return [year for year in (*self.years, *later) if year <= running_year()]


class FetchRecord(BaseModel, extra="forbid"):
    """The file `downloads/register.json`."""

    dump_requests: list[Request] = []
    text_requests: list[Request] = []
    dump_versions: dict[int, str] = {}
    dataset_ids: dict[int, str] = {}
    """The portal's ids that a search has found."""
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
        if record is None or record.checksum not in (None, record._digest(as_read=True)):
            raise InputError(
                f"{file} is damaged: delete it, and repeat the `fetch` commands that are to be kept current"
            )
        if (record.losses, record.store_format) != (losses, FORMAT_VERSION):
            record.dump_versions, record.losses, record.store_format = {}, losses, FORMAT_VERSION
        return record

    def save(self, home: Home) -> None:
        self.checksum = self._digest()
        write_text(self.file(home), self.model_dump_json(indent=1))

    def _digest(self, as_read: bool = False) -> str:
        return fingerprint(self.model_dump(exclude={"checksum"}, exclude_unset=as_read))


class CodesRequest(BaseModel):
    """A `fetch codes` that is not complete, kept so that the daily refresh can finish it."""

    years: list[int]
    codes: list[str]
    every_amendment: bool
    rada_url: str

    @staticmethod
    def file(home: Home) -> Path:
        return home.downloads / "unfinished_codes.json"

    @classmethod
    def load(cls, home: Home) -> Self | None:
        with suppress(FileNotFoundError, ValidationError):
            return cls.model_validate_json(cls.file(home).read_bytes())
        return None

    def save(self, home: Home) -> None:
        """Unless a larger request is unfinished: a small one in between must not make the refresh forget that."""
        earlier = self.load(home)
        if earlier is None or len(earlier.codes) * len(earlier.years) <= len(self.codes) * len(self.years):
            write_text(self.file(home), self.model_dump_json(indent=1))

    def forget(self, home: Home) -> None:
        if self.load(home) == self:
            self.file(home).unlink()


def with_request(requests: list[Request], latest: Request) -> list[Request]:
    return [*(request for request in requests if request != latest), latest]


@contextmanager
def fetching(home: Home) -> Iterator[FetchRecord]:
    """The record, for one fetch at a time: two would double the load on the register."""
    try:
        held = home.lock("fetch").acquire(blocking=False)
    except Timeout as error:
        raise AlreadyFetchingError(f"another fetch is running in {home.root}") from error
    with held:
        yield FetchRecord.load(home)
