"""The model behind `suggest`."""

from statistics import median

from ua_statute_platform.orchestration.expectations import Expected, Measure
from ua_statute_platform.orchestration.suites import CheckedPartition, Suite
from ua_statute_platform.suggestion.tables import SUGGESTION_QUALITY

FEWEST_PREDICTIONS = 100
EARLIER_MONTHS = 12
LEAST_KEPT = 0.9


def suggestions_hold_up(partition: CheckedPartition) -> Expected:
    """The interval of the latest month's MRR reaches nine tenths of the median of the twelve months before."""
    rows = partition.rows(SUGGESTION_QUALITY).to_pylist()
    months = [row for row in rows if row["predictions"] >= FEWEST_PREDICTIONS and row["ci_high"] is not None]
    if len(months) < 2:
        return []
    latest, usual = months[-1], median(row["mrr"] for row in months[-EARLIER_MONTHS - 1 : -1])
    problem = (
        f"In {latest['month']:%Y-%m} the MRR of the model {latest['model']} fell to {latest['mrr']:.3f} from a usual "
        f"{usual:.3f}, and it knows {latest['known_share']:.0%} of the citations: `deploy` a newer one."
    )
    return [Measure("upper end of the latest month's MRR", latest["ci_high"], low=LEAST_KEPT * usual, problem=problem)]


SUITES = [Suite(SUGGESTION_QUALITY, suggestions_hold_up, blocking=False)]
