"""Downloading decisions' texts over a few connections, and telling a decision from whatever else is served."""

import random
import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from ..errors import InputError
from ..extraction.readability import CAPTCHA, ERROR_PAGE_CHARACTERS, OVERLOADED
from ..sources.documents import ErrorPageError, decision_text, is_rtf
from .host import BusyError, ForbiddenError, Host, UnavailableError
from .settings import FetchSettings

MOST_CONSECUTIVE_FAILURES = 12
"""So many texts lost to the server's own trouble mean that it is down."""
WITNESSES = 4
"""Until some address has answered, so many others must be refused too before the client counts as refused."""
FURTHER_LOOKS, STAYED_DEAD, SPOT_CHECK = 2, 20, 10
"""Once so many addresses in a row have stayed dead, only every tenth gets a further look, until one comes alive."""

_COURT_WORD = re.compile(r"суд(?!ов)|справ|ухвал|постанов|позов|статт|стать|ст\.", re.IGNORECASE)

Results = dict[int, str | UnavailableError]
"""By an address's position: its text, a `BusyError` if the server failed, or else why the address is dead."""


class TextDownloader:
    def __init__(self, register: Host, settings: FetchSettings, advance: Callable[[float], None]) -> None:
        self._register, self._settings, self._advance = register, settings, advance
        self._consecutive_failures = self._stayed_dead = 0
        self._answered: str | None = None
        """An address that has given a decision."""

    def download(self, addresses: Sequence[str], results: Results) -> None:
        """Put each address's result in `results` as soon as it is certain, so that a stop loses none.

        Under load the register answers as it does for a dead address, so those get further looks after the others.
        """
        doubts = self._try(dict(enumerate(addresses)), addresses, results)
        while doubts:
            trusting = self._stayed_dead >= STAYED_DEAD
            checked = list(doubts)[::SPOT_CHECK] if trusting else list(doubts)[:STAYED_DEAD]
            dead = {position: doubts[position] for position in checked}
            for _ in range(1 if trusting else FURTHER_LOOKS):
                self._register.hold_back(0 if trusting or not dead else self._settings.fetch_backoff_seconds)
                dead = self._try({position: addresses[position] for position in dead}, addresses, results)
            self._stayed_dead = self._stayed_dead + len(dead) if len(dead) == len(checked) else 0
            results |= doubts if trusting and self._stayed_dead else dead
            doubts = {position: error for position, error in doubts.items() if position not in results}

    def _try(self, asked: dict[int, str], others: Sequence[str], results: Results) -> dict[int, UnavailableError]:
        """Returns the addresses that seem dead."""
        doubts: dict[int, UnavailableError] = {}

        def download_one(position: int) -> bool:
            try:
                results[position] = self._get(asked[position])
                self._advance(1)
            except BusyError as error:
                results[position] = error
            except UnavailableError as error:
                if isinstance(error, ForbiddenError):
                    self._stop_if_refused(error, [each for each in others if each != asked[position]])
                doubts[position] = error
            return isinstance(results.get(position), BusyError)

        with ThreadPoolExecutor(self._settings.fetch_connections) as pool:
            try:
                for position, failed in zip(asked, pool.map(download_one, asked), strict=True):
                    self._consecutive_failures = (self._consecutive_failures + 1) * failed
                    if self._consecutive_failures >= MOST_CONSECUTIVE_FAILURES:
                        raise self._register.stop(
                            f"{MOST_CONSECUTIVE_FAILURES} texts in a row failed: {results[position]}\n"
                            "What arrived is kept: run the command again later."
                        )
            except BaseException:
                self._register.stop("interrupted")
                raise
        return dict(sorted(doubts.items()))

    def _get(self, address: str) -> str:
        text = self._register.get(
            self._register.url(address), self._decision, self._settings.max_text_mb, patient=False
        )
        self._answered = address
        return text

    def _stop_if_refused(self, refusal: ForbiddenError, others: Sequence[str]) -> None:
        """A 403 is about the file if some other address is not refused, and else about us."""
        witnesses = [self._answered] if self._answered else random.sample(others, min(WITNESSES, len(others)))
        for witness in witnesses:
            try:
                self._get(witness)
            except ForbiddenError:
                continue
            except UnavailableError:
                pass
            return
        if witnesses:
            raise self._register.stop(
                f"{refusal} for every address, so fetching stopped. What arrived is kept: try again later, more slowly"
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
