"""A year's snapshot and co-citation matrix."""

from ua_statute_platform.graph.settings import SnapshotSettings
from ua_statute_platform.graph.tables import CITED_ARTICLES, COCITATION_MATRIX, SNAPSHOT, VOCABULARY
from ua_statute_platform.intake.sampling import sampling_rate
from ua_statute_platform.orchestration.expectations import Expected, Measure, none_of
from ua_statute_platform.orchestration.suites import CheckedPartition, Suite


def snapshot_bounds(partition: CheckedPartition) -> Expected:
    """The vocabulary and each decision keep within the benchmark's filters."""
    filters = partition.settings.of(SnapshotSettings).for_sample(sampling_rate(partition.store, partition.year))
    fewest, most = partition.query("SELECT min(len(article_ids)), max(len(article_ids)) FROM rows", rows=SNAPSHOT)
    articles, rarest = partition.query(
        """SELECT (SELECT max(article_id) + 1 FROM vocabulary), min(cited.degree)
        FROM vocabulary JOIN cited USING (code, edition, article) WHERE identity = 'edition'""",
        vocabulary=VOCABULARY,
        cited=CITED_ARTICLES,
    )
    return [
        Measure("fewest articles of a decision", fewest, low=filters.min_cited),
        Measure("most articles of a decision", most, high=filters.max_cited),
        Measure("articles", articles, high=filters.max_articles),
        Measure("citations of the rarest article", rarest, low=filters.min_citations),
    ]


def symmetric(partition: CheckedPartition) -> Expected:
    """C[a, b] equals C[b, a], and the diagonal is empty."""
    # Equal sums of hashes stand in for a self-join of 25M rows.
    unequal, diagonal = partition.query(
        """SELECT sum(hash(identity, article_id, other_id, decisions))
            != sum(hash(identity, other_id, article_id, decisions)),
        count(*) FILTER (article_id = other_id) FROM cells""",
        cells=COCITATION_MATRIX,
    )
    return [none_of("difference from the transpose", int(bool(unequal))), none_of("cells on the diagonal", diagonal)]


SUITES = [Suite(SNAPSHOT, snapshot_bounds), Suite(COCITATION_MATRIX, symmetric)]
