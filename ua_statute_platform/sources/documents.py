"""One document's bytes to its text. The register serves RTF and HTML under the same names, so the bytes decide."""

import re

from ..errors import InputError
from ..extraction.readability import error_phrase
from .decoding import decode
from .pages import page_text
from .pdf_documents import pdf_text
from .rtf import rtf_text
from .settings import ReadingSettings
from .word_documents import docx_text

_RTF = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?=\{\\rtf)")
_HTML = re.compile(
    r"\s*<(?:[!?]|[a-z][a-z0-9]*[\s/>])|[^<]{1,2000}<(?:!doctype|html|head|body|meta|p|div|table)[\s>]", re.IGNORECASE
)
"""A tag at the start, or a page's first tag after a few stray lines."""
_PDF, _ZIP, _OLD_OFFICE = b"%PDF-", b"PK\3\4", b"\xd0\xcf\x11\xe0"
_STRAY_NULS = 3
"""Real decisions have one here and there; a binary file has many."""
_SITE_HEADER = "table#info"
"""What the register's site puts above a decision. Its category names cite articles that the court did not."""


class ErrorPageError(InputError):
    """The register's error page stands where a decision should."""

    def __init__(self, phrase: str) -> None:
        super().__init__(f"the register's error page («{phrase}»), not a decision")
        self.phrase = phrase


def decision_text(data: bytes, limits: ReadingSettings | None = None) -> str:
    """The text of a decision in RTF, HTML, DOCX, PDF or plain text, with superscripts as Unicode (173²).

    Raises InputError, with the cause, if the bytes hold no text or one of the register's error pages.

    >>> decision_text("<p>ст. 173<sup>2</sup> КУпАП".encode("cp1251"))
    'ст. 173² КУпАП'
    """
    text = document_text(data, limits or ReadingSettings())
    if phrase := error_phrase(text):
        raise ErrorPageError(phrase)
    if not text or text.isspace():
        raise InputError("holds no text")
    return text


def document_text(data: bytes, limits: ReadingSettings) -> str:
    """The text of any document, a decision or not."""
    if start := _RTF.match(data):
        return rtf_text(data[start.end() :])
    if data.startswith(_PDF):
        return pdf_text(data, limits)
    if data.startswith(_ZIP):
        return docx_text(data, limits)
    if data.startswith(_OLD_OFFICE):
        raise InputError("is in Word's old format, or has a password: save it as DOCX")
    text = decode(data)
    if _HTML.match(text):
        return page_text(text, without=_SITE_HEADER)
    if text.rstrip("\0").count("\0") > _STRAY_NULS:
        raise InputError("not RTF, HTML, DOCX, PDF or text")
    return text


def is_rtf(data: bytes) -> bool:
    return bool(_RTF.match(data))
