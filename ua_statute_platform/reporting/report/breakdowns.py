"""The section on MRR by the hidden article's code, and by how often it is cited."""

import pandas as pd

from ...evaluation.metrics import BINS
from .blocks import Block, Figure, Section
from .canvas import GREY, Canvas
from .heat_maps import heat_maps, heat_notes
from .line_charts import Curve, line_notes, small_multiples
from .results import Results

FEWEST_PREDICTIONS = 30
"""A mean over fewer is not drawn."""
MOST_CODES = 8
_TOO_FEW = f"Means over fewer than {FEWEST_PREDICTIONS} predictions are not drawn."


def breakdowns_section(results: Results) -> Section:
    return Section("breakdowns", "By code and by frequency", [_by_code(results), _by_bin(results)])


def _breakdown(results: Results, kind: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """All rows of one breakdown, and those to draw, with the group's bare name in the column `kind`."""
    rows = results.groups[results.groups["group"].str.startswith(f"{kind}=")]
    rows = rows.assign(**{kind: rows["group"].str.removeprefix(f"{kind}=")}).drop(columns="group")
    return rows, rows[rows["predictions"] >= FEWEST_PREDICTIONS]


def _by_code(results: Results) -> Block:
    rows, drawn = _breakdown(results, "code")
    if drawn.empty:
        return f"No code has {FEWEST_PREDICTIONS} predictions in any year."
    codes = drawn.groupby("code")["predictions"].sum().nlargest(MOST_CODES).index
    overall = Curve("all codes", results.groups.query("group == 'all'")[["year", "value"]], GREY)
    panels = {code: [Curve("the code", drawn[drawn["code"] == code]), overall] for code in codes}

    def draw(canvas: Canvas) -> None:
        canvas.key({curve.label: curve.style for curve in panels[codes[0]]})
        small_multiples(canvas, panels, results, 4)

    left_out = [f"Of {rows['code'].nunique()} codes, the {len(codes)} with the most predictions."] * (
        rows["code"].nunique() > len(codes)
    )
    subtitle = f"MRR of `{results.ranker}` under `{results.protocol}`, with 95% intervals"
    notes = [*left_out, _TOO_FEW, *line_notes(results)]
    return Figure("by_code", "By the hidden article's code", subtitle, rows, draw, notes)


def _by_bin(results: Results) -> Block:
    rows, drawn = _breakdown(results, "bin")
    if drawn.empty:
        return f"No frequency bin has {FEWEST_PREDICTIONS} predictions in any year."
    grid = drawn.pivot(index="bin", columns="year", values="value")
    grid = grid.reindex(index=[name for name in reversed(BINS) if name in grid.index], columns=results.span)
    return Figure(
        "by_frequency",
        "By how often the hidden article is cited",
        f"MRR of `{results.ranker}` under `{results.protocol}`, by the decisions that cite the article in the year",
        rows,
        lambda canvas: heat_maps(canvas, {"": grid}, results, "MRR", row_height=32),
        [_TOO_FEW, *heat_notes(grid, results)],
    )
