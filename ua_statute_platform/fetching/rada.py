"""The Rada's open-data service: the editions of an act, and the text of one."""

from collections.abc import Callable
from datetime import date, datetime
from functools import cached_property
from typing import TypeVar
from urllib.parse import quote

from pydantic import BaseModel, ValidationError

from ..errors import InputError
from ..sources.act_articles import HEADING
from ..sources.documents import document_text
from ..sources.settings import ReadingSettings
from .host import Host, Result, UnavailableError

MAX_ANSWER_MB = 100
_OPEN_DATA = "OpenData"

Model = TypeVar("Model", bound=BaseModel)


class _Token(BaseModel):
    token: str


class _Amendment(BaseModel):
    datred: int | str | None = None


class _Card(BaseModel):
    eds: list[_Amendment] = []


class Rada:
    def __init__(self, host: Host) -> None:
        self._host = host

    def text(self, rada_id: str, day: date | None = None) -> str:
        """Today's text, or that which came into force on the day."""
        edition = f"/ed{day:%Y%m%d}" if day else ""
        return self._get(f"/laws/show/{quote(rada_id)}{edition}.txt", _act, _OPEN_DATA)

    def amendment_days(self, rada_id: str) -> list[date]:
        """The days on which the act's successive texts came, or will come, into force."""
        card = self._get(f"/laws/card/{quote(rada_id)}.json", lambda body: _parsed(_Card, body), self._token)
        return sorted({day for each in card.eds if (day := _day(each.datred))})

    @cached_property
    def _token(self) -> str:
        return self._get("/api/token", lambda body: _parsed(_Token, body), _OPEN_DATA).token

    def _get(self, path: str, read: Callable[[bytes], Result], agent: str) -> Result:
        return self._host.get(self._host.url(path), read, MAX_ANSWER_MB, {"User-Agent": agent})


def _act(body: bytes) -> str:
    try:
        text = document_text(body, ReadingSettings())
    except InputError as error:
        raise UnavailableError(f"the answer cannot be read: {error}") from error
    if not HEADING.search(text):
        raise UnavailableError("the answer holds no articles")
    return text


def _parsed(model: type[Model], body: bytes) -> Model:
    try:
        return model.model_validate_json(body)
    except ValidationError as error:
        raise UnavailableError("the answer is not the JSON that the Rada documents") from error


def _day(written: int | str | None) -> date | None:
    try:
        return datetime.strptime(str(written).replace("-", "")[:8], "%Y%m%d").date()
    except ValueError:
        return None
