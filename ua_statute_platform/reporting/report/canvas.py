"""A canvas of a given width that is filled from the top, in CSS pixels, and saved as SVG with its text as text."""

import io
import re
import textwrap
import unicodedata
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import accumulate
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

INK, MUTED, GREY, RULE, SHADE = "#1c2127", "#59626d", "#8d959e", "#dfe3e7", "#f6efe0"
BLUE, VERMILION = "#0072b2", "#c85200"
PALETTE = (BLUE, VERMILION, "#00845f", "#b0558c", "#a87900", "#3f9bcc", INK)
"""Okabe and Ito's colours, darkened until they can be read as text."""

WIDE, NARROW = 880, 360
TEXT = 12
_FONTS = "system-ui, -apple-system, 'Segoe UI', 'Noto Sans', Helvetica, Arial, sans-serif"
_POINTS = 72
_ENDLESS = 7200
_GUTTER = 18
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # publishers refuse Type 3
    "text.parse_math": False,
    "font.size": TEXT,
    "axes.facecolor": "none",
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "grid.color": RULE,
    **{f"axes.spines.{side}": False for side in ("left", "top", "right")},
    **{f"{axis}tick.labelcolor": MUTED for axis in "xy"},
    **{f"{axis}tick.labelsize": TEXT - 1 for axis in "xy"},
    "xtick.color": GREY,
    "ytick.left": False,
    "ytick.major.size": 0,
}


def text_width(text: str, size: float = TEXT) -> float:
    """Estimate a text's width generously, since the font is the reader's."""
    return size * sum(_ems(letter) for letter in text)


def shorten_to_fit(text: str, room: float, size: float = TEXT) -> str:
    """A name from the data as one line that fits, with nothing in it that XML forbids."""
    line = "".join(letter if letter.isprintable() else " " for letter in text)
    if text_width(line, size) <= room:
        return line
    # The middle goes, since both ends tell names apart: the code, and the article's number.
    head, tail = (
        sum(used * size <= (room - size) / 2 for used in accumulate(map(_ems, letters)))
        for letters in (line, reversed(line))
    )
    return f"{line[:head]}…{line[len(line) - tail :]}"


def _ems(letter: str) -> float:
    return 1 if unicodedata.east_asian_width(letter) in "WF" else 0.76 if letter.isupper() else 0.6


class Canvas:
    def __init__(self, width: int) -> None:
        self.width, self.narrow = width, width < WIDE
        self._figure = Figure((width / _POINTS, _ENDLESS / _POINTS), _POINTS)
        self._used = 0.0

    def skip(self, height: float) -> None:
        self._used += height

    def write(self, text: str, size: int = TEXT, colour: str = MUTED, weight: str = "normal") -> None:
        letters = self.width / (size * (0.62 if weight == "bold" else 0.54))
        for line in textwrap.wrap(text.replace("`", ""), int(letters)):
            self.skip(1.4 * size)
            self._text(0, self._used - 0.35 * size, line, size=size, color=colour, weight=weight)

    def key(self, styles: Mapping[str, Mapping[str, Any]]) -> None:
        """A legend of line styles, in as many rows as it takes."""
        left = float(self.width)
        for name, style in styles.items():
            label = shorten_to_fit(name, self.width - 26)
            if left + 26 + text_width(label) > self.width:
                left = 0
                self.skip(18)
            xs, ys = zip(*(self._at(left + x, self._used - 8) for x in (1, 11, 21)), strict=True)
            self._figure.add_artist(Line2D(xs, ys, **{**style, "markevery": [1]}))
            self._text(left + 26, self._used - 4, label, color=INK)
            left += 40 + text_width(label)
        self.skip(8)

    def panel_width(self, columns: int) -> float:
        return (self.width - _GUTTER * (columns - 1)) / columns

    def panels(
        self, titles: Sequence[str], columns: int, height: float, left: float, right: float = 4, below: float = 30
    ) -> list[Axes]:
        """A grid of axes, each with margins for its labels and under its title, if that is not empty."""
        width, made = self.panel_width(columns), []
        for first in range(0, len(titles), columns):
            self.skip(28 if any(titles) else 8)
            for place, title in enumerate(titles[first : first + columns]):
                start = place * (width + _GUTTER)
                self._text(start, self._used - 12, shorten_to_fit(title, width), color=INK, weight="bold")
                corner = self._at(start + left, self._used + height)
                made.append(self._figure.add_axes((*corner, (width - left - right) / self.width, height / _ENDLESS)))
            self.skip(height + below)
        return made

    def svg(self) -> str:
        written = io.StringIO()
        undated = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        self._figure.savefig(written, format="svg", bbox_inches=self._used_box, metadata=undated)
        svg = written.getvalue()
        # Several are set in one page, where the numbered ids of their groups would clash.
        svg = re.sub(r'(?<=<g) id="[^"]*"|(?<=>)\s+(?=<)|font-family: [^;"<]*(?:; )?(?=[^<>]*>)', "", svg)
        in_pixels = svg[svg.index("<svg") :].replace('pt"', '"', 2)
        return in_pixels.replace("<svg", f'<svg font-family="{_FONTS}"', 1)

    def pdf(self, points: float) -> bytes:
        """The drawing scaled to so many points wide, with its fonts embedded."""
        import pypdfium2 as pdfium

        drawn, scaled, scale = io.BytesIO(), io.BytesIO(), points / self.width
        self._figure.savefig(drawn, format="pdf", bbox_inches=self._used_box, metadata={"CreationDate": None})
        with pdfium.PdfDocument(drawn) as source, pdfium.PdfDocument.new() as target:
            page = target.new_page(points, source[0].get_height() * scale)
            drawing = source.page_as_xobject(0, target).as_pageobject()
            drawing.transform(pdfium.PdfMatrix().scale(scale, scale))
            page.insert_obj(drawing)
            page.gen_content()
            target.save(scaled, version=14)
        return scaled.getvalue()

    @property
    def _used_box(self) -> Bbox:
        return Bbox([[0, (_ENDLESS - self._used - 4) / _POINTS], [self.width / _POINTS, _ENDLESS / _POINTS]])

    def _at(self, x: float, y: float) -> tuple[float, float]:
        return x / self.width, 1 - y / _ENDLESS

    def _text(self, x: float, y: float, text: str, **style: Any) -> None:
        self._figure.text(*self._at(x, y), text, **style)


@cache
def _font_families() -> list[str]:
    """DejaVu lacks Chinese, Japanese and Korean, which a PDF takes from an installed font."""
    wide = sorted({font.name for font in fontManager.ttflist if re.search("CJK|Nanum|Unicode", font.name)})
    return ["DejaVu Sans", *wide[:1]]


@contextmanager
def new_canvas(name: str, width: int) -> Iterator[Canvas]:
    """Open a canvas that ignores the user's Matplotlib settings. The name makes its SVG ids repeatable and unique."""
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(_STYLE | {"svg.hashsalt": f"{name} {width}", "font.family": _font_families()})
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield Canvas(width)
