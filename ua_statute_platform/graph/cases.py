"""Which decisions belong to one case. A placeholder in the column of case numbers counts as an empty cell."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

NO_VALUE = r"(?i)^(\\n|[^\pL\pN]*(null|none|nan|n.?a|unknown|б.?н|без.?номер[ау]|немає|невідомо)?[^\pL\pN]*)$"
ZEROS = r"^[^\pL1-9]+$"
TIMES_THE_MEDIAN = 10
IMPLAUSIBLE_SHARE = 0.05
ALWAYS_PLAUSIBLE = 50
"""A case of this many decisions is believed in a file of any size."""


def case_numbers(cells: pa.Array) -> pa.Array:
    """Each decision's case number, trimmed; null where its cell is empty or holds a placeholder.

    `cells` has one value per citing decision of a year or an edge list. docs/method.md states the rule.
    """
    if cells.null_count == len(cells):
        return cells
    encoded = pc.utf8_trim_whitespace(cells).dictionary_encode()
    values = encoded.dictionary
    sizes = np.bincount(encoded.indices.drop_null(), minlength=len(values))
    unusable = _are_words_for_nothing(values)

    # Each decision without a number is a case of one. One more is added, so that a lone value has a yardstick.
    alone = cells.null_count + sizes[unusable].sum() + 1
    median = np.quantile(np.append(sizes[~unusable], np.ones(alone, int)), 0.5, method="lower")
    large = np.flatnonzero(sizes > TIMES_THE_MEDIAN * median)
    implausible = sizes[large] > max(IMPLAUSIBLE_SHARE * len(cells), ALWAYS_PLAUSIBLE)
    unusable[large] |= implausible | _match(values.take(large), ZEROS)
    return pc.if_else(unusable, None, values).take(encoded.indices)


def _are_words_for_nothing(values: pa.Array) -> NDArray[np.bool_]:
    """Any value without a digit, unless the cases are mostly named so: then only the usual words for no value."""
    words = ~_match(values, r"\pN")
    known = np.zeros_like(words)
    known[words] = _match(values.filter(words), NO_VALUE)
    return known if (words & ~known).sum() > (~words).sum() else words


def _match(values: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return np.array(pc.match_substring_regex(values, pattern), bool)
