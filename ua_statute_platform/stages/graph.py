"""The graph of a year: its snapshot, the co-citation counts, and the graph rankers' results."""

from ..ranking.catalogue import ranker_sources
from ..settings.graph import EvaluationSettings, SnapshotSettings
from ..store.schema import BY_YEAR
from ..store.store import Store, Summary
from ..store.tables.citations import CITATIONS
from ..store.tables.decisions import RAW_DECISIONS
from ..store.tables.graph import CITED_ARTICLES, CITING_DECISIONS, COCITATION_MATRIX, SNAPSHOT, VOCABULARY
from ..store.tables.metrics import ARTICLE_METRICS, EVALUATION_METRICS
from .citations import CITATIONS_STAGE
from .decisions import RAW_DECISIONS_STAGE
from .stage import Build, Stage


def sampling_rate(store: Store, year: int) -> float:
    """The share of the year's decisions that the home holds."""
    return float(store.summary(RAW_DECISIONS_STAGE.name, year).get("sampling_rate") or 1)


def _snapshot(build: Build) -> Summary:
    """The year's decisions and articles that pass the benchmark's filters, under both article identities."""
    from ..graph.articles import IDENTITIES
    from ..graph.grouping import graph_from_mentions
    from ..graph.snapshot import take_snapshot
    from ..graph.storage import article_rows, decision_rows, labelled

    filters = build.settings.for_sample(sampling_rate(build.store, build.year))
    decisions, citations = build.scan(RAW_DECISIONS, build.year), build.scan(CITATIONS, build.year)
    graph = graph_from_mentions(build.sql, decisions, citations, filters.include_constitution)
    build.draft.write(CITED_ARTICLES, article_rows(graph))
    build.draft.write(CITING_DECISIONS, decision_rows(graph))
    sizes = {}
    for identity in IDENTITIES:
        snapshot = take_snapshot(graph.under(identity), filters)
        build.draft.write(VOCABULARY, labelled(article_rows(snapshot), identity), identity)
        build.draft.write(SNAPSHOT, labelled(decision_rows(snapshot), identity), identity)
        sizes[identity] = {"decisions": len(snapshot), "articles": len(snapshot.articles), "edges": len(snapshot.cited)}
    return {
        **sizes["edition"],
        **{f"paper_{name}": size for name, size in sizes["number"].items()},
        "citing_decisions": len(graph),
        "cited_articles": len(graph.articles),
        "min_citations": filters.min_citations,
    }


def _cocitation_matrix(build: Build) -> Summary:
    """How many of the snapshot's decisions cite each pair of articles. Every protocol trains on a part of these."""
    from ..graph.articles import IDENTITIES
    from ..graph.counts import count_cocitations
    from ..graph.storage import count_rows, labelled, read_snapshot

    pairs = {}
    for identity in IDENTITIES:
        counts = count_cocitations(read_snapshot(build.store, build.year, identity))
        rows = (labelled(chunk, identity) for chunk in count_rows(counts))
        pairs[identity] = build.draft.write(COCITATION_MATRIX, rows, identity) // 2
    articles = build.store.summary(SNAPSHOT_STAGE.name, build.year)["articles"]
    possible = articles * (articles - 1) // 2
    return {
        "articles": articles,
        "pairs": pairs["edition"],
        "density": pairs["edition"] / possible if possible else None,
        "paper_pairs": pairs["number"],
    }


def _evaluation_metrics(build: Build) -> Summary:
    """MRR and Hit@k of each graph ranker under each protocol, with intervals, breakdowns and per-article results."""
    import pyarrow as pa

    from ..evaluation.yearly import evaluate_year

    results = evaluate_year(build.store, build.year, build.settings, sampling_rate(build.store, build.year))
    if results.metrics:
        build.draft.write(EVALUATION_METRICS, pa.concat_tables(results.metrics))
        build.draft.write(ARTICLE_METRICS, pa.concat_tables(results.by_article))
    return results.summary()


SNAPSHOT_STAGE = Stage(
    "snapshot",
    _snapshot,
    [SNAPSHOT, VOCABULARY, CITING_DECISIONS, CITED_ARTICLES],
    BY_YEAR,
    needs=[CITATIONS_STAGE, RAW_DECISIONS_STAGE],
    settings=[SnapshotSettings],
)
COCITATION_MATRIX_STAGE = Stage(
    "cocitation_matrix", _cocitation_matrix, [COCITATION_MATRIX], BY_YEAR, needs=[SNAPSHOT_STAGE]
)
EVALUATION_METRICS_STAGE = Stage(
    "evaluation_metrics",
    _evaluation_metrics,
    [EVALUATION_METRICS, ARTICLE_METRICS],
    BY_YEAR,
    needs=[COCITATION_MATRIX_STAGE, SNAPSHOT_STAGE],
    settings=[SnapshotSettings, EvaluationSettings],
    source=lambda store, settings, year: ranker_sources(settings.rankers),
)
