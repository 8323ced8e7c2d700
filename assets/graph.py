"""From a year's citations to how well co-citation predicts them."""

import dagster as dg

from ua_statute_platform import evaluation, graph, lineage
from ua_statute_platform.evaluation.settings import EvaluationSettings
from ua_statute_platform.evaluation.tables import ARTICLE_METRICS, EVALUATION_METRICS, PREDICTION_RANKS
from ua_statute_platform.graph.settings import SnapshotSettings
from ua_statute_platform.graph.tables import CITED_ARTICLES, CITING_DECISIONS, COCITATION_MATRIX, SNAPSHOT, VOCABULARY
from ua_statute_platform.intake.sampling import sampling_rate
from ua_statute_platform.lineage.settings import LineageSettings
from ua_statute_platform.lineage.tables import ARTICLE_LINEAGE
from ua_statute_platform.orchestration.publishing import YEARS, publishes
from ua_statute_platform.ranking.catalogue import ranker_sources
from ua_statute_platform.store.building import Build
from ua_statute_platform.store.receipts import Summary

from .decisions import citations, statute_articles


@dg.asset(partitions_def=YEARS, deps=[citations], group_name="graph", kinds={"duckdb"})
@publishes(SNAPSHOT, VOCABULARY, CITING_DECISIONS, CITED_ARTICLES)
def snapshot(build: Build, settings: SnapshotSettings) -> Summary:
    """The year's decisions and articles that pass the benchmark's filters, under both article identities."""
    filters = settings.for_sample(sampling_rate(build.store, build.year))
    return graph.write_snapshots(build, graph.cited_graph(build, filters), filters)


@dg.asset(partitions_def=YEARS, deps=[snapshot], group_name="graph", kinds={"numpy"})
@publishes(COCITATION_MATRIX)
def cocitation_matrix(build: Build) -> Summary:
    """How many of the snapshot's decisions cite each pair of articles. Every protocol trains on a part of these."""
    pairs = graph.write_cocitations(build)
    articles = build.store.summary(SNAPSHOT.name, build.year)["articles"]
    density = pairs["edition"] / (articles * (articles - 1) // 2) if articles > 1 else None
    return {"articles": articles, "pairs": pairs["edition"], "density": density, "paper_pairs": pairs["number"]}


@dg.asset(partitions_def=YEARS, deps=[cocitation_matrix], group_name="graph", kinds={"numpy"})
@publishes(
    EVALUATION_METRICS,
    ARTICLE_METRICS,
    PREDICTION_RANKS,
    models=lambda settings: ranker_sources(settings.of(EvaluationSettings).rankers),
)
def evaluation_metrics(build: Build, settings: EvaluationSettings) -> Summary:
    """MRR and Hit@k of each graph ranker under each protocol, with intervals, breakdowns and per-article results."""
    return evaluation.write_metrics(build, settings)


@dg.asset(deps=[snapshot, statute_articles], group_name="graph", kinds={"scipy"})
@publishes(ARTICLE_LINEAGE)
def article_lineage(build: Build, settings: LineageSettings) -> Summary:
    """Which article replaced which: by the home's texts, else by the shipped table, else by co-citation."""
    return lineage.write_lineage(build, settings)
