"""`fetch codes`: the codes' texts from the Rada, as they stood in each year."""

from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing, suppress
from datetime import date, timedelta
from typing import Any

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from ..codes.catalogue import CODES, Code, Edition
from ..codes.names import find_code
from ..errors import InputError
from ..intake.manifest import Manifest
from ..intake.statute_files import key_of, listed_statutes, text_key
from ..intake.transaction import transaction
from ..progress import progress
from ..sources.acts import act_rows, edition_on
from ..sources.statute_rows import last_day, validity
from ..store.files import write_text
from ..store.home import Home, HomePath
from .host import BusyError, Host, UnavailableError
from .rada import Rada
from .settings import FetchSettings

_TAKEN = TypeAdapter(dict[str, date])
"""For each text taken, the last day on which it was then known to be in force."""


def fetch_codes(
    years: Collection[int] | None = None,
    codes: Collection[str] | None = None,
    home: HomePath = None,
    settings: Mapping[str, Any] | None = None,
    *,
    every_amendment: bool = False,
) -> pd.DataFrame:
    """Download and ingest each code's latest text, and its text of 1 July of each year.

    Args:
        years: By default all from `first_year`.
        codes: Names or abbreviations; by default all.
        home: The home's folder.
        settings: Values that go before those of `settings.toml`.
        every_amendment: Take every text of those years, not one a year.

    Returns:
        A row for each of the Rada's acts: the `texts` called for, those `downloaded` now, and the `problem`, if any.

    Example:
        >>> ua.fetch_codes([2024], ["ЦК"], "my-home")
    """
    acts: dict[str, list[Edition]] = {}
    for code in map(_known, codes) if codes else CODES.values():
        for edition in code.editions:
            for rada_id in edition.rada_ids:
                acts.setdefault(rada_id, []).append(edition)
    place = Home.create(home)
    chosen = place.settings(settings).of(FetchSettings)
    rows = []
    with (
        place.lock("fetch-codes"),
        closing(Host(chosen.rada_url, chosen, chosen.rada_requests_per_minute / 60)) as host,
        progress(f"{len(acts)} acts", len(acts)) as advance,
    ):
        fetcher = _ActFetcher(Rada(host), place, chosen.years if years is None else years, every_amendment)
        for rada_id, editions in acts.items():
            rows.append([editions[0].code, rada_id, *fetcher.take(rada_id, editions)])
            advance(1)
    return pd.DataFrame(rows, columns=["code", "rada_id", "texts", "downloaded", "problem"])


class _ActFetcher:
    def __init__(self, rada: Rada, home: Home, years: Collection[int], every_amendment: bool) -> None:
        self._rada, self._home, self._years, self._every_amendment = rada, home, years, every_amendment
        self._file = home.downloads / "codes.json"
        self._taken: dict[str, date] = {}
        with suppress(FileNotFoundError, ValidationError):  # without the record, texts are only downloaded again
            self._taken = _TAKEN.validate_json(self._file.read_bytes())
        self._held = set(map(key_of, listed_statutes(home, Manifest.load(home))))
        self._today = date.today()

    def take(self, rada_id: str, editions: Sequence[Edition]) -> tuple[int, int, str]:
        spans: Mapping[date | None, date]
        problem, downloaded = "", 0
        try:
            spans = self._spans(self._rada.amendment_days(rada_id), editions)
        except UnavailableError as error:
            spans, problem = {None: self._today}, f"no list of editions: {error}"
        for day, until in spans.items():
            name, edition = f"{rada_id} {day}", edition_on(editions, day or until)
            key = text_key(edition.code, edition.name, validity(edition, day or until)[0])
            if self._taken.get(name) == until and key in self._held:
                continue
            try:
                text = self._rada.text(rada_id, None if until == self._today else day)
            except UnavailableError as error:
                if isinstance(error, BusyError) and day is None:
                    raise InputError(f"{error}\nWhat arrived is kept: run the command again later.") from error
                problem = f"the text of {day or 'today'}: {error}"
                continue
            with transaction(self._home) as changes:
                changes.add_statutes(act_rows(text, edition, day or until, until))
                changes.commit()
            self._taken[name] = until
            write_text(self._file, _TAKEN.dump_json(self._taken, indent=1).decode())
            downloaded += 1
        return len(spans), downloaded, problem

    def _spans(self, amended: list[date], editions: Sequence[Edition]) -> dict[date | None, date]:
        """The first and last day of each text to take; a text not yet replaced is known to hold until today."""
        days = [day for day in amended if day <= self._today]
        if not days:
            return {None: self._today}
        lasts = [*(day - timedelta(days=1) for day in days[1:]), self._today]
        moments = [date(year, 7, 1) for year in self._years if editions[0].start <= date(year, 7, 1)]
        moments += [edition.start for edition in editions if edition.start.year in self._years]
        moments += [day for day in days if self._every_amendment and day.year in self._years]
        moments += [date(year, 1, 1) for year in self._years if self._every_amendment]
        moments += [last_day(edition) for edition in editions]
        latest = min(last_day(editions[-1]), self._today)
        chosen = {max(bisect_right(days, min(moment, latest)) - 1, 0) for moment in moments}
        return {days[index]: lasts[index] for index in sorted(chosen)}


def _known(name: str) -> Code:
    if code := find_code(name):
        return code
    raise InputError(f"{name!r} is none of the codes: {', '.join(CODES)}")
