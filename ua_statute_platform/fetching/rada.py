"""The Rada's open-data service: the editions of an act, and the text of one, within its daily allowance."""

import time
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from urllib.parse import quote

from pydantic import BaseModel, TypeAdapter, ValidationError

from ..errors import InputError
from ..sources.act_articles import HEADING
from ..sources.documents import document_text
from ..sources.settings import ReadingSettings
from ..store.files import write_text
from .host import Host, Result, StoppedError, UnavailableError
from .settings import FetchSettings

MAX_ANSWER_MB = 100
DAY_SECONDS = 24 * 3600
CARD_BYTES, UNKNOWN_TEXT_BYTES = 50_000, 1_000_000
BYTES_PER_LISTED_BYTE = 2
"""The unit of a card's `size` is not documented. If it counts letters, each takes two bytes."""
_OPEN_DATA = {"User-Agent": "OpenData"}
_USE = TypeAdapter(list[tuple[float, int]])


class AllowanceSpentError(StoppedError):
    def __init__(self, megabytes: float, free_at: float) -> None:
        when = datetime.fromtimestamp(free_at + 60).astimezone()
        super().__init__(f"the Rada's {megabytes:g} MB a day are used up: go on after {when:%Y-%m-%d %H:%M %Z}")


class Allowance:
    """The time and size of each request of the last 24 hours, in a file, so that the limits hold across calls."""

    def __init__(self, file: Path, megabytes: float) -> None:
        self._file, self._megabytes = file, megabytes
        self._used: list[tuple[float, int]] = []
        with suppress(FileNotFoundError, ValidationError):
            self._used = _USE.validate_json(file.read_bytes())
        self.expected = 0
        """The size of the next answer, at most."""

    @property
    def last_request(self) -> float:
        return self._used[-1][0] if self._used else 0

    def before_request(self) -> None:
        """Book the answer in advance, so that a killed process has not used more than the file says."""
        self._used = [each for each in self._used if each[0] > time.time() - DAY_SECONDS]
        if self._used and sum(size for _, size in self._used) + self.expected > self._megabytes * 1e6:
            raise AllowanceSpentError(self._megabytes, self.last_request + DAY_SECONDS)
        self._save([*self._used, (time.time(), self.expected)])

    def after_request(self, received: int) -> None:
        self._save([*self._used[:-1], (time.time(), received)])

    def _save(self, used: list[tuple[float, int]]) -> None:
        self._used = used
        write_text(self._file, _USE.dump_json(used).decode())


class _Amendment(BaseModel):
    datred: int | str | None = None
    size: int | None = None


class _Card(BaseModel):
    eds: list[_Amendment] = []


class Rada:
    def __init__(self, settings: FetchSettings, allowance_file: Path) -> None:
        self._allowance = Allowance(allowance_file, settings.rada_mb_per_day)
        self._host = Host(settings.rada_url, settings, settings.rada_requests_per_minute / 60, self._allowance)
        self._host.hold_back(
            min(self._allowance.last_request - time.time(), 0) + 60 / settings.rada_requests_per_minute
        )
        self._largest: dict[str, int] = {}

    def close(self) -> None:
        self._host.close()

    def text(self, rada_id: str, day: date | None, listed_size: int | None) -> str:
        """Today's text, or that which came into force on the day."""
        edition = f"/ed{day:%Y%m%d}" if day else ""
        expected = max(BYTES_PER_LISTED_BYTE * (listed_size or 0), self._largest.get(rada_id, 0)) or UNKNOWN_TEXT_BYTES
        text = self._get(f"/laws/show/{quote(rada_id)}{edition}.txt", _act, expected)
        self._largest[rada_id] = max(self._largest.get(rada_id, 0), len(text.encode()))
        return text

    def amendments(self, rada_id: str) -> dict[date, int | None]:
        """The days on which the act's successive texts came, or will come, into force, each with its size."""
        card = self._get(f"/laws/card/{quote(rada_id)}.json", _card, CARD_BYTES)
        sizes = {day: each.size for each in card.eds if (day := _day(each.datred))}
        return {day: sizes[day] for day in sorted(sizes)}

    def _get(self, path: str, read: Callable[[bytes], Result], expected: int) -> Result:
        self._allowance.expected = expected
        return self._host.get(self._host.url(path), read, MAX_ANSWER_MB, _OPEN_DATA)


def _act(body: bytes) -> str:
    try:
        text = document_text(body, ReadingSettings())
    except InputError as error:
        raise UnavailableError(f"the answer cannot be read: {error}") from error
    if not HEADING.search(text):
        raise UnavailableError("the answer holds no articles")
    return text


def _card(body: bytes) -> _Card:
    try:
        return _Card.model_validate_json(body)
    except ValidationError as error:
        raise UnavailableError("the answer is not the JSON that the Rada documents") from error


def _day(written: int | str | None) -> date | None:
    try:
        return datetime.strptime(str(written).replace("-", "")[:8], "%Y%m%d").date()
    except ValueError:
        return None
