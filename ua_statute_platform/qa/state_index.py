"""One state's passages, and the indexes over them, each built when it is first asked for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from ..text.bm25 import Bm25
from ..text.english import ENGLISH
from ..text.terms import Texts
from .settings import RetrieverSettings


@dataclass(frozen=True)
class StateIndex:
    passages: pa.Table
    """Rows of `housing_statutes`, by id. A passage's position is its row."""
    settings: RetrieverSettings

    @cached_property
    def ids(self) -> NDArray[np.int64]:
        return np.asarray(self.passages["statute_idx"])

    def positions(self, ids: ArrayLike) -> NDArray[np.int64]:
        """Where those of the ids that exist here are."""
        places = np.searchsorted(self.ids, ids).clip(max=len(self.ids) - 1)
        return np.asarray(places[self.ids[places] == ids])

    @cached_property
    def plain(self) -> Bm25:
        """The paper's index: `text` alone."""
        return self._index(self.passages["text"])

    @cached_property
    def headed(self) -> Bm25:
        return self._index(_with_headings(self.passages))

    def headed_texts(self, positions: ArrayLike) -> list[str]:
        return [str(text) for text in _with_headings(self.passages.take(positions)).to_pylist()]

    @cached_property
    def reading_order(self) -> NDArray[np.int64]:
        """The positions as the code is printed: by headings, then by citation, with numbers compared as numbers."""
        keys = pa.table({name: _padded_numbers(self.passages[name]) for name in ("path", "citation")})
        return np.asarray(pc.sort_indices(keys, [("path", "ascending"), ("citation", "ascending")]), np.int64)

    def _index(self, texts: Texts) -> Bm25:
        return Bm25.index(texts, ENGLISH, k1=self.settings.housing_k1, b=self.settings.housing_b)


def _with_headings(passages: pa.Table) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(passages["path"], passages["text"], "\n")


def _padded_numbers(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.replace_substring_regex(pc.replace_substring_regex(texts, r"\d+", r"00000\0"), r"0*(\d{6,})", r"\1")
