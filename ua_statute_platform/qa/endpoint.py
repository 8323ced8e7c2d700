"""Replies from an OpenAI-compatible endpoint. The key goes into one header and nowhere else."""

import os
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from ..errors import InputError
from ..fetching.host import LONGEST_RETRY_AFTER, retry_after
from .settings import KEY_VARIABLE

CONNECTIONS = 4
ATTEMPTS = 6
FIRST_PAUSE_SECONDS = 1.0
TIMEOUT_SECONDS = 300
THINKING_TOKENS = (2048, 16_384)
"""What a model that thinks before it writes is allowed on top of the reply, in turn."""

_THINKING = re.compile(r"\A.*?</think(?:ing)?>|<think(?:ing)?>.*\Z", re.DOTALL)


class _BusyError(InputError):
    """A failure that may pass."""

    def __init__(self, message: str, pause: float | None = None) -> None:
        super().__init__(message)
        self.pause = pause or 0


def ask_endpoint(url: str, model: str, prompts: Sequence[str], most_tokens: int) -> Iterator[str]:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"${KEY_VARIABLE} holds characters that no key has")
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    with httpx.Client(headers=headers, timeout=TIMEOUT_SECONDS) as client, ThreadPoolExecutor(CONNECTIONS) as pool:
        endpoint = _Endpoint(client, url, model, key, most_tokens)
        # One alone first, so that a wrong key or model name costs one request, and the others know what it takes.
        yield from map(endpoint.ask, prompts[:1])
        yield from pool.map(endpoint.ask, prompts[1:])


def without_thinking(reply: str) -> str:
    return _THINKING.sub("", reply).strip()


class _Endpoint:
    """Remembers which parameters the model refuses, and how many tokens it needs."""

    def __init__(self, client: httpx.Client, url: str, model: str, key: str, most_tokens: int) -> None:
        self._client, self._model, self._key = client, model, key
        self._address = f"{url.rstrip('/').removesuffix('/chat/completions')}/chat/completions"
        self._limits = [most_tokens, *(most_tokens + more for more in THINKING_TOKENS)]
        self._enough = 0
        self._refused: set[str] = set()

    def ask(self, prompt: str) -> str:
        patiently = Retrying(
            retry=retry_if_exception_type(_BusyError), wait=_pause, stop=stop_after_attempt(ATTEMPTS), reraise=True
        )
        for place, limit in list(enumerate(self._limits))[self._enough :]:
            reply, cut_short = patiently(self._ask_once, prompt, limit)
            if reply or (place and not cut_short):
                self._enough = max(self._enough, place) if reply else self._enough
                return reply
        raise InputError(f"{self._model} spent {self._limits[-1]:,} tokens on a question, and wrote no reply")

    def _ask_once(self, prompt: str, limit: int) -> tuple[str, bool]:
        """The reply, and whether the limit ended it."""
        response = self._post(prompt, limit)
        if response.status_code in (401, 403):
            raise InputError(f"{self._address} answered {response.status_code}: check the key in ${KEY_VARIABLE}")
        try:
            choice = response.raise_for_status().json()["choices"][0]
            reply = self._hidden(str(choice["message"].get("content") or ""))
            return without_thinking(reply), choice.get("finish_reason") == "length"
        except (httpx.HTTPStatusError, ValueError, LookupError, TypeError, AttributeError):
            body, pause = " ".join(self._hidden(response.text).split())[:200], retry_after(response)
        message = f"{self._address} answered {response.status_code} and no reply: {body}"
        if response.status_code == 400 and "output limit was reached" in body:
            return "", True
        if pause and pause > LONGEST_RETRY_AFTER:
            raise InputError(
                f"{message}\nIt asks for a pause of {pause / 60:.0f} minutes; the replies so far are kept."
            )
        raise (
            _BusyError(message, pause)
            if response.status_code == 429 or response.is_server_error
            else InputError(message)
        )

    def _post(self, prompt: str, limit: int) -> httpx.Response:
        """OpenAI's reasoning models refuse `temperature` and `max_tokens`, whose successor other servers ignore."""
        while True:
            asked: dict[str, Any] = {"model": self._model, "messages": [{"role": "user", "content": prompt}]}
            asked |= {} if "temperature" in self._refused else {"temperature": 0}
            asked["max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"] = limit
            try:
                response = self._client.post(self._address, json=asked)
            except (httpx.HTTPError, httpx.InvalidURL) as error:
                kind = InputError if isinstance(error, httpx.ConnectError | httpx.InvalidURL) else _BusyError
                cause = self._hidden(str(error)) or type(error).__name__
                raise kind(f"{self._address} cannot be reached: {cause}") from None
            named = {name for name in ("temperature", "max_tokens") if name in asked and name in response.text}
            if response.status_code not in (400, 422) or not named:
                return response
            self._refused |= named

    def _hidden(self, text: str) -> str:
        """Servers quote a key that they refuse."""
        return text.replace(self._key, "[key]") if self._key else text


def _pause(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    return max(wait_exponential(FIRST_PAUSE_SECONDS)(state), error.pause if isinstance(error, _BusyError) else 0)
