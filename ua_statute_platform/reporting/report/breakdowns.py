"""The section on MRR by the hidden article's code and frequency, and by what kind of decision it is."""

import pandas as pd

from ...evaluation.breakdowns import PAPER_BINS, SHARE_BINS
from ...intake.manifest import Manifest
from .blocks import Block, Figure, Section
from .canvas import GREY, Canvas
from .changes import FEWEST_PREDICTIONS, change_findings, change_listing
from .heat_maps import heat_maps, heat_notes
from .line_charts import Curve, line_notes, small_multiples
from .results import Results
from .wording import code_name

MOST_CODES = 30
FACET_TITLES = {
    "form": "By the form of the decision",
    "instance": "By instance",
    "region": "By region",
    "category": "By the category of the case",
}
_TOO_FEW = f"Means over fewer than {FEWEST_PREDICTIONS} predictions are not drawn."


def breakdowns_section(results: Results) -> Section:
    blocks = [
        *change_listing(results, "code", "The codes", "Code"),
        _by_code(results),
        *change_listing(results, "justice_kind", "The kinds of case", "Kind of case"),
        *(
            listing
            for facet, title in FACET_TITLES.items()
            for listing in change_listing(results, facet, title, facet.capitalize(), facet in ("region", "category"))
        ),
        _by_bin(results),
        *filter(None, [Manifest.load(results.store.home).codes_notice]),
    ]
    return Section("breakdowns", "Codes and kinds of case", blocks, list(change_findings(results)))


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
    panels = {code_name(code): [Curve("the code", drawn[drawn["code"] == code]), overall] for code in codes}

    def draw(canvas: Canvas) -> None:
        canvas.key({curve.label: curve.style for curve in panels[code_name(codes[0])]})
        small_multiples(canvas, panels, results, 3 if len(panels) < 13 else 4)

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
