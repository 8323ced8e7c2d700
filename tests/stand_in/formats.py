"""Writing a text in the forms in which the register and the Rada serve it."""

import html
import re
from collections.abc import Iterable

_PLAIN = {"\n": "\\par\r\n", "\t": "\\tab ", "\r": "", "\xa0": "\\~", "\u2011": "\\_"}
_PLAIN |= {mark: f"\\{mark}" for mark in "\\{}"}
_HEADER = (
    r"{\rtf1\ansi\ansicpg1251\uc1\deff0{\fonttbl{\f0\fnil\fcharset204 Times New Roman;}{\f1\fnil\fcharset0 Arial;}}"
    r"{\colortbl;\red0\green0\blue0;}{\stylesheet{\s0\ql Normal;}}{\info{\title Decision}}{\*\generator stand-in}"
)


def as_rtf(text: str, *, unicode_escapes: bool = False) -> bytes:
    def spelt(letter: str) -> str:
        if letter in _PLAIN or letter.isascii():
            return _PLAIN.get(letter, letter)
        if not unicode_escapes and (byte := letter.encode("cp1251", "ignore")):
            return f"\\'{byte.hex()}"
        return "".join(f"\\u{half}?" for half in memoryview(letter.encode("utf-16-le")).cast("h"))

    spelling = {ord(letter): spelt(letter) for letter in set(text)}
    layout = r"\pard\plain\s0\fi708\qj\f0\fs24\lang1058 "
    paragraphs = (layout + line.translate(spelling) for line in text.split("\n"))
    return (_HEADER + _PLAIN["\n"].join(paragraphs) + "}").encode()


def as_html(text: str) -> bytes:
    paragraphs = "\r\n".join(f"<P><FONT size=3>{html.escape(line)}</FONT></P>" for line in text.split("\n"))
    page = f"<HTML><HEAD><TITLE>Рішення</TITLE></HEAD><BODY>{paragraphs}</BODY></HTML>"
    return page.encode("cp1251", "xmlcharrefreplace")


def error_page(phrase: str, encoding: str = "utf-8") -> bytes:
    style = "body { margin: 0 } " * 90
    head = f"<head><title>Єдиний державний реєстр судових рішень</title><style>{style}</style></head>"
    return f"<!DOCTYPE html><html>{head}<body><h1>{phrase}.</h1><p>Спробуйте пізніше.</p></body></html>".encode(
        encoding
    )


def as_act(name: str, articles: Iterable[tuple[str, str, str]]) -> bytes:
    """The Rada's TXT of (number, title, text) articles: superscripts flattened, and notes in braces."""
    lines = [name.upper(), "(Відомості Верховної Ради України)", "Розділ I", "ЗАГАЛЬНІ ПОЛОЖЕННЯ"]
    for number, title, text in articles:
        flat = number.replace("-", "")
        lines += [f"Стаття {flat}. {title}\n{text}" if title else f"Стаття {flat}. {text}"]
        lines += [f"{{Стаття {flat} із змінами,\nвнесеними згідно із Законом}}"]
    return re.sub("\n", "\r\n", "\n".join(lines)).encode()
