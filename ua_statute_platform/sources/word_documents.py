"""A Word document (DOCX) to its text, a line to a paragraph."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

from ..errors import InputError
from .files import DAMAGE, MEGABYTE
from .settings import ReadingSettings
from .superscripts import raised

_MARKUP_PER_TEXT = 4
"""How many times the largest text a document may take once it is unpacked."""
_UNSEEN = "ancestor::w:del or ancestor::w:moveFrom or ancestor::*[local-name()='Fallback']"
"""Tracked deletions, and the second copy that Word keeps of a text box."""


def docx_text(data: bytes, limits: ReadingSettings) -> str:
    """The body with its tables, then the footnotes and endnotes, less hidden and deleted text."""
    import docx
    from docx.opc.constants import RELATIONSHIP_TYPE
    from docx.oxml import parse_xml

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as package:
            unpacked = sum(member.file_size for member in package.infolist())
        if unpacked > (most_mb := _MARKUP_PER_TEXT * limits.max_text_mb) * MEGABYTE:
            raise InputError(f"unpacks to more than {most_mb} MB (max_text_mb)")
        document = docx.Document(io.BytesIO(data))
        body = document.element.body
        for link in document.part.rels.values():
            if link.reltype in (RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES):
                body.extend(parse_xml(link.target_part.blob))
        return "".join(_pieces(body)).strip("\n")
    except InputError:
        raise
    except (*DAMAGE, KeyError, ValueError, SyntaxError, AttributeError) as error:
        raise InputError("is a zip, but no Word document that can be read") from error


def _pieces(body: Any) -> Iterator[str]:
    from docx.oxml.ns import qn

    unseen = set(body.xpath(f".//w:r[{_UNSEEN} or w:rPr/w:vanish[not(@w:val='0' or @w:val='false')]]"))
    superscripts = set(body.xpath(".//w:r[w:rPr/w:vertAlign/@w:val='superscript']"))
    paragraph = qn("w:p")
    for element in body.iter(paragraph, qn("w:r")):
        if element.tag == paragraph:
            yield "\n"
        elif element not in unseen:
            yield raised(element.text) if element in superscripts else element.text
