"""Heat maps on one scale of lightness. A cell without a value is left blank and dotted, never drawn as a zero."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.ticker import MaxNLocator

from .canvas import GREY, INK, TEXT, Canvas, shorten_to_fit, text_width
from .line_charts import year_ticks
from .results import Results

SCALE = LinearSegmentedColormap.from_list("blues", ["#e9f1f7", "#9cc3de", "#2c83b9", "#0a3a62"])
_LABELS = TEXT - 1
_NUMBER_WIDTH = 28
_WIDEST_CELL, _TALLEST = 64, 460


def heat_maps(
    canvas: Canvas,
    grids: Mapping[str, pd.DataFrame],
    results: Results,
    scale: str,
    row_height: float | None = None,
    bottom: float = 0,
) -> None:
    """Grids of one shape, side by side where they fit. Each axis is of years or names. Cells are square by default."""
    first = next(iter(grids.values()))
    shades = Normalize(bottom, max(bottom + 0.01, *(float(grid.max().max()) for grid in grids.values())))
    _scale_bar(canvas, shades, scale)
    columns = 1 if canvas.narrow else len(grids)
    left = 10 + max(text_width(_name(label, canvas), _LABELS) for label in first.index) + 6 * _of_years(first.index)
    below = 30 if _of_years(first.columns) else left + 4
    room = canvas.panel_width(columns) - left - 10
    cell = min(room / first.shape[1], _WIDEST_CELL if row_height else min(_WIDEST_CELL, _TALLEST / len(first)))
    width, height = cell * first.shape[1], (row_height or cell) * first.shape[0]
    made = canvas.panels(list(grids), columns, height, left, 10 + room - width, below)
    for axes, grid in zip(made, grids.values(), strict=True):
        values = grid.to_numpy(float)
        axes.imshow(values, cmap=SCALE, norm=shades, aspect="auto", interpolation="none")
        axes.plot(*np.nonzero(np.isnan(values))[::-1], "o", markersize=min(2, cell / 8), color=GREY, markeredgewidth=0)
        axes.set_xticks(*_ticks(grid.columns, width, canvas, results))
        axes.set_yticks(*_ticks(grid.index, height * 2, canvas, results))
        if not _of_years(grid.columns):
            for label in axes.get_xticklabels():
                label.set(rotation=90, rotation_mode="anchor", ha="right", va="center")
        axes.spines["bottom"].set_visible(False)
        _mark_years(axes, grid, results)
        if cell >= _NUMBER_WIDTH and _of_years(grid.columns):
            _write_values(axes, grid, shades)


def heat_notes(grid: pd.DataFrame, results: Results) -> list[str]:
    """What the dots and the stars of a map of years mean."""
    blank = ["A dot marks a cell with too little data."] * bool(grid.isna().any().any())
    return blank + ["Starred years are left out of the trend tests."] * bool(results.excluded_years)


def _of_years(labels: pd.Index) -> bool:
    return bool(pd.api.types.is_integer_dtype(labels))


def _name(label: object, canvas: Canvas) -> str:
    return shorten_to_fit(str(label), 110 if canvas.narrow else 220, _LABELS)


def _ticks(labels: pd.Index, length: float, canvas: Canvas, results: Results) -> tuple[list[int], list[str]]:
    if not _of_years(labels):
        return list(range(len(labels))), [_name(label, canvas) for label in labels]
    years = year_ticks(results.span, length)
    return [year - results.span[0] for year in years], list(map(str, years))


def _mark_years(axes: Axes, grid: pd.DataFrame, results: Results) -> None:
    if _of_years(grid.columns):
        for year in results.excluded_years:
            place = year - results.span[0]
            axes.text(place, 1, "*", transform=axes.get_xaxis_transform(), ha="center", color=INK)


def _write_values(axes: Axes, grid: pd.DataFrame, shades: Normalize) -> None:
    for (row, column), value in np.ndenumerate(grid.to_numpy(float)):
        if not np.isnan(value):
            shown = "<.01" if value < 0.005 else f"{value:.2f}".removeprefix("0")
            colour = "white" if shades(value) > 0.6 else INK
            axes.text(column, row, shown, ha="center", va="center", size=_LABELS, color=colour)


def _scale_bar(canvas: Canvas, shades: Normalize, title: str) -> None:
    left = text_width(title) + 10
    (axes,) = canvas.panels([""], 1, 9, left, canvas.width - left - 170, below=28)
    extent = (shades.inverse(0), shades.inverse(1), 0, 1)
    axes.imshow(np.linspace(0, 1, 64)[None], cmap=SCALE, aspect="auto", extent=extent, interpolation="none")
    axes.set_yticks([0.5], [title])
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5]))
    axes.spines["bottom"].set_visible(False)
