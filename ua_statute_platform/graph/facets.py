"""What a decision is, apart from what it cites: its court, form, instance, region and category."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

FACETS = {
    "court": ("court_code", "court"),
    "form": ("form", "judgment_code"),
    "instance": ("instance", "instance_code"),
    "region": ("region", "region_code"),
    "category": ("category", "category_code"),
}
"""The columns that may give each, the best first. Courts change their names, and categories their codes."""
COLUMNS = {"justice_kind": ("justice_kind",), **FACETS}
NAMED_IN_A_NOTE = 8


def facets_of(decisions: pa.Table) -> dict[str, pa.DictionaryArray]:
    """The facets that some of the decisions have."""
    return {facet: _plain(columns[0]) for facet in FACETS if (columns := _columns(decisions, facet))}


def chosen_decisions(decisions: pa.Table, wanted: Mapping[str, Sequence[str]]) -> NDArray[np.bool_]:
    """A mask of the decisions that have, in each of these facets, one of the names or codes."""
    chosen = np.ones(len(decisions), bool)
    for facet, values in wanted.items():
        asked, has_one = _plain(pa.chunked_array([values]), lower=True).dictionary, np.zeros_like(chosen)
        for column in _columns(decisions, facet):
            has_one |= np.asarray(pc.is_in(_plain(column, lower=True), asked))
        chosen &= has_one
    return chosen


def unmatched_choice(decisions: pa.Table, wanted: Mapping[str, Sequence[str]]) -> str | None:
    """A sentence on the first of the names or codes that no decision has, with the commonest that they do have."""
    for facet, value in ((facet, value) for facet, values in wanted.items() for value in values):
        if not chosen_decisions(decisions, {facet: [value]}).any():
            counts = [
                each for column in _columns(decisions, facet)[:1] for each in _plain(column).drop_null().value_counts()
            ]
            held = [str(each["values"]) for each in sorted(counts, key=lambda each: -each["counts"].as_py())]
            others = f"the commonest are {'; '.join(held[:NAMED_IN_A_NOTE])}" if held else f"no {facet} is known"
            return f"no decision has the {facet} {value!r} ({others})"
    return None


def _columns(decisions: pa.Table, facet: str) -> list[pa.ChunkedArray]:
    present = (decisions[name] for name in COLUMNS[facet] if name in decisions.column_names)
    return [column for column in present if column.null_count < len(column)]


def _plain(values: pa.ChunkedArray, lower: bool = False) -> pa.DictionaryArray:
    """As text, without the leading zeros that a spreadsheet takes off a code. Each distinct value is read once."""
    encoded = values.dictionary_encode().combine_chunks()
    names = pc.replace_substring_regex(encoded.dictionary.cast(pa.string()), r"^0+(\d+)$", r"\1")
    return (pc.utf8_lower(names) if lower else names).dictionary_encode().take(encoded.indices)
