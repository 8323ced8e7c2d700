"""Every year scored on one set of articles, so that a change in the vocabulary cannot pass for decay."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any

import pyarrow as pa

from ..evaluation.breakdowns import frequency_bins, standard_breakdowns
from ..evaluation.metrics import metric_tables
from ..evaluation.protocols import PAPER_FIXED, STRICT, Protocol
from ..evaluation.running import run_protocol, why_not_evaluated
from ..graph.articles import Article
from ..graph.graph import Graph
from ..graph.snapshot import vocabulary
from ..lineage.identity import NO_LINEAGE, Lineage
from ..progress import progress
from ..store.fingerprint import fingerprint
from ..store.parts import Parts
from .settings import FixedSetSettings
from .tables import FIXED_METRICS
from .years import Year, between_reforms, evaluable_years, ordinary_years, years_to_compare

STRICT_FIXED, LINEAGE_FIXED = "strict-fixed", "strict-fixed-lineage"


@dataclass(frozen=True)
class FixedSet:
    name: str
    protocol: Protocol
    articles: set[Article]
    years: Sequence[Year]
    lineage: Lineage = NO_LINEAGE


@dataclass
class FixedResults:
    metrics: list[pa.Table] = field(default_factory=list)
    coverage: list[dict[str, Any]] = field(default_factory=list)
    notes: dict[str, str] = field(default_factory=dict)
    """Why a set has no results."""
    years: Sequence[int] = ()
    """Those in which the articles of `paper-fixed` and `strict-fixed` are frequent."""


def evaluate_fixed_sets(
    years: Sequence[Year],
    settings: FixedSetSettings,
    lineage: Lineage = NO_LINEAGE,
    known: pa.Table | None = None,
    parts: Parts | None = None,
) -> FixedResults:
    """`known` rows are taken as they are. With any, only `paper-fixed` is evaluated."""
    results, parts = FixedResults([known] if known else []), parts or Parts()
    sets = list(_fixed_sets(years, settings, lineage, results))
    names = {
        fixed.name: fingerprint(sorted(fixed.articles), sorted(fixed.lineage.successors.items())) for fixed in sets
    }
    with progress("Scoring fixed article sets", len(evaluable_years(years))) as advance:
        for year in evaluable_years(years):
            graph, basis = cache(year.graph), [year.year, year.version, year.sampling_rate, year.settings.model_dump()]
            for fixed in (fixed for fixed in sets if year in fixed.years):
                rankers = settings.rankers if fixed.protocol is PAPER_FIXED else () if known else settings.study_rankers
                key = [basis, fixed.name, names[fixed.name], rankers]
                coverage, rows = parts.get(key, partial(_evaluate, fixed, year, graph, rankers, settings.seeds))
                results.coverage.append(coverage)
                results.metrics += [pa.Table.from_pylist(rows, FIXED_METRICS.schema)] if rows else []
            advance(1)
    scored = {name for table in results.metrics for name in table["protocol"].unique().to_pylist()}
    for fixed in sets:
        if fixed.name not in scored:
            results.notes[fixed.name] = f"a set of {len(fixed.articles)} articles leaves too few decisions or rivals"
    return results


def _fixed_sets(
    years: Sequence[Year], settings: FixedSetSettings, lineage: Lineage, results: FixedResults
) -> Iterator[FixedSet]:
    standard = ordinary_years(years)
    wanted = settings.fixed_years or years_to_compare(standard)
    references = [year for year in evaluable_years(years) if year.year in wanted]
    lacking = sorted(set(wanted).difference(year.year for year in references))
    results.years = sorted(wanted)
    for name, protocol in ((PAPER_FIXED.name, PAPER_FIXED), (STRICT_FIXED, STRICT)):
        if lacking:
            results.notes[name] = (
                f"too few decisions in {' and '.join(map(str, lacking))}: set fixed_years to years with data"
            )
        else:
            yield FixedSet(name, protocol, _frequent_in_all(references, protocol), years)
    if not lacking and lineage:
        yield FixedSet(LINEAGE_FIXED, STRICT, _frequent_in_all(references, STRICT, lineage), years, lineage)

    for period in between_reforms(evaluable_years(years)):
        inside = [year for year in period if year in standard]
        if len(inside) > 1:
            name = f"{STRICT_FIXED}-{period[0].year}-{period[-1].year}"
            yield FixedSet(name, STRICT, _frequent_in_all([inside[0], inside[-1]], STRICT), period)


def _frequent_in_all(years: Sequence[Year], protocol: Protocol, lineage: Lineage = NO_LINEAGE) -> set[Article]:
    return set.intersection(
        *(
            set(vocabulary(lineage.applied(year.graph()).with_identity(protocol.identity), year.settings))
            for year in years
        )
    )


def _evaluate(
    fixed: FixedSet, year: Year, load: Callable[[], Graph], rankers: Sequence[str], seeds: int
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """One year's coverage and metrics on one set: of every decision under `paper-fixed`, else of the study's sample."""
    settings = year.settings if fixed.protocol is PAPER_FIXED else year.sampled
    graph = fixed.lineage.applied(load())
    snapshot = fixed.protocol.snapshot(graph, settings, fixed.articles)
    coverage = {
        "year": year.year,
        "protocol": fixed.name,
        "articles": len(snapshot.articles),
        "decisions": len(snapshot),
        "coverage": len(snapshot.cited) / len(graph.cited),
    }
    if why_not_evaluated(snapshot, fixed.protocol, settings):
        return coverage, []
    by_ranker = run_protocol(snapshot, fixed.protocol, rankers, settings, seeds=seeds)
    bins = frequency_bins(snapshot, fixed.protocol, settings, year.sampling_rate)
    tables = metric_tables(fixed.name, by_ranker, partial(standard_breakdowns, bins=bins))
    return coverage, [{"year": year.year, **row} for table in tables for row in table.to_pylist()]
