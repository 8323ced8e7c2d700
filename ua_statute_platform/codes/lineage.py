"""Which edition replaced which, and the table of their articles' successors that ships with the package."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from .catalogue import CODES, Edition, data_rows

SHIPPED = "lineage.tsv"


class Link(NamedTuple):
    """An article of a replaced edition, and one that took its place."""

    code: str
    edition: str
    article: str
    successor_code: str
    successor_edition: str
    successor_article: str
    score: float


def replacements() -> Iterator[tuple[Edition, Edition]]:
    for code in CODES.values():
        yield from pairwise(code.editions)
        if code.replaced_by:
            yield code.editions[-1], CODES[code.replaced_by].editions[0]


@cache
def shipped_links() -> list[Link]:
    """Each old article's, best first."""
    return [Link(a, b, c, d, e, f, float(score)) for a, b, c, d, e, f, score in data_rows(SHIPPED)]
