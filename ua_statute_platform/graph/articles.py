"""The `Article` type, and the two identities under which articles are told apart."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Identity = Literal["edition", "number"]
"""`edition`: a renumbered article is a different one. `number`: code and number alone name it, as in the paper."""

IDENTITIES: tuple[Identity, ...] = ("edition", "number")


class Article(NamedTuple):
    code: str
    edition: str
    number: str

    def __str__(self) -> str:
        return f"{self.code}/{self.edition} {self.number}" if self.edition else f"{self.code} {self.number}"


def positions(articles: Iterable[Article], among: Sequence[Article]) -> NDArray[np.int32]:
    """Where each article stands among the others; -1 if it is not there."""
    known = {article: position for position, article in enumerate(among)}
    return np.array([known.get(article, -1) for article in articles], np.int32)


def articles_of(table: pa.Table) -> list[Article]:
    """A table's `code`, `edition` and `article` columns."""
    columns = (table[name].to_pylist() for name in ("code", "edition", "article"))
    return [Article(*names) for names in zip(*columns, strict=True)]


def article_columns(articles: Sequence[Article]) -> dict[str, pa.Array]:
    names = ("code", "edition", "article")
    return {name: pa.array([article[part] for article in articles], pa.string()) for part, name in enumerate(names)}
