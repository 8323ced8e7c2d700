"""The section on the controls that take one rival cause away at a time."""

import pandas as pd

from ...study.tables import DECAY_CONTROLS, DECAY_SURVIVAL
from .blocks import Block, Figure, Listing, Section
from .canvas import GREY, Canvas
from .decay import unflagged_first
from .line_charts import Curve, line_notes, small_multiples
from .results import Results
from .wording import number, p_value, span

CONTROLS = {
    "equal_decisions": "equal volume",
    "equal_citations": "equal length",
    "equal_recall": "equal extraction",
    "distinct_sets": "no repeats",
    "gain_over_popularity": "gain over popularity",
}
INTRODUCTION = (
    "Each of these curves takes one rival cause away, so a change of mix can outlast them all: the verdict does not "
    "rest on them. Every year gives the same number of decisions (volume), and on top of that decisions of the same "
    "lengths, the worst year's share of resolved mentions (extraction), or no near-duplicates. The last counts only "
    "the gain over ranking by popularity."
)


def controls_section(results: Results) -> Section:
    points = results.frame(DECAY_CONTROLS)
    if points["control"].nunique() < 2:
        return Section("controls", "Single controls", [results.why_missing(DECAY_CONTROLS, "controls")])
    ranker = results.study_ranker(points)
    points = points[points["ranker"] == ranker]
    raw = Curve("raw", points.query("control == 'raw'")[["year", "last_year", "value"]], GREY)
    curves = {name: Curve("controlled", own) for name, own in points.groupby("control", sort=False) if name != "raw"}

    def draw(canvas: Canvas) -> None:
        canvas.key({curve.label: curve.style for curve in (*curves.values(), raw)})
        panels = {
            _name(name).capitalize() + " (idle)" * bool(own.points["idle"].notna().all()): [own, raw]
            for name, own in curves.items()
        }
        small_multiples(canvas, panels, results, 3 if len(panels) > 4 else 4)

    subtitle = f"MRR of `{ranker}` under `strict`, with 95% intervals"
    summary = results.store.summary(DECAY_CONTROLS.name)
    notes = [
        f"At most {summary['sample']:,} decisions a year are scored.",
        "A year already below a control's level has no point.",
        *results.period_notes,
        *line_notes(results),
    ]
    blocks: list[Block] = [
        INTRODUCTION,
        Figure("controls", "The curve with one rival cause taken away", subtitle, points, draw, notes),
    ]
    survival = results.frame(DECAY_SURVIVAL)
    survival = unflagged_first(survival[survival["ranker"] == ranker])
    if survival.empty:
        return Section(
            "controls", "Single controls", [*blocks, "There are too few years to test these curves for a trend."]
        )
    return Section("controls", "Single controls", [*blocks, _listing(survival)])


def _name(control: str) -> str:
    return CONTROLS.get(control, control)


def _listing(
    survival: pd.DataFrame,
) -> Listing:
    rows = [
        [
            _name(row.control).capitalize(),
            row.verdict,
            number(row.raw_change, "+.0%"),
            number(row.change, "+.0%"),
            span(row.change_low, row.change_high, "+.0%"),
            p_value(row.p_value),
            number(row.surviving_share, ".0%"),
        ]
        for row in survival.itertuples()
    ]
    longest = survival.sort_values("years").iloc[-1]
    caption = f"Change along the trend line, through up to {longest.years} points"
    header = ["Control", "The raw trend", "Raw", "Controlled", "95% interval", "Trend", "Share left"]
    return Listing(caption, header, rows, numeric=range(2, 7))
