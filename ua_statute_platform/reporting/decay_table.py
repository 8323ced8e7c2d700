"""What a run prints: the verdict on decay, MRR by year and ranker, and a word on all that has no results."""

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import replace

import pyarrow.compute as pc

from ..evaluation.tables import EVALUATION_METRICS, WHOLE_YEAR
from ..graph.tables import SNAPSHOT
from ..intake.manifest import Manifest
from ..store.catalog import declared_tables
from ..store.configuration import Settings
from ..store.settings import YearSettings
from ..store.store import Store
from ..study.tables import DECAY_PARTS, DECAY_VERDICT
from .caveats import ResultCaveats
from .report.wording import year_ranges
from .verdict_words import Row, evidence, headline, waterfall_rows


def verdict_lines(store: Store) -> Iterator[tuple[str, list[list[str]]]]:
    """For each study ranker, the verdict in words and the rows of its waterfall."""
    parts, synthetic = store.read(DECAY_PARTS).to_pylist(), ResultCaveats.of(store).synthetic
    for verdict in (row for row in store.read(DECAY_VERDICT).to_pylist() if row["periods"]):
        own = [part for part in parts if part["ranker"] == verdict["ranker"]]
        words = f"{'On SYNTHETIC data. ' * synthetic}{headline(verdict)}\n{textwrap.fill(evidence(verdict, own), 100)}"
        yield words, waterfall_rows(verdict, own)


def missing_experiments(store: Store, assets: Iterable[str]) -> Iterator[str]:
    """Why each of these assets, or a part of one, has no results. A yearly one is named only if no year has any."""
    for asset in assets:
        table = declared_tables().get(asset)
        summaries = [store.summary(asset, key) for key in (store.keys(table) if table else [])]
        if summaries and all("note" in summary for summary in summaries):
            yield f"No results from {asset}: {summaries[-1]['note']}."
        elif table and not table.partitioning:
            notes = ((name, note) for summary in summaries for name, note in summary.items() if name.endswith("/note"))
            yield from (f"No results from {asset} for {name.removesuffix('/note')}: {note}." for name, note in notes)


def _estimate(row: Row) -> str:
    return f"the whole year's {row['ranker']} is about {row['value']:.3f} ({row['ci_low']:.3f} to {row['ci_high']:.3f})"


def decay_table(store: Store, leading: str) -> tuple[str, list[str], list[list[object]]]:
    """A title, a header and the rows, under the first protocol that was evaluated."""
    overall = (pc.field("group") == "all") & (pc.field("metric") == "mrr")
    results = store.read_all(EVALUATION_METRICS).filter(overall).to_pylist()
    protocols = list(dict.fromkeys(row["protocol"] for row in results))
    protocol = "strict" if "strict" in protocols or not protocols else protocols[0]
    mrr = {(row["year"], row["ranker"]): row["value"] for row in results if row["protocol"] == protocol}
    rankers = list(dict.fromkeys(ranker for _, ranker in mrr))
    caveats = ResultCaveats.of(store)
    estimates = store.read_all(EVALUATION_METRICS).filter(pc.field("group") == WHOLE_YEAR).to_pylist()
    whole = {row["year"]: row for row in sorted(estimates, key=lambda row: row["ranker"] == leading)}
    rows: list[list[object]] = []
    for year in store.keys(EVALUATION_METRICS):
        summary = store.summary(EVALUATION_METRICS.name, year)
        notes = [
            store.summary(SNAPSHOT.name, year).get("unmatched"),
            summary.get("note") or summary.get(f"{protocol}/note"),
            "flagged" if year in caveats.flagged else None,
            f"a {caveats.sampling_rates[year]:.2%} sample" if year in caveats.sampling_rates else None,
            _estimate(whole[year]) if year in whole else None,
        ]
        values = [mrr.get((year, ranker)) for ranker in rankers]
        rows.append([year, summary.get(f"{protocol}/decisions"), *values, "; ".join(filter(None, notes))])
    title = f"MRR under `{protocol}`" + (", on SYNTHETIC data" if caveats.synthetic else "")
    title += ". A sample's MRR is not its whole year's" * bool(caveats.sampling_rates)
    return title, ["year", "decisions", *rankers, "note"], rows


def years_without_results(store: Store, settings: Settings) -> str:
    """A line on the years that the table lacks: with no decisions, hidden by the store, or outside the settings."""
    manifest, covered = Manifest.load(store.home), settings.of(YearSettings).years
    held, sentences = manifest.years(), []
    if empty := [year for year in covered if year not in held]:
        sentences.append(f"No decisions in {year_ranges(empty)}.")
    if stale := sorted(
        set(replace(store, visible=None).years(EVALUATION_METRICS)).difference(store.years(EVALUATION_METRICS))
    ):
        sentences.append(f"Not shown, being out of date or built with other settings: {year_ranges(stale)}.")
    if outside := [year for year in held if year not in covered]:
        count = sum(held[year].listed for year in outside)
        sentences.append(
            f"Kept but not used, being before first_year or in the future: {count:,} of {year_ranges(outside)}."
        )
    return " ".join(filter(None, [*sentences, manifest.codes_notice]))
