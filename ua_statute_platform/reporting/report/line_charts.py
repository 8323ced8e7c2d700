"""Yearly curves with their intervals. A year without a value is a gap, never a zero."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from .canvas import BLUE, GREY, MUTED, PALETTE, SHADE, TEXT, Canvas, shorten_to_fit, text_width
from .results import Results

BASELINES = ("degree", "random")
LABEL_ROOM = 250
LABEL_HEIGHT = 15

Limits = tuple[float, float]


@dataclass(frozen=True)
class Curve:
    label: str
    points: pd.DataFrame
    """`year` and `value`, with `ci_low` and `ci_high` if it has a band."""
    colour: str = BLUE
    dashes: str = "-"

    @property
    def style(self) -> dict[str, Any]:
        return {"color": self.colour, "linestyle": self.dashes, "linewidth": 1.2 if self.colour == GREY else 1.9}


def ranker_curves(points: pd.DataFrame, first: str | None = None) -> list[Curve]:
    """One curve per ranker: `first` in the leading colour, the baselines in grey."""
    means = points.groupby("ranker")["value"].mean().sort_values(ascending=False, kind="stable")
    colours = cycle(PALETTE)
    return [
        Curve(name, points[points["ranker"] == name], GREY, "-" if name == BASELINES[0] else ":")
        if name in BASELINES and name != first
        else Curve(name, points[points["ranker"] == name], next(colours))
        for name in sorted(means.index, key=lambda name: name != first)
    ]


def line_chart(canvas: Canvas, curves: Sequence[Curve], results: Results, height: int = 300) -> None:
    """Draw one panel of curves, with the reforms. Curves are named at their ends, or in a key if there is no room."""
    named = {curve.label: curve for curve in sorted(curves, key=lambda curve: curve.points["year"].max())}
    if canvas.narrow:
        canvas.key({curve.label: curve.style for curve in curves})
        height = 220
    room = 8 if canvas.narrow else 24 + min(max(map(text_width, named)), LABEL_ROOM)
    height = max(height, LABEL_HEIGHT * (len(named) + 1))
    canvas.skip(14 if results.reforms else 0)
    (axes,) = canvas.panels([""], 1, height, left=34, right=room)
    _plot(axes, curves, results, _limits(curves, results.excluded_years), canvas.width - 34 - room, dots=True)
    _mark_reforms(axes, results, canvas.width - 34 - room)
    if not canvas.narrow:
        _name_ends(axes, named.values(), height)


def small_multiples(
    canvas: Canvas, panels: Mapping[str, Sequence[Curve]], results: Results, columns: int, *, one_scale: bool = True
) -> list[Axes]:
    columns = min(2 if canvas.narrow else columns, len(panels))
    every = [curve for curves in panels.values() for curve in curves]
    left = 30 if one_scale else 42
    made = canvas.panels(list(panels), columns, 95 if canvas.narrow else 135, left, right=8)
    for axes, curves in zip(made, panels.values(), strict=True):
        _plot(
            axes,
            curves,
            results,
            _limits(every, results.excluded_years) if one_scale else _limits(curves),
            canvas.panel_width(columns) - left - 8,
        )
    return made


def line_notes(results: Results, *, reforms: bool = False) -> list[str]:
    """What the shading and the dashed lines mean."""
    days = "; ".join(f"{', '.join(codes)} on {day}" for day, codes in results.reforms.items())
    notes = [f"Dashed verticals mark renumberings: {days}."] if reforms and days else []
    return notes + ["Shaded years are left out of the trend tests; a triangle marks a value above the scale."] * bool(
        results.excluded_years
    )


def as_percent(axes: Axes) -> None:
    axes.set_ylim(top=max(axes.get_ylim()[1], 0.03))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5]))


def as_count(axes: Axes) -> None:
    axes.yaxis.set_major_formatter(EngFormatter(sep=""))


def year_ticks(years: range, width: float) -> list[int]:
    step = next(step for step in (1, 2, 5, 10, 20, 50, 100) if width * step / len(years) >= 40 or step == 100)
    return [year for year in years if year % step == 0] or [years[0]]


def _limits(curves: Sequence[Curve], atypical: Sequence[int] = ()) -> Limits:
    """The limits of the vertical axis: from zero, unless a value lies below it. Atypical years do not set its top."""
    points = pd.concat([curve.points.filter(["year", "value", "ci_high"]) for curve in curves])
    ordinary = points[~points["year"].isin(atypical)]
    top = (ordinary if len(ordinary) else points).drop(columns="year").max().max()
    return min(0, points["value"].min()) * 1.06, max(0.01, top) * 1.06


def _plot(
    axes: Axes, curves: Sequence[Curve], results: Results, limits: Limits, width: float, dots: bool = False
) -> None:
    years = results.span
    for year in results.excluded_years:
        axes.axvspan(year - 0.5, year + 0.5, color=SHADE, linewidth=0, zorder=0)
    for curve in reversed(curves):
        points = _on_axis(curve.points, years)
        if (above := points["value"] > limits[1]).any():
            axes.plot(
                points.index[above], [limits[1]] * above.sum(), "^", color=curve.colour, markersize=5, clip_on=False
            )
            points = points[~above].reindex(points.index)
        known = points["value"].notna()
        alone = known & ~known.shift(1, fill_value=False) & ~known.shift(-1, fill_value=False)
        if "ci_low" in points:
            low, high = points["ci_low"].astype(float), points["ci_high"].astype(float)
            axes.fill_between(points.index, low, high, color=curve.colour, alpha=0.16, linewidth=0)
            if alone.any():
                axes.vlines(points.index[alone], low[alone], high[alone], curve.colour, alpha=0.25, linewidth=4)
        dotted = known if dots and curve.colour != GREY else alone
        axes.plot(points.index, points["value"], marker="o", markersize=3, markevery=dotted.tolist(), **curve.style)
    axes.set(xlim=(years[0] - 0.5, years[-1] + 0.5), ylim=limits, xticks=year_ticks(years, width))
    axes.ticklabel_format(useOffset=False, style="plain")
    axes.yaxis.set_major_locator(MaxNLocator(6 if dots else 4, steps=[1, 2, 5]))
    axes.grid(axis="y")


def _on_axis(points: pd.DataFrame, years: range) -> pd.DataFrame:
    """The points by year, with gaps; a period of pooled years stands at its middle."""
    if "last_year" in points and (points["last_year"] > points["year"]).any():
        return points.set_index((points["year"] + points["last_year"]) / 2).sort_index()
    return points.set_index("year").reindex(years)


def _mark_reforms(axes: Axes, results: Results, width: float) -> None:
    free_from = 0.0
    for day, codes in results.reforms.items():
        at = day.year - 0.5 + day.timetuple().tm_yday / 366
        axes.axvline(at, color=GREY, linewidth=0.8, linestyle=(0, (3, 3)), zorder=1)
        label = ", ".join(codes)
        half, centre = text_width(label, TEXT - 1) / 2, (at - results.span[0] + 0.5) / len(results.span) * width
        if free_from <= centre - half and centre + half <= width:
            axes.text(at, 1.02, label, transform=axes.get_xaxis_transform(), ha="center", size=TEXT - 1, color=MUTED)
            free_from = centre + half


def _name_ends(axes: Axes, curves: Iterable[Curve], height: float) -> None:
    bottom, top = axes.get_ylim()
    ends = [(curve.points.sort_values("year")["value"].iloc[-1], curve) for curve in curves]
    ends.sort(key=lambda end: end[0])
    last_year = max(curve.points["year"].max() for _, curve in ends)
    steps = np.arange(len(ends)) * LABEL_HEIGHT / height
    wanted = (np.array([value for value, _ in ends]) - bottom) / (top - bottom) - steps
    # Halfway between pushing crowded names up and pushing them down.
    places = (np.maximum.accumulate(wanted) + np.minimum.accumulate(wanted[::-1])[::-1]) / 2
    for place, (_, curve) in zip(places.clip(0.02, 1 - steps[-1]) + steps, ends, strict=True):
        colour = MUTED if curve.colour == GREY else curve.colour
        axes.annotate(
            shorten_to_fit(curve.label, LABEL_ROOM),
            (last_year, place),
            (14, 0),
            axes.get_xaxis_transform(),
            "offset points",
            va="center",
            color=colour,
        )
