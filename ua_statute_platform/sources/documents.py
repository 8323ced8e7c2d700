"""One document's bytes to its text. The register serves RTF and HTML under the same names, so the bytes decide."""

import logging
import re

from ..errors import InputError
from ..extraction.readability import error_phrase
from .pages import page_text
from .rtf import rtf_text

_RTF = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?=\{\\rtf)")
_HTML = re.compile(r"\s*<(?:[!?]|[a-z][a-z0-9]*[\s/>])", re.IGNORECASE)
_STRAY_NULS = 3
"""Real decisions have one here and there; a binary file has many."""
_SITE_HEADER = "table#info"
"""What the register's site puts above a decision. Its category names cite articles that the court did not."""

# Its warning about undecodable bytes names no file, and would land amid a command's own messages.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


class ErrorPageError(InputError):
    """The register's error page stands where a decision should."""

    def __init__(self, phrase: str) -> None:
        super().__init__(f"the register's error page («{phrase}»), not a decision")
        self.phrase = phrase


def decision_text(data: bytes) -> str:
    """The text of a decision in RTF, HTML or plain text, with superscripts as Unicode (173²)."""
    if start := _RTF.match(data):
        text = rtf_text(data[start.end() :])
    else:
        text = decode(data)
        if is_html(text):
            text = page_text(text, without=_SITE_HEADER)
        elif text.rstrip("\0").count("\0") > _STRAY_NULS:
            raise InputError("not RTF, HTML or text")
    if phrase := error_phrase(text):
        raise ErrorPageError(phrase)
    if not text or text.isspace():
        raise InputError("holds no text")
    return text


def decode(data: bytes) -> str:
    from bs4.dammit import UnicodeDammit  # A tenth of a second that readers of tables need not pay.

    return UnicodeDammit(data, user_encodings=["utf-8", "cp1251"]).unicode_markup or ""


def is_rtf(data: bytes) -> bool:
    return bool(_RTF.match(data))


def is_html(text: str) -> bool:
    return bool(_HTML.match(text))
