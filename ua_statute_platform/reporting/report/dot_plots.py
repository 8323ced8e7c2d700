"""Dot plots: named values on one scale, each at the end of a bar or inside its interval."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from .canvas import INK, TEXT, Canvas, shorten_to_fit, text_width

ROW_HEIGHT = 21


class Dot(NamedTuple):
    label: str
    value: float
    low: float
    high: float
    """The ends of its bar; NaN for none."""
    colour: str
    reference: float = float("nan")
    """Marked by a tick."""


def dot_plot(canvas: Canvas, panels: Mapping[str, Sequence[Dot]], spec: str) -> None:
    """Draw panels of dots, one above the other. Each row ends in its value, formatted by `spec`."""
    every = [dot for dots in panels.values() for dot in dots]
    labels = {dot.label: shorten_to_fit(dot.label, canvas.width / 3, TEXT - 1) for dot in every}
    left = 12 + max(text_width(label, TEXT - 1) for label in labels.values())
    top = max(end for dot in every for end in (dot.value, dot.high, dot.reference, 1e-3) if end >= 0) * 1.04
    for title, dots in panels.items():
        (axes,) = canvas.panels([title], 1, ROW_HEIGHT * len(dots), left, right=52 if canvas.narrow else 180)
        _, values, lows, highs, colours, references = zip(*dots, strict=True)
        rows = range(len(dots))
        axes.hlines(rows, lows, highs, colours, alpha=0.35, linewidth=3)
        axes.plot(references, rows, "|", color=INK, markersize=10)
        axes.scatter(values, rows, 42, colours, linewidths=0, zorder=3, clip_on=False)
        for row, value in enumerate(values):
            axes.text(1.02, row, format(value, spec), transform=axes.get_yaxis_transform(), va="center", color=INK)
        axes.set(xlim=(0, top), ylim=(len(dots) - 0.5, -0.5))
        axes.set_yticks(rows, [labels[dot.label] for dot in dots], color=INK)
        axes.xaxis.set_major_locator(MaxNLocator(4 if canvas.narrow else 8, steps=[1, 2, 5]))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:.0%}" if "%" in spec else "{x:g}"))
        axes.grid(axis="x")
