"""Downloading decisions' texts over a few connections, and telling a decision from whatever else is served."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from ..errors import InputError
from ..extraction.readability import CAPTCHA, ERROR_PAGE_CHARACTERS, OVERLOADED
from ..sources.documents import ErrorPageError, decision_text, is_rtf
from .host import BusyError, Host, UnavailableError
from .settings import FetchSettings

MOST_CONSECUTIVE_FAILURES = 12
"""So many texts lost to the server's own trouble mean that it is down."""

_COURT_WORD = re.compile(r"суд(?!ов)|справ|ухвал|постанов|позов|статт|стать|ст\.", re.IGNORECASE)


@dataclass
class Losses:
    missing: Counter[str] = field(default_factory=Counter)
    """By reason, the addresses that give no decision."""
    failed: Counter[str] = field(default_factory=Counter)
    """By reason, those lost to the server's trouble."""


class TextDownloader:
    def __init__(self, register: Host, settings: FetchSettings, advance: Callable[[float], None]) -> None:
        self._register, self._settings, self._advance = register, settings, advance
        self._consecutive_failures = 0

    def download(self, addresses: Sequence[str], texts: dict[int, str], losses: Losses) -> None:
        """Put each text in `texts`, under its address's position, as it arrives: a stop then loses none."""

        def download_one(position: int) -> UnavailableError | None:
            try:
                url = self._register.url(addresses[position])
                texts[position] = self._register.get(url, self._decision, self._settings.max_text_mb)
            except UnavailableError as error:
                return error
            finally:
                self._advance(1)
            return None

        with ThreadPoolExecutor(self._settings.fetch_connections) as pool:
            try:
                for error in pool.map(download_one, range(len(addresses))):
                    self._count(error, losses)
            except BaseException:
                self._register.stop("interrupted")
                raise

    def _count(self, error: UnavailableError | None, losses: Losses) -> None:
        self._consecutive_failures = self._consecutive_failures + 1 if isinstance(error, BusyError) else 0
        if error:
            (losses.failed if isinstance(error, BusyError) else losses.missing)[str(error)] += 1
        if self._consecutive_failures >= MOST_CONSECUTIVE_FAILURES:
            raise self._register.stop(
                f"{MOST_CONSECUTIVE_FAILURES} texts in a row failed: {error}\n"
                "What arrived is kept: run the command again later."
            )

    def _decision(self, body: bytes) -> str:
        try:
            text = decision_text(body)
        except ErrorPageError as error:
            if error.phrase == CAPTCHA:
                raise self._register.stop(
                    f"{self._register.name} asks for a captcha, so fetching stopped.\n"
                    "What arrived is kept: try again later, with a lower requests_per_second."
                ) from error
            raise (
                BusyError(str(error), pause=0) if error.phrase == OVERLOADED else UnavailableError(str(error))
            ) from error
        except InputError as error:
            raise UnavailableError(str(error)) from error
        if not is_rtf(body) and len(text) <= ERROR_PAGE_CHARACTERS and not _COURT_WORD.search(text):
            raise UnavailableError("a short page that is no decision")
        return text
