"""Dates as the register, programs and spreadsheets write them."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from ..errors import InputError
from ..store.settings import COURT_TIMEZONE, running_year

_YEAR_FIRST = re.compile(r"(\d{3,4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)(.*)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|(?<!-)\d\d)(?!\d)(.*)")
"""With dashes a year of two digits may as well come first."""
_IN_WORDS = re.compile(r"«?(\d\d?)»?[ .-]+([а-яі]{3})[а-яі]*[ .-]+(\d{4})(?: ?р\w*\.?)?", re.IGNORECASE)
_MONTHS = ["січ", "лют", "бер", "кві", "тра", "чер", "лип", "сер", "вер", "жов", "лис", "гру"]
_ZONED = re.compile(r"(\d{4}-\d\d-\d\d[ T]\d\d:[\d:.]+) ?(?:Z|UTC|GMT|(?:UTC|GMT)?([+-]\d\d(?::?\d\d)?)(?: UTC)?)")
_CLOCK = re.compile(r"[ T,]+(\d\d?):(\d\d)(?::(\d\d))?")
_NAMED_MONTH = ("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%d-%b-%Y")


class DateReader:
    """Reads one file's dates. Whether 01/02/2024 is in January follows from its other dates, never from a guess."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._day_first: set[bool] = set()

    def survey(self, values: Iterable[object]) -> None:
        """Learn from these values whether the file writes the day or the month first."""
        for value in values:
            if isinstance(value, str) and (found := _YEAR_LAST.match(value.strip())) and found[2] != ".":
                first, second = int(found[1]), int(found[3])
                if min(first, second) <= 12 < max(first, second) <= 31:
                    self._day_first.add(first > 12)

    def day(self, value: object) -> date:
        return self.moment(value).date()

    def moment(self, value: object) -> datetime:
        """The day and time as written, without a zone: converting the register's dates to UTC loses a day."""
        if isinstance(value, datetime):
            return _as_written(value)
        if isinstance(value, date):
            return datetime.combine(value, time())
        text = re.sub(r"^(\d+)[.,]0+$", r"\1", str(value).strip())
        if re.fullmatch(r"\d{5}", text):
            raise ValueError("may be a spreadsheet's day number, which has two meanings: format the column as dates")
        try:
            return self._parse(text.removesuffix(".0"))
        except (ValueError, OverflowError):
            raise ValueError("is not a date such as 2024-01-31") from None

    def _parse(self, text: str) -> datetime:
        if text.isdigit():
            return _from_number(text)
        if found := _ZONED.fullmatch(text):
            return _as_written(datetime.fromisoformat(found[1] + (found[2] or "Z")))
        if found := _YEAR_FIRST.match(text):
            return _at(int(found[1]), int(found[2]), int(found[3]), found[4])
        if found := _YEAR_LAST.match(text):
            first, second = int(found[1]), int(found[3])
            day_first = found[2] == "." or first == second or self._is_day_first(text, first, second)
            return _at(_full_year(found[4]), *((second, first) if day_first else (first, second)), found[5])
        if found := _IN_WORDS.fullmatch(text):
            return datetime(int(found[3]), _MONTHS.index(found[2].lower()) + 1, int(found[1]))
        for pattern in _NAMED_MONTH:
            try:
                return datetime.strptime(text, pattern)
            except ValueError:
                continue
        raise ValueError(text)

    def _is_day_first(self, text: str, first: int, second: int) -> bool:
        if max(first, second) > 12:
            return first > 12
        if len(self._day_first) != 1:
            raise InputError(f"{self._file}: {text} may have the day or the month first: write dates as 2024-01-31")
        return True in self._day_first


def _full_year(digits: str) -> int:
    """Two digits mean the latest such year that is not beyond the next."""
    return int(digits) if len(digits) == 4 else running_year() + 1 - (running_year() + 1 - int(digits)) % 100


def _at(year: int, month: int, day: int, rest: str) -> datetime:
    hour, minute, second = clock.groups("0") if (clock := _CLOCK.match(rest)) else (0, 0, 0)
    return datetime(year, month, day, int(hour), int(minute), int(second))


def _from_number(digits: str) -> datetime:
    """A year, 20240131, or the milliseconds that pandas writes to JSON."""
    if len(digits) == 4:
        return datetime(int(digits), 1, 1)
    if len(digits) == 8:
        return datetime.strptime(digits, "%Y%m%d")
    if len(digits) in (12, 13):
        return _as_written(datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=int(digits)))
    raise ValueError(digits)


def _as_written(moment: datetime) -> datetime:
    """Midnight in Kyiv is one of the register's days that a program has moved to another zone."""
    if moment.tzinfo and moment.year > 1 and (local := moment.astimezone(ZoneInfo(COURT_TIMEZONE))).time() == time():
        moment = local
    return datetime.combine(moment.date(), moment.time())
