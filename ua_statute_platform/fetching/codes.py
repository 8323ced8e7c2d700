"""`fetch codes`: the codes' texts from the Rada, as they stood in each year."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing, suppress
from datetime import date
from typing import Any

import pandas as pd
import pyarrow as pa
from pydantic import TypeAdapter, ValidationError

from ..codes.catalogue import CODES, Code
from ..codes.names import find_code
from ..errors import InputError
from ..intake.manifest import Manifest
from ..intake.statute_files import key_of, listed_statutes, read_statute_file, text_key
from ..intake.transaction import transaction
from ..progress import progress
from ..sources.acts import act_rows
from ..sources.statute_rows import is_stale, validity
from ..store.files import write_text
from ..store.home import Home, HomePath
from .code_plan import Act, WantedText, acts_of, most_useful_first, wanted_texts
from .forecast import Tell, forecast, silent
from .host import BusyError, ForbiddenError, UnavailableError
from .rada import UNKNOWN_TEXT_BYTES, AllowanceSpentError, Rada
from .record import CodesRequest
from .settings import FetchSettings

COLUMNS = ["code", "rada_id", "texts", "downloaded", "waiting", "newest", "problem"]
MOST_REFUSALS = 2
"""So many answers of 403 in a row are about us, not about an act."""

_TAKEN = TypeAdapter(dict[str, date])
"""For each text taken, the last day on which it was then known to be in force."""


def fetch_codes(
    years: Collection[int] | None = None,
    codes: Collection[str] | None = None,
    home: HomePath = None,
    settings: Mapping[str, Any] | None = None,
    *,
    every_amendment: bool = False,
    dry_run: bool = False,
    tell: Tell = silent,
) -> pd.DataFrame:
    """Download and ingest each code's latest text, and its text of 1 July of each year, the most useful first.

    It stops where the Rada's daily allowance ends. The next call, or the daily refresh, goes on.

    Args:
        years: By default all from `first_year`.
        codes: Names or abbreviations; by default all.
        home: The home's folder.
        settings: Values that go before those of `settings.toml`.
        every_amendment: Take every text of those years, not one a year.
        dry_run: Only read the lists of editions, and tell the cost.
        tell: Is told the cost beforehand, when to go on, and of codes whose newest text is years old.

    Returns:
        A row for each of the Rada's acts: the `texts` called for, those `downloaded` now and those still `waiting`,
        the day of the `newest`, and the `problem`, if any.

    Example:
        >>> ua.fetch_codes([2024], ["ЦК"], "my-home")
    """
    names = [_known(name).abbreviation for name in codes or CODES]
    place = Home.create(home)
    chosen = place.settings(settings).of(FetchSettings)
    asked = sorted(chosen.years if years is None else years)
    request = CodesRequest(years=asked, codes=names, every_amendment=every_amendment, rada_url=chosen.rada_url)
    return take_codes(request, place, chosen, tell, dry_run)


def take_codes(
    request: CodesRequest, home: Home, settings: FetchSettings, tell: Tell, dry_run: bool = False
) -> pd.DataFrame:
    acts, seconds = (
        acts_of(CODES[name] for name in dict.fromkeys(request.codes)),
        60 / settings.rada_requests_per_minute,
    )
    with home.lock("fetch-codes"), closing(Rada(settings, home.downloads / "rada_use.json")) as rada:
        fetcher = _Fetcher(rada, home)
        if not dry_run:
            request.save(home)
        try:
            tell(f"Reading {len(acts)} lists of editions first, which takes {len(acts) * seconds / 60:.0f} minutes.")
            lacking = fetcher.plan(acts, request)
            megabytes = sum(text.size or UNKNOWN_TEXT_BYTES for text in lacking) / 1e6
            days = f" The Rada allows {settings.rada_mb_per_day:g} MB a day." * (megabytes > settings.rada_mb_per_day)
            tell(forecast("Codes", len(lacking), megabytes, len(lacking) * seconds) + days)
            fetcher.take([] if dry_run else lacking)
        except AllowanceSpentError as error:
            tell(f"Stopped, since {error}. Run the command again then, or leave it to the daily refresh of `ui`.")
        else:
            if not dry_run and not fetcher.problems:
                request.forget(home)
    report = pd.DataFrame(map(fetcher.row, acts), columns=COLUMNS)
    for code, newest in report.dropna(subset="newest").groupby("code", sort=False)["newest"].max().items():
        if is_stale(str(code), newest):
            tell(f"The Rada's newest text of {code} is of {newest}, so years old: later ones may be under another id.")
    return report


class _Fetcher:
    def __init__(self, rada: Rada, home: Home) -> None:
        self._rada, self._home, self._today = rada, home, date.today()
        self._file = home.downloads / "codes.json"
        self._taken: dict[str, date] = {}
        with suppress(FileNotFoundError, ValidationError):  # without the record, texts are only downloaded again
            self._taken = _TAKEN.validate_json(self._file.read_bytes())
        self._held = set(map(key_of, listed_statutes(home, Manifest.load(home))))
        self._wanted: dict[Act, list[WantedText]] = {}
        self._downloaded: Counter[Act] = Counter()
        self._refusals = 0
        self.problems: dict[Act, str] = {}

    def plan(self, acts: Sequence[Act], request: CodesRequest) -> list[WantedText]:
        """The texts that must be downloaded. One that is held, and has only stayed in force longer, is dated anew."""
        with progress("Lists of editions", len(acts)) as advance:
            for act in acts:
                amendments = {}
                try:
                    amendments, self._refusals = self._rada.amendments(act.rada_id), 0
                except UnavailableError as error:
                    self._note(act, "no list of editions", error)
                self._wanted[act] = wanted_texts(act, amendments, request.years, request.every_amendment, self._today)
                advance(1)
        texts = [text for own in self._wanted.values() for text in own]
        for text in texts:
            if self._is_held(text) and self._taken[_name(text)] != text.until:
                rows = read_statute_file(self._home, _key(text))
                last = validity(text.edition, text.day, text.until)[1]
                self._store(text, rows.drop_columns("valid_to").append_column("valid_to", pa.repeat(last, len(rows))))
        return [text for text in most_useful_first(texts) if not self._is_held(text)]

    def take(self, texts: Sequence[WantedText]) -> None:
        with progress(f"{len(texts)} texts of codes", len(texts)) as advance:
            for text in texts:
                day = None if text.until == self._today else text.day
                try:
                    whole, self._refusals = self._rada.text(text.act.rada_id, day, text.size), 0
                except UnavailableError as error:
                    self._note(text.act, f"the text of {text.day or 'today'}", error)
                else:
                    self._store(text, act_rows(whole, text.edition, text.day or text.until, text.until))
                    self._downloaded[text.act] += 1
                advance(1)

    def row(self, act: Act) -> list[object]:
        texts = self._wanted.get(act)
        waiting = sum(not self._is_held(text) for text in texts) if texts is not None else 1
        newest = max((text.day for text in texts or () if text.day), default=None)
        return [
            act.code,
            act.rada_id,
            len(texts or ()),
            self._downloaded[act],
            waiting,
            newest,
            self.problems.get(act, ""),
        ]

    def _is_held(self, text: WantedText) -> bool:
        return _name(text) in self._taken and _key(text) in self._held

    def _store(self, text: WantedText, rows: pa.Table) -> None:
        with transaction(self._home) as changes:
            changes.add_statutes(rows)
            changes.commit()
        self._taken[_name(text)] = text.until
        self._held.add(_key(text))
        write_text(self._file, _TAKEN.dump_json(self._taken, indent=1).decode())

    def _note(self, act: Act, what: str, error: UnavailableError) -> None:
        """Two failures of the server's in a row end the call: asking on would only get the address blocked."""
        self.problems[act] = f"{what}: {error}"
        self._refusals = self._refusals + 1 if isinstance(error, BusyError | ForbiddenError) else 0
        if self._refusals >= MOST_REFUSALS:
            raise InputError(f"{error}\nWhat arrived is kept: run the command again later.") from error


def _name(text: WantedText) -> str:
    return f"{text.act.rada_id} {text.day}"


def _key(text: WantedText) -> str:
    return text_key(text.edition.code, text.edition.name, validity(text.edition, text.day or text.until)[0])


def _known(name: str) -> Code:
    if code := find_code(name):
        return code
    raise InputError(f"{name!r} is none of the codes: {', '.join(CODES)}")
