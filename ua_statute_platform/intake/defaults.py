"""The defaults that follow the data, in a home that holds another country's decisions."""

from collections.abc import Mapping
from itertools import pairwise
from statistics import median

from ..store.settings import EARLIEST_YEAR, running_year

THRESHOLDS = (2, 3, 5, 10, 20, 50)
"""Few and far apart, so that one more ingest seldom changes `min_citations` and with it every result."""
DECISIONS_PER_SQUARE = 50
LONGEST_GAP = 10
STRAGGLERS = 0.01


def fitted_defaults(decisions: Mapping[int, int]) -> dict[str, int]:
    """`first_year` and `min_citations`, from the number of decisions in each year.

    The threshold grows with the square root of the median year, and reaches the paper's 50 at 125,000 decisions.
    """
    years = [year for year in sorted(decisions) if EARLIEST_YEAR <= year <= running_year()]
    if not years:
        return {}
    first, before, total = years[0], 0, sum(decisions.values())
    for earlier, later in pairwise(years):
        before += decisions[earlier]
        if later - earlier > LONGEST_GAP and before < STRAGGLERS * total:
            first = later  # those before are mistyped dates, most likely
    usual = median(decisions[year] for year in years if year >= first)
    fitting = (threshold for threshold in THRESHOLDS if DECISIONS_PER_SQUARE * threshold**2 <= usual)
    return {"first_year": first, "min_citations": max(fitting, default=THRESHOLDS[0])}
