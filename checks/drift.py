"""The snippets' embeddings."""

from ua_statute_platform.drift.tables import DRIFT_EMBEDDINGS
from ua_statute_platform.orchestration.expectations import Expected, Measure, none_of
from ua_statute_platform.orchestration.suites import CheckedPartition, Suite

LENGTH_TOLERANCE = 0.01


def unit_vectors(partition: CheckedPartition) -> Expected:
    """The vectors have one dimension and unit length, which a NaN has not."""
    dimensions, off = partition.query(
        f"""SELECT count(DISTINCT len(vector)),
        count_if(NOT abs(list_dot_product(vector, vector) - 1) < {LENGTH_TOLERANCE}) FROM rows""",
        rows=DRIFT_EMBEDDINGS,
    )
    return [Measure("different dimensions", dimensions, high=1), none_of("vectors of another length", off)]


SUITES = [Suite(DRIFT_EMBEDDINGS, unit_vectors)]
