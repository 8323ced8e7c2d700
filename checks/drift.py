"""The snippets' embeddings and the drift between two years."""

from collections.abc import Sequence

from ua_statute_platform.drift.tables import DRIFT_EMBEDDINGS, EMBEDDING_DRIFT
from ua_statute_platform.orchestration.suites import CheckedPartition, Measure, Suite, none_of

LENGTH_TOLERANCE = 0.01


def unit_vectors(partition: CheckedPartition) -> Sequence[Measure]:
    """The vectors have one dimension and unit length, which a NaN has not."""
    dimensions, off = partition.query(
        f"""SELECT count(DISTINCT len(vector)),
        count_if(NOT abs(list_dot_product(vector, vector) - 1) < {LENGTH_TOLERANCE}) FROM rows""",
        rows=DRIFT_EMBEDDINGS,
    )
    return [Measure("different dimensions", dimensions, high=1), none_of("vectors of another length", off)]


def drift_bounds(partition: CheckedPartition) -> Sequence[Measure]:
    """Drift is a cosine distance, and the correction for many articles never lowers a p-value."""
    greatest, lowered = partition.query(
        "SELECT max(greatest(drift, noise_floor)), count_if(p_value < uncorrected_p_value) FROM rows",
        rows=EMBEDDING_DRIFT,
    )
    return [Measure("greatest drift", greatest, 0, 2), none_of("p-values lowered by their correction", lowered)]


SUITES = [Suite(DRIFT_EMBEDDINGS, unit_vectors), Suite(EMBEDDING_DRIFT, drift_bounds)]
