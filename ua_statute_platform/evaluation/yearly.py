"""Every chosen protocol and graph ranker on one stored year."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import pyarrow as pa

from ..graph.storage import read_counts, read_graph, read_snapshot
from ..intake.sampling import sampling_rate
from ..ranking.choosing import ChosenRanker, choose_rankers
from ..store.building import Build
from ..store.receipts import Summary
from ..store.store import Store
from .breakdowns import frequency_bins, standard_breakdowns
from .kept_results import KeptResults
from .metrics import article_table, metric_tables
from .predictions import prediction_tables
from .protocols import PROTOCOLS, STRICT, Protocol
from .running import run_protocol, why_not_evaluated
from .settings import EvaluationSettings
from .tables import ARTICLE_METRICS, EVALUATION_METRICS, PREDICTION_RANKS
from .whole_year import whole_year_rows

HEADLINE_METRICS = ("mrr", "hit_at_10")


@dataclass
class YearResults:
    """Each table is of one ranker."""

    metrics: list[pa.Table] = field(default_factory=list)
    by_article: list[pa.Table] = field(default_factory=list)
    predictions: list[pa.Table] = field(default_factory=list)
    scored: dict[str, int] = field(default_factory=dict)
    """The decisions that each protocol scored."""
    skipped: dict[str, str] = field(default_factory=dict)
    """Why a protocol has no results."""

    def summary(self, kept: KeptResults) -> Summary:
        if not self.metrics:
            return {"note": next(iter(self.skipped.values()), "no ranker could be scored")}
        rows = (row for table in self.metrics for row in table.to_pylist())
        headlines = (row for row in rows if row["group"] == "all" and row["metric"] in HEADLINE_METRICS)
        of_protocols = {key: fact for key, fact in kept.summary.items() if kept.kept and key.count("/") == 1}
        for protocol, decisions in self.scored.items():
            of_protocols[f"{protocol}/decisions"] = max(decisions, of_protocols.get(f"{protocol}/decisions", 0))
        return {
            **{f"{row['protocol']}/{row['ranker']}/{row['metric']}": row["value"] for row in headlines},
            **of_protocols,
            **{f"{protocol}/note": note for protocol, note in self.skipped.items()},
            **kept.versions(table["ranker"][0].as_py() for table in self.metrics if len(table)),
        }


def write_metrics(build: Build, settings: EvaluationSettings) -> Summary:
    kept = KeptResults(build, (EVALUATION_METRICS, ARTICLE_METRICS, PREDICTION_RANKS), settings, "rankers")
    rankers, rate = choose_rankers(kept.missing), sampling_rate(build.store, build.year)
    results = YearResults()
    for name in dict.fromkeys(settings.protocols if rankers else ()):
        _evaluate(build.store, build.year, PROTOCOLS[name], rankers, settings.for_sample(rate), rate, results)
    if rate < 1 and STRICT.name in results.scored:
        results.metrics += whole_year_rows(read_graph(build.store, build.year), rankers, settings, rate)
    results.metrics = kept.joined(EVALUATION_METRICS, results.metrics)
    build.write(EVALUATION_METRICS, results.metrics)
    build.write(ARTICLE_METRICS, kept.joined(ARTICLE_METRICS, results.by_article))
    build.write(PREDICTION_RANKS, kept.joined(PREDICTION_RANKS, results.predictions))
    return results.summary(kept)


def _evaluate(
    store: Store,
    year: int,
    protocol: Protocol,
    rankers: Sequence[ChosenRanker],
    settings: EvaluationSettings,
    rate: float,
    results: YearResults,
) -> None:
    if protocol.trains_on_any_size:
        snapshot, counts = protocol.snapshot(read_graph(store, year), settings), None
    else:
        snapshot, counts = read_snapshot(store, year, protocol.identity), read_counts(store, year, protocol.identity)
    if note := why_not_evaluated(snapshot, protocol, settings):
        results.skipped[protocol.name] = note
        return
    by_ranker = run_protocol(snapshot, protocol, rankers, settings, counts, seeds=settings.seeds)
    breakdowns = partial(standard_breakdowns, bins=frequency_bins(snapshot, protocol, settings, rate))
    results.metrics += metric_tables(protocol.name, by_ranker, breakdowns)
    results.by_article += (article_table(protocol.name, name, result) for name, result in by_ranker.items())
    results.predictions += prediction_tables(protocol.name, by_ranker, settings.query_sample)
    results.scored[protocol.name] = max(len(result.scored) for result in by_ranker.values())
