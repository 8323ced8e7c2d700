"""A stored year's graph, snapshots and co-citation counts, written under both article identities."""

from ..extraction.tables import CITATIONS, LAW_CITATIONS
from ..intake.tables import RAW_DECISIONS
from ..store.building import Build
from ..store.receipts import Summary
from .articles import IDENTITIES
from .counts import count_cocitations
from .facets import COLUMNS, unmatched_choice
from .graph import Graph
from .mentions import graph_from_mentions
from .settings import SnapshotSettings
from .snapshot import take_snapshot
from .storage import article_rows, count_rows, decision_rows, labelled, read_snapshot
from .tables import CITED_ARTICLES, CITING_DECISIONS, COCITATION_MATRIX, SNAPSHOT, VOCABULARY

ROWS_PER_WRITE = 250_000
"""Names are spelt out as they are written, which for a whole year would take gigabytes."""


def cited_graph(build: Build, filters: SnapshotSettings) -> Graph:
    """The year's distinct citations, before the snapshot's filters."""
    cited = build.scan(CITATIONS).union(build.scan(LAW_CITATIONS)) if filters.include_laws else build.scan(CITATIONS)
    return graph_from_mentions(build.sql, build.scan(RAW_DECISIONS), cited, filters)


def write_snapshots(build: Build, graph: Graph, filters: SnapshotSettings) -> Summary:
    build.write(CITED_ARTICLES, article_rows(graph))
    build.write(CITING_DECISIONS, decision_rows(graph).to_batches(ROWS_PER_WRITE))
    sizes = {}
    for identity in IDENTITIES:
        snapshot = take_snapshot(graph.with_identity(identity), filters)
        build.write(VOCABULARY, labelled(article_rows(snapshot), identity), identity)
        build.write(SNAPSHOT, labelled(decision_rows(snapshot), identity).to_batches(ROWS_PER_WRITE), identity)
        sizes[identity] = {"decisions": len(snapshot), "articles": len(snapshot.articles), "edges": len(snapshot.cited)}
    return {
        **sizes["edition"],
        **{f"paper_{name}": size for name, size in sizes["number"].items()},
        "citing_decisions": len(graph),
        "cited_articles": len(graph.articles),
        "min_citations": filters.min_citations,
    } | _unmatched(build, filters)


def _unmatched(build: Build, filters: SnapshotSettings) -> Summary:
    columns = [name for facet in filters.chosen for name in COLUMNS[facet]]
    reason = columns and unmatched_choice(build.store.read(RAW_DECISIONS, build.year, columns), filters.chosen)
    return {"unmatched": reason} if reason else {}


def write_cocitations(build: Build) -> dict[str, int]:
    """Returns the number of co-cited pairs under each identity."""
    pairs: dict[str, int] = {}
    for identity in IDENTITIES:
        counts = count_cocitations(read_snapshot(build.store, build.year, identity))
        rows = (labelled(chunk, identity) for chunk in count_rows(counts))
        pairs[identity] = build.write(COCITATION_MATRIX, rows, identity) // 2
    return pairs
