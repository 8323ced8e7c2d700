"""The sampling rate of a year."""

from ..store.store import Store
from .tables import RAW_DECISIONS


def sampling_rate(store: Store, year: int) -> float:
    """The share of the year's listed decisions that are in its sample; 1 for a year that is not sampled."""
    return float(store.summary(RAW_DECISIONS.name, year).get("sampling_rate") or 1)
