"""Every chosen protocol and ranker on one stored year."""

from dataclasses import dataclass, field

import pyarrow as pa

from ..graph.storage import read_counts, read_graph, read_snapshot
from ..store.receipts import Summary
from ..store.store import Store
from .breakdowns import frequency_bins, standard_breakdowns
from .metrics import article_table, metric_table, prediction_units
from .protocols import PROTOCOLS, STRICT, Protocol
from .running import run_protocol, why_not_evaluated
from .settings import EvaluationSettings
from .whole_year import whole_year_rows

HEADLINE_METRICS = ("mrr", "hit_at_10")


@dataclass
class YearResults:
    metrics: list[pa.Table] = field(default_factory=list)
    by_article: list[pa.Table] = field(default_factory=list)
    scored: dict[str, int] = field(default_factory=dict)
    """The decisions that each protocol scored."""
    skipped: dict[str, str] = field(default_factory=dict)
    """Why a protocol has no results."""

    def summary(self) -> Summary:
        if not self.metrics:
            return {"note": next(iter(self.skipped.values()))}
        rows = (row for table in self.metrics for row in table.to_pylist())
        headlines = (row for row in rows if row["group"] == "all" and row["metric"] in HEADLINE_METRICS)
        return {
            **{f"{row['protocol']}/{row['ranker']}/{row['metric']}": row["value"] for row in headlines},
            **{f"{protocol}/decisions": decisions for protocol, decisions in self.scored.items()},
            **{f"{protocol}/note": note for protocol, note in self.skipped.items()},
        }


def evaluate_year(store: Store, year: int, settings: EvaluationSettings, sampling_rate: float) -> YearResults:
    results = YearResults()
    for name in dict.fromkeys(settings.protocols):
        _evaluate(store, year, PROTOCOLS[name], settings.for_sample(sampling_rate), sampling_rate, results)
    if sampling_rate < 1 and STRICT.name in results.scored:
        results.metrics.append(whole_year_rows(read_graph(store, year), settings, sampling_rate))
    return results


def _evaluate(
    store: Store,
    year: int,
    protocol: Protocol,
    settings: EvaluationSettings,
    sampling_rate: float,
    results: YearResults,
) -> None:
    if protocol.trains_on_any_size:
        snapshot, counts = protocol.snapshot(read_graph(store, year), settings), None
    else:
        snapshot, counts = read_snapshot(store, year, protocol.identity), read_counts(store, year, protocol.identity)
    if note := why_not_evaluated(snapshot, protocol, settings):
        results.skipped[protocol.name] = note
        return
    by_ranker = run_protocol(snapshot, protocol, settings.rankers, settings, counts)
    samples = {result.scored for result in by_ranker.values()}
    bins = frequency_bins(snapshot, protocol, settings, sampling_rate)
    groups = {scored: (prediction_units(scored), standard_breakdowns(scored, bins)) for scored in samples}
    for ranker, result in by_ranker.items():
        results.metrics.append(metric_table(protocol.name, ranker, result.ranks, *groups[result.scored]))
        results.by_article.append(article_table(protocol.name, ranker, result.ranks, result.scored))
    results.scored[protocol.name] = max(map(len, samples))
