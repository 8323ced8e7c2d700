"""The section on the controls: how much of the decay survives each."""

from collections.abc import Iterator

import pandas as pd

from ...study.tables import DECAY_CONTROLS, DECAY_SURVIVAL
from .blocks import Block, Figure, Finding, Listing, Section
from .canvas import GREY, Canvas
from .decay import unflagged_first, years_of
from .line_charts import Curve, line_notes, small_multiples
from .results import Results
from .wording import counted, listed, number, p_value, span

CONTROLS = {
    "equal_decisions": "equal volume",
    "equal_citations": "equal length",
    "equal_recall": "equal extraction",
    "distinct_sets": "no repeats",
    "gain_over_popularity": "gain over popularity",
}
INTRODUCTION = (
    "A curve can fall because the data changed, not the law. Each control takes one such cause away: every year is cut "
    "to the same number of decisions (volume), to the same citations a decision (length), or to the worst year's share "
    "of resolved mentions (extraction); identical sets of citations count once; or only the gain over ranking by "
    "popularity is counted."
)
_VERDICTS = {
    "explained": "It is explained by {}.",
    "undecided": "The data cannot decide for {}.",
    "reversed": "It is reversed under {}.",
    "appears": "A trend appears only under {}.",
}


def controls_section(results: Results) -> Section:
    points = results.frame(DECAY_CONTROLS)
    if points["control"].nunique() < 2:
        return Section("controls", "Controls", [results.why_missing(DECAY_CONTROLS, "controls")])
    ranker = results.study_ranker(points)
    points = points[points["ranker"] == ranker]
    raw = Curve("raw", points.query("control == 'raw'")[["year", "value"]], GREY)
    curves = {name: Curve("controlled", own) for name, own in points.groupby("control", sort=False) if name != "raw"}

    def draw(canvas: Canvas) -> None:
        canvas.key({curve.label: curve.style for curve in (*curves.values(), raw)})
        panels = {_name(name).capitalize(): [own, raw] for name, own in curves.items()}
        small_multiples(canvas, panels, results, 3 if len(panels) > 4 else 4)

    subtitle = f"MRR of `{ranker}` under `strict`, with 95% intervals"
    summary = results.store.summary(DECAY_CONTROLS.name)
    notes = [
        f"At most {summary['sample']:,} decisions a year are scored.",
        "A year already below a control's level has no point.",
        *line_notes(results),
    ]
    blocks: list[Block] = [
        INTRODUCTION,
        Figure("controls", "The curve with one rival cause taken away", subtitle, points, draw, notes),
    ]
    if note := summary.get("equal_recall/note"):
        blocks.append(f"Extraction was not levelled: {note}.")
    survival = results.frame(DECAY_SURVIVAL)
    survival = unflagged_first(survival[survival["ranker"] == ranker])
    if survival.empty:
        return Section("controls", "Controls", [*blocks, "There are too few years to test these curves for a trend."])
    return Section("controls", "Controls", [*blocks, _listing(survival, results)], [survival_finding(survival)])


def survival_finding(survival: pd.DataFrame) -> Finding:
    """Say how much decay survives, from one row per control of one ranker."""
    tested = survival[~survival["verdict"].isin(["no trend", "appears"])]
    others = " ".join(_other_verdicts(survival))
    if tested.empty:
        evidence = f"The raw curve of `{survival['ranker'].iloc[0]}` has no established trend. {others}"
        return Finding("The controls have no trend to explain.", evidence.strip())
    trend = "decay" if tested["raw_change"].median() < 0 else "rise"
    kept = tested[tested["verdict"] == "survives"]
    shares = listed(f"{number(row.surviving_share, '.0%')} under {_name(row.control)}" for row in kept.itertuples())
    left = f"The estimated share of the trend that is left: {shares}. " if shares else ""
    headline = f"The {trend} survives {len(kept) or 'none'} of {counted(len(survival), 'control')}."
    return Finding(headline, (left + others).strip())


def _other_verdicts(survival: pd.DataFrame) -> Iterator[str]:
    for verdict, sentence in _VERDICTS.items():
        if names := listed(map(_name, survival[survival["verdict"] == verdict]["control"])):
            yield sentence.format(names)


def _name(control: str) -> str:
    return CONTROLS.get(control, control)


def _listing(survival: pd.DataFrame, results: Results) -> Listing:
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
    caption = f"Change along the trend line, over up to {years_of(longest, results)}"
    header = ["Control", "Verdict", "Raw", "Controlled", "95% interval", "Trend", "Share left"]
    return Listing(caption, header, rows, numeric=range(2, 7))
