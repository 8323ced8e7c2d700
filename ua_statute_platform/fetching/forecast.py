"""What a fetch is about to cost, said before it starts."""

from collections.abc import Callable

Tell = Callable[[str], None]
"""Is given each sentence that the user should read while a fetch runs."""


def silent(sentence: str) -> None:
    """The `Tell` of a caller who gave none."""


def forecast(what: str, requests: int, megabytes: float, seconds: float) -> str:
    return f"{what}: about {requests:,} requests, {megabytes:,.1f} MB and {seconds / 3600:,.2f} hours."
