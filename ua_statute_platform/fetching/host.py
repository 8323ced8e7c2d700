"""Asking one host politely: a rate limit, backoff, Retry-After, and no request to anyone else."""

import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Protocol, TypeVar

import httpx
import tenacity

from ..errors import InputError
from .settings import FetchSettings

Result = TypeVar("Result")

USER_AGENT = "ua-statute-platform"
LONGEST_BACKOFF = 60
LONGEST_RETRY_AFTER = 15 * 60
MAX_REDIRECTS = 5
NOT_FOUND_ATTEMPTS = 3
"""A 404 is also a sign of load, but mostly means what it says."""
_RADA_DOMAIN = re.compile(r"(?:^|\.)(rada\.[\w.]+)$")

_ENDING = re.compile(rb"(?:\}|</html>|</body>)[\s\0]*$", re.IGNORECASE)


class StoppedError(InputError):
    """The host must be left alone for now."""


class UnavailableError(InputError):
    """One address gave nothing usable, in the `attempts` that it was worth (None: as many as are allowed)."""

    def __init__(self, reason: str, *, attempts: int | None = None) -> None:
        super().__init__(reason)
        self.attempts = attempts


class BusyError(UnavailableError):
    """The trouble lies with the host, not with the address. With a `pause`, every connection waits."""

    def __init__(self, reason: str, *, pause: float | None = None) -> None:
        super().__init__(reason)
        self.pause = pause


class ForbiddenError(UnavailableError):
    """A 403, which may be about the address or about the client."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason, attempts=1)


class Meter(Protocol):
    def before_request(self) -> None:
        """Raises `StoppedError` to keep the request from being sent."""

    def after_request(self, received: int) -> None: ...


class Host:
    """One host, shared by any number of threads."""

    def __init__(
        self, address: str, settings: FetchSettings, requests_per_second: float, meter: Meter | None = None
    ) -> None:
        try:
            self._base = httpx.URL(address)
        except httpx.InvalidURL as error:
            raise InputError(f"{address} is not a valid address: {error}") from error
        self.name = self._base.netloc.decode()
        self._settings, self._meter = settings, meter
        self._interval = 1 / requests_per_second
        self._next_turn = 0.0
        self._turns = threading.Lock()
        self._stopped = threading.Event()
        self._stop_reason = ""
        self._client = httpx.Client(headers={"User-Agent": USER_AGENT}, timeout=settings.fetch_timeout_seconds)

    def close(self) -> None:
        self.stop("interrupted")
        self._client.close()

    def stop(self, reason: str) -> StoppedError:
        """Send nothing more, from any thread. The first reason given is the one reported."""
        self._stop_reason = self._stop_reason or reason
        self._stopped.set()
        return StoppedError(self._stop_reason)

    def url(self, address: str) -> httpx.URL:
        """The address's path and query on this host, whichever host it names."""
        try:
            path = httpx.URL(address.strip()).raw_path.lstrip(b"/")
            return self._base.copy_with(raw_path=self._base.raw_path.rstrip(b"/") + b"/" + path)
        except (httpx.InvalidURL, UnicodeError) as error:
            raise UnavailableError(f"the address is not valid: {error}") from error

    def get(
        self,
        url: httpx.URL,
        read: Callable[[bytes], Result],
        max_mb: float,
        headers: Mapping[str, str] | None = None,
        *,
        patient: bool = True,
    ) -> Result:
        """What `read` makes of the body. It raises `UnavailableError` to have the address tried again.

        Unless `patient`, only the host's own trouble is worth another try.
        """
        doubted: set[bytes] = set()

        def attempt() -> Result:
            with self.response(url, headers) as response:
                body = b"".join(chunks(response, max_mb))
            result = read(body)
            # With no length given, a cut looks like the end: a body that shows no end of its own must come twice.
            framed = "Content-Length" in response.headers or "Transfer-Encoding" in response.headers
            if not (framed or _ENDING.search(body[-64:]) or body in doubted):
                doubted.add(body)
                raise BusyError(f"the answer from {self.name} may be cut short")
            return result

        return self.retrying(attempt, UnavailableError if patient else BusyError)

    def retrying(self, attempt: Callable[[], Result], after: type[UnavailableError] = UnavailableError) -> Result:
        allowed = self._settings.fetch_attempts

        def used_up(state: tenacity.RetryCallState) -> bool:
            error = state.outcome.exception() if state.outcome else None
            assert isinstance(error, UnavailableError)
            if isinstance(error, BusyError) and error.pause is not None:
                self.hold_back(max(error.pause, state.upcoming_sleep))
            return state.attempt_number >= min(error.attempts or allowed, allowed)

        return tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(after),
            wait=tenacity.wait_exponential(self._settings.fetch_backoff_seconds, max=LONGEST_BACKOFF),
            stop=used_up,
            sleep=self._sleep,
            reraise=True,
        )(attempt)

    @contextmanager
    def response(self, url: httpx.URL, headers: Mapping[str, str] | None = None) -> Iterator[httpx.Response]:
        """One try: a successful response whose body is yet to be read."""
        request: httpx.Request | None = self._client.build_request("GET", url, headers=headers)
        try:
            for _ in range(MAX_REDIRECTS):
                if request is None or not self._owns(request.url):
                    place = request.url if request else "nowhere"
                    raise UnavailableError(f"{self.name} points to {place}, which is not that host", attempts=1)
                self._wait_for_turn()
                with self._sent(request) as response:
                    if not response.is_redirect:
                        self._check(response)
                        yield response
                        return
                    request = response.next_request
        except (httpx.RequestError, httpx.InvalidURL) as error:
            raise BusyError(f"no whole answer from {self.name}: {error or type(error).__name__}") from error
        raise UnavailableError(f"{self.name} redirects in a circle", attempts=1)

    @contextmanager
    def _sent(self, request: httpx.Request) -> Iterator[httpx.Response]:
        if self._meter:
            self._meter.before_request()
        received = 0
        try:
            with closing(self._client.send(request, stream=True, follow_redirects=False)) as response:
                try:
                    yield response
                finally:
                    received = max(response.num_bytes_downloaded, int(response.headers.get("Content-Length", 0)))
        finally:
            if self._meter:
                self._meter.after_request(received)

    def _owns(self, url: httpx.URL) -> bool:
        """The host itself. The Rada also serves from its other hosts, such as zakon.rada.gov.ua."""
        ours, theirs = (
            found[1] if (found := _RADA_DOMAIN.search(each.host)) else each.host for each in (self._base, url)
        )
        return (theirs, url.port) == (ours, self._base.port) and url.scheme in (self._base.scheme, "https")

    def _check(self, response: httpx.Response) -> None:
        status = response.status_code
        answer = f"{self.name} answered {status} {response.reason_phrase}"
        if response.is_success:
            return
        if status == httpx.codes.FORBIDDEN:
            raise ForbiddenError(answer)
        pause = retry_after(response)
        if pause and pause > LONGEST_RETRY_AFTER:
            raise self.stop(f"{answer} and asks for a pause of {pause / 60:.0f} minutes: run the command again then")
        if status in (httpx.codes.TOO_MANY_REQUESTS, httpx.codes.SERVICE_UNAVAILABLE):
            raise BusyError(answer, pause=pause or 0)
        if response.is_server_error or status == httpx.codes.REQUEST_TIMEOUT:
            raise BusyError(answer, pause=pause)
        raise UnavailableError(answer, attempts=NOT_FOUND_ATTEMPTS if status == httpx.codes.NOT_FOUND else 1)

    def _wait_for_turn(self) -> None:
        # A turn is taken only when it is due, so that a pause also holds back those who were already waiting.
        while True:
            with self._turns:
                wait = self._next_turn - time.monotonic()
                if wait <= 0:
                    self._next_turn = time.monotonic() + self._interval
            self._sleep(max(wait, 0))
            if wait <= 0:
                return

    def hold_back(self, seconds: float) -> None:
        with self._turns:
            self._next_turn = max(self._next_turn, time.monotonic() + seconds)

    def _sleep(self, seconds: float) -> None:
        if self._stopped.wait(seconds):
            raise StoppedError(self._stop_reason)


def chunks(response: httpx.Response, max_mb: float, held: int = 0) -> Iterator[bytes]:
    """The body, refused as soon as it, with the bytes already `held`, is known to pass the limit."""
    too_large = UnavailableError(f"the file is larger than the limit of {max_mb:g} MB", attempts=1)
    if held + int(response.headers.get("Content-Length", 0)) > max_mb * 1e6:
        raise too_large
    for chunk in response.iter_bytes():
        held += len(chunk)
        if held > max_mb * 1e6:
            raise too_large
        yield chunk


def retry_after(response: httpx.Response) -> float | None:
    """The seconds that the server asks us to wait."""
    value = response.headers.get("Retry-After", "")
    with suppress(ValueError):
        return float(value)
    with suppress(ValueError):
        return parsedate_to_datetime(value).timestamp() - time.time()
    return None
