"""The section on MRR by the hidden article's code and frequency, and by what kind of decision it is."""

import pandas as pd

from ...evaluation.breakdowns import PAPER_BINS, SHARE_BINS
from ...intake.manifest import Manifest
from ...study.tables import DECAY_TRENDS
from .blocks import Block, Figure, Listing, Section
from .canvas import GREY, Canvas
from .decay import unflagged_first
from .heat_maps import heat_maps, heat_notes
from .line_charts import Curve, line_notes, small_multiples
from .results import Results
from .wording import NOTHING, number, span

FEWEST_PREDICTIONS = 30
"""A mean over fewer is not drawn."""
MOST_CODES = 8
MOST_ROWS = 15
FACET_TITLES = {
    "form": "By the form of the decision",
    "instance": "By instance",
    "region": "By region",
    "category": "By the category of the case",
}
_TOO_FEW = f"Means over fewer than {FEWEST_PREDICTIONS} predictions are not drawn."


def breakdowns_section(results: Results) -> Section:
    facets = (_by_facet(results, facet, title) for facet, title in FACET_TITLES.items())
    notice = Manifest.load(results.store.home).codes_notice
    blocks = [_by_code(results), _by_bin(results), *filter(None, [*facets, notice])]
    return Section("breakdowns", "Breakdowns", blocks)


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
    measure, caution = (
        "share",
        "A bin that reaches below `min_citations` is left out, since volume alone would move it.",
    )
    if results.protocol.startswith("paper"):
        measure, caution = "number", "These are the paper's bins, whose MRR moves with a year's volume alone."
    grid = drawn.pivot(index="bin", columns="year", values="value")
    grid = grid.reindex(
        index=[name for name in reversed(SHARE_BINS | PAPER_BINS) if name in grid.index], columns=results.span
    )
    return Figure(
        "by_frequency",
        "By how often the hidden article is cited",
        f"MRR of `{results.ranker}` under `{results.protocol}`, by the {measure} of the year's decisions that cite it",
        rows,
        lambda canvas: heat_maps(canvas, {"": grid}, results, "MRR", row_height=32),
        [caution, _TOO_FEW, *heat_notes(grid, results)],
    )


def _by_facet(results: Results, facet: str, title: str) -> Listing | None:
    rows, _ = _breakdown(results, facet)
    if rows[facet].nunique() < 2:
        return None
    totals = rows.assign(sum=rows["value"] * rows["predictions"]).groupby(facet)[["predictions", "sum"]].sum()
    trends = results.frame(DECAY_TRENDS).query("control == 'none' and metric == 'mrr'")
    trends = unflagged_first(trends[(trends["protocol"] == results.protocol) & (trends["ranker"] == results.ranker)])
    shown = (
        totals.nlargest(MOST_ROWS, "predictions").rename(lambda name: f"{facet}={name}").join(trends.set_index("group"))
    )
    cells = [
        [
            str(row.Index).partition("=")[2].replace("`", "'"),
            number(row.predictions, ","),
            number(row.sum / row.predictions),
            number(row.trend_change, "+.0%"),
            span(row.trend_change_low, row.trend_change_high, "+.0%"),
            NOTHING if pd.isna(row.verdict) else row.verdict,
        ]
        for row in shown.itertuples()
    ]
    largest = f", the {MOST_ROWS} largest" if len(totals) > MOST_ROWS else ""
    header = [facet.capitalize(), "Predictions", "MRR", "Raw change", "95% interval", "Raw trend"]
    return Listing(f"{title}{largest}", header, cells, numeric=range(1, 5), folded=facet in ("region", "category"))
