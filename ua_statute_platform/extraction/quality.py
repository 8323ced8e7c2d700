"""How well a year's decisions were read, from the rows that extraction wrote about each."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

_COUNTS = {
    "texts": "count(*)",
    "readable": "count_if(readability = 'readable')",
    "empty": "count_if(readability = 'empty')",
    "garbled": "count_if(readability = 'garbled')",
    "error_pages": "count_if(readability = 'error_page')",
    "without_citations": "count_if(readability = 'readable' AND resolved = 0)",
    **{name: f"sum({name})" for name in ("resolved", "implied", "unknown_number", "other_act", "unresolved")},
}


def quality_summary(quality: "DuckDBPyRelation") -> dict[str, Any]:
    """Counts and shares over rows of `extraction_quality`. A share of nothing is None.

    An unreadable text counts neither as a decision without citations nor towards citations a decision.
    """
    row = quality.aggregate(", ".join(_COUNTS.values())).fetchall()[0]
    counts = {name: int(value or 0) for name, value in zip(_COUNTS, row, strict=True)}
    mentions = counts["resolved"] + counts["other_act"] + counts["unresolved"]
    ratios = {
        "resolved_share": (counts["resolved"], mentions),
        "other_act_share": (counts["other_act"], mentions),
        "unresolved_share": (counts["unresolved"], mentions),
        "implied_share": (counts["implied"], counts["resolved"]),
        "unknown_number_share": (counts["unknown_number"], counts["resolved"]),
        "unreadable_share": (counts["texts"] - counts["readable"], counts["texts"]),
        "without_citations_share": (counts["without_citations"], counts["readable"]),
        "citations_per_readable_text": (counts["resolved"], counts["readable"]),
    }
    shares = {name: part / whole if whole else None for name, (part, whole) in ratios.items()}
    return {**counts, "mentions": mentions, **shares}


def merge_phrases(unresolved: "DuckDBPyRelation") -> "DuckDBPyRelation":
    """Rows of `unresolved_phrases` as one row a phrase, most frequent first, each with a decision to look at."""
    merged = unresolved.aggregate("min(doc_id) AS doc_id, phrase, sum(mentions)::BIGINT AS mentions", "phrase")
    return merged.order("mentions DESC, phrase")
