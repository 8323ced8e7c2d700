"""What sampling and volume alone do to a year's figures: the whole-year estimate, and the frequency bins."""

import argparse

import numpy as np
import pyarrow as pa

from ua_statute_platform.cli.output import print_table
from ua_statute_platform.evaluation.breakdowns import frequency_bins
from ua_statute_platform.evaluation.intervals import Estimate, estimate_mean
from ua_statute_platform.evaluation.protocols import PAPER, STRICT, Protocol
from ua_statute_platform.evaluation.running import run_protocol
from ua_statute_platform.evaluation.settings import ScoringSettings
from ua_statute_platform.evaluation.whole_year import estimate_whole_year
from ua_statute_platform.graph.edges import graph_from_edges
from ua_statute_platform.graph.graph import Graph
from ua_statute_platform.sources.reading import read_edges
from ua_statute_platform.synthetic.corpus import Corpus
from ua_statute_platform.synthetic.tables import edges

from .measuring import reference_data

RANKER = "adamic_adar_candidate"


def synthetic_year(decisions: int, articles: int, seed: int) -> Graph:
    corpus = Corpus.plain(years=range(2024, 2025), decisions=decisions, articles=articles, seed=seed)
    rows = pa.concat_tables(edges(corpus))
    return graph_from_edges(rows.rename_columns({"decision_id": "doc_id", "date": "adjudication_date"}))


def measured(graph: Graph, settings: ScoringSettings) -> Estimate:
    result = run_protocol(STRICT.snapshot(graph, settings), STRICT, [RANKER], settings)[RANKER]
    return estimate_mean(result.ranks.reciprocal(), np.repeat(result.scored.cases, result.scored.sizes))


def coverage(graph: Graph, size: int, samples: int, settings: ScoringSettings) -> list[float]:
    """Of the sample's own MRR and then of the estimate: the mean error, and the interval's half-width and coverage."""
    truth, rate, rng = measured(graph, settings).value, size / len(graph), np.random.default_rng(0)
    found = []
    for _ in range(samples):
        sample = graph.take(np.sort(rng.choice(len(graph), size, replace=False)))
        estimate = estimate_whole_year(sample, [RANKER], settings, rate)[RANKER]
        found.append([measured(sample, settings.for_sample(rate)), estimate])
    return [
        figure
        for value, low, high in np.array(found, float).transpose(1, 2, 0) / truth
        for figure in (value.mean() - 1, (high - low).mean() / 2, np.mean((low <= 1) & (high >= 1)))
    ]


def by_bin(graph: Graph, protocol: Protocol) -> dict[str, float]:
    settings = ScoringSettings()
    snapshot = protocol.snapshot(graph, settings)
    reciprocal = run_protocol(snapshot, protocol, [RANKER], settings)[RANKER].ranks.reciprocal()
    names, bins = frequency_bins(snapshot, protocol, settings, 1)
    return {names[each]: reciprocal[bins[snapshot.cited] == each].mean() for each in np.unique(bins[bins >= 0])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=40)
    parser.add_argument("--seed", type=int, default=7)
    arguments = parser.parse_args()
    year = synthetic_year(1_000_000, 2000, arguments.seed)
    korea = graph_from_edges(read_edges(reference_data() / "graphs" / "korea.parquet"))
    trials = [("synthetic", year, 5000, 50), ("synthetic", year, 20_000, 50), ("Korea", korea, 2000, 5)]
    print_table(
        ["graph", "sample", "own error", "half-width", "covers", "estimate's error", "half-width", "covers"],
        [
            [name, size, *coverage(graph, size, arguments.samples, ScoringSettings(min_citations=least))]
            for name, graph, size, least in trials
        ],
    )
    volumes = [125_000, 250_000, 500_000, 1_000_000]
    for protocol in (STRICT, PAPER):
        found = [by_bin(year.take(np.arange(len(year)) < volume), protocol) for volume in volumes]
        names = dict.fromkeys(name for bins in found for name in bins)
        print()
        print_table(
            [protocol.name, *map(str, volumes)], [[name, *(bins.get(name) for bins in found)] for name in names]
        )


if __name__ == "__main__":
    main()
