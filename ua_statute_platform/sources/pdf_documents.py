"""A PDF's text layer. A scan has none, and is refused."""

import re
from contextlib import closing
from threading import Lock
from typing import Any

from ..errors import InputError
from .files import MEGABYTE
from .settings import ReadingSettings

MOST_PAGES = 5000
_PDFIUM = Lock()
"""PDFium must not be called from two threads at once."""
_BROKEN_WORD = re.compile("[\x02\ufffe]")
"""What PDFium puts for a hyphen at the end of a line."""


def pdf_text(data: bytes, limits: ReadingSettings) -> str:
    """The text of all pages, a line to a printed line."""
    import pypdfium2

    pages, size = [], 0
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as document:
            if len(document) > MOST_PAGES:
                raise InputError(f"has more than {MOST_PAGES:,} pages")
            for number, page in enumerate(document, 1):
                with closing(page):
                    pages.append(_page_text(page, number))
                if (size := size + len(pages[-1].encode())) > limits.max_text_mb * MEGABYTE:
                    raise InputError(f"holds more than {limits.max_text_mb} MB of text (max_text_mb)")
    except pypdfium2.PdfiumError as error:
        raise InputError(f"is a PDF that cannot be read: {error}") from error
    if not any(map(str.strip, pages)):
        raise InputError("is a PDF with no text layer: recognise its text (OCR) first")
    return "\n".join(pages)


def _page_text(page: Any, number: int) -> str:
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    text: str = page.get_textpage().get_text_range()
    if not text.strip() and any(page.get_objects([FPDF_PAGEOBJ_IMAGE])):
        raise InputError(f"is a PDF with no text layer on page {number}: recognise its text (OCR) first")
    return _BROKEN_WORD.sub("", text).replace("\r\n", "\n")
