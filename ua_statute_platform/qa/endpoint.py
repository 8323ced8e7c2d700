"""Replies from an OpenAI-compatible endpoint. The key goes into one header and nowhere else."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import httpx
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt, wait_exponential

from ..errors import InputError
from .settings import KEY_VARIABLE

CONNECTIONS = 4
ATTEMPTS = 6
FIRST_PAUSE_SECONDS = 1.0
TIMEOUT_SECONDS = 120


class _BusyError(InputError):
    """A failure that may pass."""


def ask_endpoint(url: str, model: str, prompts: Sequence[str], most_tokens: int) -> Iterator[str]:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"${KEY_VARIABLE} holds characters that no key has")
    address = f"{url.rstrip('/').removesuffix('/chat/completions')}/chat/completions"
    headers = {"Authorization": f"Bearer {key}"} if key else {}

    def hidden(text: str) -> str:
        """Servers quote a key that they refuse."""
        return text.replace(key, "[key]") if key else text

    def ask_once(prompt: str) -> str:
        messages = [{"role": "user", "content": prompt}]
        try:
            response = client.post(
                address, json={"model": model, "messages": messages, "temperature": 0, "max_tokens": most_tokens}
            )
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            kind = InputError if isinstance(error, httpx.ConnectError | httpx.InvalidURL) else _BusyError
            raise kind(f"{address} cannot be reached: {hidden(str(error)) or type(error).__name__}") from None
        if response.status_code in (401, 403):
            raise InputError(f"{address} answered {response.status_code}: check the key in ${KEY_VARIABLE}")
        try:
            return hidden(str(response.raise_for_status().json()["choices"][0]["message"]["content"] or ""))
        except (httpx.HTTPStatusError, ValueError, LookupError, TypeError):
            kind = _BusyError if response.status_code == 429 or response.is_server_error else InputError
            body = " ".join(hidden(response.text).split())[:200]
            raise kind(f"{address} answered {response.status_code} and no reply: {body}") from None

    def ask(prompt: str) -> str:
        patiently = Retrying(
            retry=retry_if_exception_type(_BusyError),
            wait=wait_exponential(FIRST_PAUSE_SECONDS),
            stop=stop_after_attempt(ATTEMPTS),
            reraise=True,
        )
        return patiently(ask_once, prompt)

    with httpx.Client(headers=headers, timeout=TIMEOUT_SECONDS) as client, ThreadPoolExecutor(CONNECTIONS) as pool:
        # One alone first, so that a wrong key or model name costs one request.
        yield from map(ask, prompts[:1])
        yield from pool.map(ask, prompts[1:])
