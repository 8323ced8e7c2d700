"""Rendering a figure as SVG in two widths and as CSV, each with the caveats of its data."""

import io
from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa

from ...evaluation.tables import EVALUATION_METRICS
from ..formats import write_csv
from .blocks import Figure
from .canvas import INK, NARROW, TEXT, VERMILION, WIDE, new_canvas
from .results import Results
from .wording import year_ranges

COLUMN_POINTS = 240
"""3.33 inches, a column of the ACM's template."""
PAPER_LABEL = (
    "The `paper` protocols are for comparison with published figures only: "
    "they merge a code's editions and keep the hidden article in the context."
)


@dataclass(frozen=True)
class Rendered:
    name: str
    title: str
    wide: str
    narrow: str
    csv: str


def render(figure: Figure, results: Results) -> Rendered:
    rows = pa.Table.from_pandas(figure.data, preserve_index=False)
    if figure.of_decisions:
        rows = results.caveats.added_to(rows, EVALUATION_METRICS)
    if figure.quoted is not None:
        quoted = pa.Table.from_pandas(figure.quoted, preserve_index=False)
        rows = pa.concat_tables([rows, quoted], promote_options="permissive")
    csv = io.BytesIO()
    write_csv(rows.to_reader(), csv)
    wide, narrow = (_svg(figure, results, width) for width in (WIDE, NARROW))
    return Rendered(figure.name, figure.title, wide, narrow, csv.getvalue().decode())


def warnings(results: Results, years: set[int]) -> Iterator[str]:
    """The caveats to print with any figure that rests on these years."""
    if results.caveats.synthetic:
        yield "Synthetic data: it says nothing about real courts."
    if rates := {year: rate for year, rate in results.caveats.sampling_rates.items() if year in years}:
        shares = " to ".join(dict.fromkeys(f"{100 * pick(rates.values()):.2g}%" for pick in (min, max)))
        yield f"Sampled data: {shares} of the decisions of {year_ranges(rates)}. A sample's score is not its year's."


def as_pdf(figure: Figure, results: Results) -> bytes:
    """The narrow drawing at a column's width. Its title and notes are left to `caption`, but not its warnings."""
    with new_canvas(figure.name, NARROW) as canvas:
        canvas.write(_warnings_of(figure, results), TEXT - 1, VERMILION)
        figure.draw(canvas)
        return canvas.pdf(COLUMN_POINTS)


def caption(figure: Figure, results: Results) -> str:
    return " ".join([f"{figure.title}. {figure.subtitle}.", *figure.notes, *_labels(figure, results, _years(figure))])


def _years(figure: Figure) -> set[int]:
    return {int(year) for name in figure.data if "year" in name.split("_") for year in figure.data[name]}


def _warnings_of(figure: Figure, results: Results) -> str:
    years = _years(figure)
    rests_on = set(range(min(years), max(years) + 1)) if figure.spans_years else years
    return " ".join(warnings(results, rests_on)) if figure.of_decisions else ""


def _svg(figure: Figure, results: Results, width: int) -> str:
    with new_canvas(figure.name, width) as canvas:
        canvas.write(figure.title, 16, INK, "bold")
        canvas.write(figure.subtitle, TEXT + 1)
        canvas.write(_warnings_of(figure, results), TEXT, VERMILION)
        canvas.skip(10)
        figure.draw(canvas)
        canvas.write(" ".join([*figure.notes, *_labels(figure, results, _years(figure))]), TEXT - 1)
        return canvas.svg()


def _labels(figure: Figure, results: Results, years: set[int]) -> Iterator[str]:
    shown = results.span if figure.by_year else years
    apart = [year for year in results.excluded_years if year in shown]
    if flagged := [year for year in apart if year in results.caveats.flagged]:
        yield f"Flagged as atypical: {year_ranges(flagged)}."
    if running := set(apart).difference(flagged):
        yield f"Not over yet: {year_ranges(running)}."
    pooled = "last_year" in figure.data and (figure.data["last_year"] > figure.data["year"]).any()
    if figure.by_year and not pooled and (missing := set(results.span) - years):
        yield f"No result for {year_ranges(missing)}: too little data, or not built."
    protocols = [*figure.data.get("protocol", ()), *([] if figure.quoted is None else figure.quoted["protocol"])]
    if any(protocol.startswith("paper") for protocol in protocols):
        yield PAPER_LABEL
