"""The headline of a run: MRR by year and ranker, with a word on each year that has none."""

import pyarrow.compute as pc

from ..intake.manifest import Manifest
from ..settings import Settings
from ..store.store import Store
from ..store.tables.metrics import EVALUATION_METRICS
from .marks import Marks
from .report.wording import year_ranges


def decay_table(store: Store) -> tuple[str, list[str], list[list[object]]]:
    """A title, a header and the rows, under the first protocol that was evaluated."""
    headline = (pc.field("group") == "all") & (pc.field("metric") == "mrr")
    results = store.read_all(EVALUATION_METRICS).filter(headline).to_pylist()
    protocols = list(dict.fromkeys(row["protocol"] for row in results))
    protocol = "strict" if "strict" in protocols or not protocols else protocols[0]
    mrr = {(row["year"], row["ranker"]): row["value"] for row in results if row["protocol"] == protocol}
    rankers = list(dict.fromkeys(ranker for _, ranker in mrr))
    marks = Marks.of(store)
    rows: list[list[object]] = []
    for year in store.keys(EVALUATION_METRICS):
        summary = store.summary(EVALUATION_METRICS.name, year)
        notes = [
            summary.get("note") or summary.get(f"{protocol}/note"),
            "flagged" if year in marks.flagged else None,
            f"a {marks.sampling_rates[year]:.2%} sample" if year in marks.sampling_rates else None,
        ]
        values = [mrr.get((year, ranker)) for ranker in rankers]
        rows.append([year, summary.get(f"{protocol}/decisions"), *values, "; ".join(filter(None, notes))])
    title = f"MRR under `{protocol}`" + (", on SYNTHETIC data" if marks.synthetic else "")
    return title, ["year", "decisions", *rankers, "note"], rows


def years_without_results(store: Store, settings: Settings) -> str:
    """A line on the years that the table lacks: those with no decisions, and those outside the settings' years."""
    held = Manifest.load(store.home).years()
    sentences = []
    if empty := [year for year in settings.years if year not in held]:
        sentences.append(f"No decisions in {year_ranges(empty)}.")
    if outside := [year for year in held if year not in settings.years]:
        count = sum(held[year].listed for year in outside)
        sentences.append(
            f"Kept but not used, being before first_year or in the future: {count:,} of {year_ranges(outside)}."
        )
    return " ".join(sentences)
