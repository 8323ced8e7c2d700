"""The unresolved phrases before they are added up, kept so that a refresh need not read old texts again."""

from ..schema import BY_YEAR, Table
from .citations import UNRESOLVED_PHRASES

UNRESOLVED_BY_DECISION = Table(
    "unresolved_by_decision",
    "The phrases of `unresolved_phrases`, with a row for each decision in which one occurs.",
    UNRESOLVED_PHRASES.columns,
    BY_YEAR,
)
