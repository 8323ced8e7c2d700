"""The section on each year's data: its volume, its extraction quality, and why it is flagged or has no result."""

import pandas as pd

from ...evaluation.tables import EVALUATION_METRICS
from ...extraction.tables import CITATIONS
from ...graph.tables import SNAPSHOT
from ...intake.tables import RAW_DECISIONS
from .blocks import Block, Figure, Listing, Section
from .canvas import Canvas
from .line_charts import Curve, as_count, as_percent, line_notes, small_multiples
from .results import Results
from .wording import number

MEASURES = {
    "decisions": "Decisions",
    "citations_per_decision": "Citations a decision",
    "resolved_share": "Resolved to a code",
    "unresolved_share": "Act not recognised",
    "unknown_number_share": "Unknown number",
    "unreadable_share": "Unreadable texts",
}


def quality_section(results: Results) -> Section:
    summaries = [{"year": year, **results.store.summary(CITATIONS.name, year)} for year in results.years]
    years = pd.DataFrame(summaries, columns=["year", *MEASURES]).astype(dict.fromkeys(MEASURES, float))
    years = years[years["decisions"] > 0].astype({"decisions": int})
    blocks: list[Block] = [_figure(years, results)] if len(years) else []
    if years["resolved_share"].isna().all():
        blocks.append("No citation was extracted from a text, so the quality of extraction is not known.")
    else:
        blocks.insert(0, "An extractor that misses more in some years than in others looks just like decay.")
    return Section("quality", "Data and extraction quality", [*blocks, _listing(results)])


def _figure(years: pd.DataFrame, results: Results) -> Figure:
    years = years.dropna(axis="columns", how="all")
    names = [name for name in MEASURES if name in years]
    panels = {MEASURES[name]: [Curve(name, years[["year"]].assign(value=years[name]))] for name in names}

    def draw(canvas: Canvas) -> None:
        for name, axes in zip(names, small_multiples(canvas, panels, results, 3, one_scale=False), strict=True):
            (as_percent if name.endswith("_share") else as_count)(axes)

    subtitle = "Each panel has its own scale"
    notes = ["The first three shares are of mentions of articles."] * ("resolved_share" in names)
    return Figure("quality", "What each year holds", subtitle, years, draw, [*notes, *line_notes(results)])


def _listing(results: Results) -> Listing:
    store, rows = results.store, []
    mrr = results.groups.query("group == 'all'").set_index("year")["value"]
    for year in results.years:
        raw, snapshot, evaluated = (
            store.summary(table.name, year) for table in (RAW_DECISIONS, SNAPSHOT, EVALUATION_METRICS)
        )
        notes = [reason for flagged, reason in results.flag_reasons if flagged == year]
        if rate := results.caveats.sampling_rates.get(year):
            notes.append(f"A {100 * rate:.2g}% sample.")
        if dead := raw.get("dead_share"):
            notes.append(f"{dead:.1%} of the addresses tried are dead.")
        if unmatched := snapshot.get("unmatched"):
            notes.append(f"In this year {unmatched}.")
        if year not in mrr:
            reason = raw.get("note") or evaluated.get("note") or evaluated.get(f"{results.protocol}/note")
            notes.append(f"Too little data ({reason})." if reason else "Not evaluated yet.")
        sizes = [raw["decisions"], snapshot.get("decisions"), snapshot.get("articles")]
        rows.append([str(year), *(number(size, ",") for size in sizes), number(mrr.get(year)), " ".join(notes)])
    header = ["Year", "Decisions", "In the snapshot", "Articles", "MRR", "Notes"]
    caption = "Year by year" + (f", with the MRR of `{results.ranker}` under `{results.protocol}`" if len(mrr) else "")
    return Listing(caption, header, rows, numeric=range(1, 5), folded=len(mrr) > 0)
