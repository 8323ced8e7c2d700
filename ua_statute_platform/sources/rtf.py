"""RTF to text, a run of characters at a time. The tables of control words are striprtf's."""

import codecs
import re
from binascii import a2b_qp
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from striprtf.striprtf import charset_map, destinations, specialchars

from ..errors import InputError
from .superscripts import raised

_TOKEN = re.compile(
    rb"""
      (?P<brace>[{}])
    | (?P<bytes>(?:[^\\{}]++|\\'[0-9a-fA-F][0-9a-fA-F])++)
    | (?P<unicode>\\u-?\d{1,5}\ ?)
    | (?P<words>(?:\\(?!u-?\d|bin\d)[a-zA-Z]++(?:-?\d++)?\ ?[\r\n]*+){1,50}+)
    | \\bin(?P<binary>\d{1,10})\ ?
    | \\(?P<symbol>.)
    """,
    re.VERBOSE | re.DOTALL,
)
_WORD = re.compile(rb"\\([a-zA-Z]+)(-?\d{1,10})?")
_SIGNIFICANT = re.compile(rb"[{}]|\\(?:[{}\\]|bin(\d{1,10}) ?)")
_FONT = re.compile(rb"\\f(\d++)([^;]{0,400}+)")
_FONT_PAGE = re.compile(rb"\\(fcharset|cpg)(\d{1,5})")
_SUBSTITUTE = re.compile(rb"[\r\n]*+(?:\\'[0-9a-fA-F]{2}|[^\\{}])")
_UNICODE_RUN = re.compile(rb"(?:\\u\d{1,5}+(?:\\'[0-9a-f]{2}|\?)[^\\{}\r\n\x80-\xff]*+)++")
_UNICODE_PIECE = re.compile(rb"(\d++)(?:\\'..|\?)(.*)")

_UNSEEN = {word.encode() for word in destinations} | {b"fonttbl", b"colortbl", b"*"}
_UNSEEN -= {b"footnote", b"upr"}
_HIDING = {b"v", b"deleted"}
_CHARACTERS = {word.encode(): text for word, text in specialchars.items()}
_CHARACTERS |= {b"cell": "\t", b"nestcell": "\t", b"\r": "\n", b"-": ""}
_RAISING = {b"super": True, b"up": True, b"nosupersub": False, b"sub": False, b"dn": False}
_OBEYED = {*_UNSEEN, *_CHARACTERS, *_RAISING, *_HIDING, b"f", b"plain", b"uc", b"ansicpg", b"deff", b"footnote", b"upr"}
_NOTE_OR_UNICODE = re.compile(rb"[\r\n]*+\\(?:footnote|ud(?![a-z]) ?)")
"""The starred groups that are read."""
_MAX_DEPTH = 1000


class _Style(NamedTuple):
    font: bytes | None = None
    is_raised: bool = False
    substitutes: int = 1
    """How many characters follow each `\\uN` for readers that know no Unicode."""
    hidden_by: frozenset[bytes] = frozenset()
    in_footnote: bool = False


class _UnicodePieces(dict[bytes, str]):
    """The text of what stands between one `\\u` and the next: a number, its substitute, and some plain letters."""

    def __missing__(self, piece: bytes) -> str:
        ((number, plain),) = _UNICODE_PIECE.findall(piece)
        return self.setdefault(piece, _character(number) + plain.decode())


def rtf_text(data: bytes) -> str:
    """The visible text of a document, with raised digits as Unicode superscripts, table cells parted by tabs, and
    the footnotes at the end.
    """
    return _Reader(data).read()


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._position = 0
        self._pieces: list[str] = []
        self._footnotes: list[str] = []
        self._default_font: bytes | None = None
        self._style = _Style()
        self._outer: list[_Style] = []
        self._code_page = "cp1251"
        self._font_pages: dict[bytes | None, str] = {}
        self._unicode = _UnicodePieces()

    def read(self) -> str:
        while token := _TOKEN.match(self._data, self._position):
            self._position = token.end()
            if token["words"]:
                self._obey(_obeyed_words(token["words"]))
            elif token["bytes"]:
                self._write(self._decoded(token["bytes"]))
            elif token["unicode"]:
                self._write(self._unicode_run(token))
            elif token["symbol"]:
                self._obey([(token["symbol"], b"")])
            elif token["binary"]:
                self._position += int(token["binary"])
            elif not self._enter_or_leave(token["brace"]):
                break
        # Some writers forget a closing brace, but none stops in mid-word.
        if self._outer and not self._data.rstrip(b"\0 \r\n").endswith(b"}"):
            raise InputError("the RTF is cut short")
        # Characters beyond the basic plane arrive as two halves.
        return (
            "".join(self._pieces + self._footnotes).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
        )

    def _enter_or_leave(self, brace: bytes) -> bool:
        """Whether the document goes on after this brace."""
        if brace == b"{":
            self._outer.append(self._style)
        elif self._outer:
            self._style = self._outer.pop()
        if len(self._outer) > _MAX_DEPTH:
            raise InputError(f"the RTF nests groups more than {_MAX_DEPTH} deep")
        return bool(self._outer)

    def _obey(self, words: Iterable[tuple[bytes, bytes]]) -> None:
        for word, number in words:
            if word in _CHARACTERS:
                self._write(_CHARACTERS[word])
            elif word == b"*" and (read := _NOTE_OR_UNICODE.match(self._data, self._position)):
                self._position = self._position if read[0].endswith(b"footnote") else read.end()
            elif word in _UNSEEN:
                self._skip_group(word)
                break
            elif word == b"upr":
                self._skip_fallback()
            elif word == b"ansicpg":
                self._code_page = _known(f"cp{number.decode()}") or self._code_page
            elif word == b"deff":
                self._default_font = number
            else:
                self._style = _restyled(self._style, word, number)
                self._footnotes += "\n" * (word == b"footnote")

    def _skip_fallback(self) -> None:
        """`\\upr` gives a text twice, and the first group is for readers that know no Unicode."""
        if (token := _TOKEN.match(self._data, self._position)) and token[0] == b"{":
            self._position = token.end()
            self._skip_group(b"upr")
            self._position += 1

    def _skip_group(self, word: bytes) -> None:
        """Move to the brace that closes the current group."""
        start, depth = self._position, 1
        while depth and (mark := _SIGNIFICANT.search(self._data, self._position)):
            depth += (mark[0] == b"{") - (mark[0] == b"}")
            self._position = mark.end() + int(mark[1] or 0) if depth else mark.start()
        if depth:
            self._position = len(self._data)
        if word == b"fonttbl":
            for font, entry in _FONT.findall(self._data, start, self._position):
                stated = dict(_FONT_PAGE.findall(entry))
                charset = charset_map.get(int(stated.get(b"fcharset", -1)), "")
                if page := _known(f"cp{stated.get(b'cpg', b'').decode()}") or _known(charset):
                    self._font_pages[font] = page

    def _decoded(self, run: bytes) -> str:
        # Respelt as quoted-printable, a whole run of escapes is undone in one call.
        quoted = run.translate(None, b"\r\n\0").replace(b"=", b"=3d").replace(b"\\'", b"=")
        return a2b_qp(quoted).decode(
            self._font_pages.get(self._style.font or self._default_font, self._code_page), "replace"
        )

    def _unicode_run(self, token: re.Match[bytes]) -> str:
        if self._style.substitutes == 1 and (run := _UNICODE_RUN.match(self._data, token.start())):
            self._position = run.end()
            return "".join(map(self._unicode.__getitem__, run[0][2:].split(b"\\u")))
        for _ in range(self._style.substitutes):
            if not (substitute := _SUBSTITUTE.match(self._data, self._position)):
                break
            self._position = substitute.end()
        return _character(token["unicode"][2:])

    def _write(self, text: str) -> None:
        if not self._style.hidden_by:
            pieces = self._footnotes if self._style.in_footnote else self._pieces
            pieces.append(raised(text) if self._style.is_raised else text)


@lru_cache(maxsize=4096)
def _restyled(style: _Style, word: bytes, number: bytes) -> _Style:
    if word == b"f":
        return style._replace(font=number)
    if word == b"plain":
        return _Style(substitutes=style.substitutes, in_footnote=style.in_footnote)
    if word == b"footnote":
        return style._replace(in_footnote=True, is_raised=False)
    if word in _HIDING:
        return style._replace(hidden_by=style.hidden_by - {word} if number == b"0" else style.hidden_by | {word})
    if word in _RAISING:
        return style._replace(is_raised=_RAISING[word] and number != b"0")
    return style._replace(substitutes=int(number or 1))


@lru_cache(maxsize=4096)
def _obeyed_words(run: bytes) -> list[tuple[bytes, bytes]]:
    """Those control words of a run that bear on the text. Most are layout, and the same runs recur."""
    return [(word, number) for word, number in _WORD.findall(run) if word in _OBEYED]


def _character(number: bytes) -> str:
    return chr(int(number) % 0x10000)


def _known(encoding: str) -> str | None:
    with suppress(LookupError):
        return codecs.lookup(encoding).name
    return None
