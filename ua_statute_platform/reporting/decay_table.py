"""The headline of a run: MRR by year and ranker, with a word on each year that has none."""

import pyarrow.compute as pc

from ..evaluation.tables import EVALUATION_METRICS
from ..intake.manifest import Manifest
from ..store.configuration import Settings
from ..store.settings import YearSettings
from ..store.store import Store
from .caveats import ResultCaveats
from .report.wording import year_ranges


def decay_table(store: Store) -> tuple[str, list[str], list[list[object]]]:
    """A title, a header and the rows, under the first protocol that was evaluated."""
    headline = (pc.field("group") == "all") & (pc.field("metric") == "mrr")
    results = store.read_all(EVALUATION_METRICS).filter(headline).to_pylist()
    protocols = list(dict.fromkeys(row["protocol"] for row in results))
    protocol = "strict" if "strict" in protocols or not protocols else protocols[0]
    mrr = {(row["year"], row["ranker"]): row["value"] for row in results if row["protocol"] == protocol}
    rankers = list(dict.fromkeys(ranker for _, ranker in mrr))
    caveats = ResultCaveats.of(store)
    rows: list[list[object]] = []
    for year in store.keys(EVALUATION_METRICS):
        summary = store.summary(EVALUATION_METRICS.name, year)
        notes = [
            summary.get("note") or summary.get(f"{protocol}/note"),
            "flagged" if year in caveats.flagged else None,
            f"a {caveats.sampling_rates[year]:.2%} sample" if year in caveats.sampling_rates else None,
        ]
        values = [mrr.get((year, ranker)) for ranker in rankers]
        rows.append([year, summary.get(f"{protocol}/decisions"), *values, "; ".join(filter(None, notes))])
    title = f"MRR under `{protocol}`" + (", on SYNTHETIC data" if caveats.synthetic else "")
    return title, ["year", "decisions", *rankers, "note"], rows


def years_without_results(store: Store, settings: Settings) -> str:
    """A line on the years that the table lacks: with no decisions, hidden by the store, or outside the settings."""
    held, covered = Manifest.load(store.home).years(), settings.of(YearSettings).years
    sentences = []
    if empty := [year for year in covered if year not in held]:
        sentences.append(f"No decisions in {year_ranges(empty)}.")
    if stale := sorted(set(Store(store.home).years(EVALUATION_METRICS)).difference(store.years(EVALUATION_METRICS))):
        sentences.append(f"Not shown, being out of date or built with other settings: {year_ranges(stale)}.")
    if outside := [year for year in held if year not in covered]:
        count = sum(held[year].listed for year in outside)
        sentences.append(
            f"Kept but not used, being before first_year or in the future: {count:,} of {year_ranges(outside)}."
        )
    return " ".join(sentences)
