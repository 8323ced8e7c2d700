"""A waterfall: a total, the parts that are taken off it one after another, and what is left."""

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.ticker import MaxNLocator, PercentFormatter

from .canvas import BLUE, GREY, INK, MUTED, TEXT, VERMILION, Canvas, text_width
from .wording import number

ROW_HEIGHT = 27


class Part(NamedTuple):
    label: str
    change: float
    low: float
    high: float
    idle: bool = False


def waterfall(canvas: Canvas, total: Part, parts: Sequence[Part]) -> None:
    """The last of the parts is what is left. Each other bar runs from the level before it to the level after."""
    bars = [total, *parts]
    left = 10 + max(text_width(bar.label, TEXT - 1) for bar in bars)
    (axes,) = canvas.panels([""], 1, ROW_HEIGHT * len(bars), left, right=44 if canvas.narrow else 160)
    level = 0.0
    for row, bar in enumerate(bars):
        whole = row in (0, len(parts))
        start, sign = (0, 1) if whole else (level, -1)
        level = start + sign * bar.change
        colour = GREY if row == 0 else BLUE if whole else VERMILION
        if not bar.idle:
            axes.barh(row, level - start, 0.56, start, color=colour, alpha=1 if whole else 0.75)
            axes.hlines(row, start + sign * bar.low, start + sign * bar.high, INK, linewidth=1.1)
        if row < len(parts):
            axes.vlines(level, row - 0.28 * (not bar.idle), row + 1 + 0.28, MUTED, linewidth=0.6)
        words, ink = ("idle", GREY) if bar.idle else (number(bar.change, "+.0%"), INK)
        axes.text(1.02, row, words, transform=axes.get_yaxis_transform(), va="center", color=ink)
    axes.axvline(0, color=INK, linewidth=0.8)
    low, high = axes.get_xlim()
    axes.set(xlim=(min(low, -0.05) * 1.04, max(high, 0.05) * 1.04), ylim=(len(bars) - 0.5, -0.5))
    axes.set_yticks(range(len(bars)), [bar.label for bar in bars], color=INK)
    axes.xaxis.set_major_locator(MaxNLocator(4 if canvas.narrow else 8, steps=[1, 2, 5]))
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid(axis="x")
