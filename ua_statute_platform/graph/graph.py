"""Decisions and the articles that they cite, as plain arrays."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .articles import Article, Identity, positions

FOLDS = 5


@dataclass(frozen=True, eq=False)
class Graph:
    """Decision `i` cites the articles at `cited[starts[i] : starts[i + 1]]`, each once, in rising order.

    Decisions stand in the order of their ids. A snapshot is a graph that has passed the benchmark's filters.
    """

    articles: Sequence[Article]
    starts: NDArray[np.int32]
    cited: NDArray[np.int32]
    ids: pa.Array
    dates: NDArray[np.datetime64]
    cases: NDArray[np.uint64]
    """A stable hash of the case number; of the id where that is missing or a placeholder."""
    justice_kinds: NDArray[np.int8]
    """0 where it is not known."""
    facets: Mapping[str, pa.DictionaryArray] = field(default_factory=dict)
    """Each decision's `court`, `form`, `instance`, `region` and `category`. One that no decision has is absent."""

    @classmethod
    def joined(cls, graphs: Sequence[Self]) -> Self:
        """The decisions of several graphs, one after another, over all their articles."""
        articles = sorted({article for graph in graphs for article in graph.articles})
        parts = [graph.with_vocabulary(articles) for graph in graphs]
        facets = dict.fromkeys(name for part in parts for name in part.facets)
        return cls(
            articles,
            np.cumulative_sum(np.concatenate([part.sizes for part in parts]), dtype=np.int32, include_initial=True),
            np.concatenate([part.cited for part in parts]),
            pa.concat_arrays([part.ids for part in parts]),
            np.concatenate([part.dates for part in parts]),
            np.concatenate([part.cases for part in parts]),
            np.concatenate([part.justice_kinds for part in parts]),
            {name: pa.concat_arrays([part.facet(name) for part in parts]) for name in facets},
        )

    def facet(self, name: str) -> pa.DictionaryArray:
        """One of `facets`; all null if it is absent."""
        return self.facets[name] if name in self.facets else pa.nulls(len(self), pa.string()).dictionary_encode()

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def sizes(self) -> NDArray[np.int32]:
        """How many articles each decision cites."""
        return np.diff(self.starts)

    @property
    def citing(self) -> NDArray[np.int64]:
        """The position of the decision behind each of `cited`."""
        return np.repeat(np.arange(len(self)), self.sizes)

    @cached_property
    def degrees(self) -> NDArray[np.int64]:
        """How many decisions cite each article."""
        return np.bincount(self.cited, minlength=len(self.articles))

    @cached_property
    def independent_citations(self) -> NDArray[np.float64]:
        """For each article, Kish's effective number of citations, if those within a case were all alike."""
        by_case = np.argsort(self.cases, kind="stable")
        bounds = np.append(np.unique(self.cases[by_case], return_index=True)[1], len(self))
        members = csr_array((np.ones(len(self), np.float32), by_case, bounds), (len(bounds) - 1, len(self)))
        within = members @ self.matrix(np.float32)
        return np.asarray(
            self.degrees**2 / np.maximum(np.bincount(within.indices, within.data**2, len(self.articles)), 1)
        )

    @property
    def folds(self) -> NDArray[np.int8]:
        return (self.cases % FOLDS).astype(np.int8)

    @property
    def inner_folds(self) -> NDArray[np.int8]:
        """Folds of cases that are independent of `folds`, for tuning inside the training data."""
        return (self.cases // FOLDS % FOLDS).astype(np.int8)

    @property
    def years(self) -> NDArray[np.int64]:
        return self.dates.astype("datetime64[Y]").astype(np.int64) + 1970

    @property
    def ages(self) -> NDArray[np.float64]:
        """For each decision, the share of the decisions that are later."""
        days = self.dates.view(np.int64)
        return 1 - np.searchsorted(np.sort(days), days, "right") / len(self)

    def matrix(self, dtype: type = np.float64) -> csr_array:
        """The decision × article matrix of ones."""
        return csr_array((np.ones(len(self.cited), dtype), self.cited, self.starts), (len(self), len(self.articles)))

    def earliest(self, number: int) -> NDArray[np.bool_]:
        """A mask of the first decisions by date, then id."""
        mask = np.zeros(len(self), bool)
        mask[np.argsort(self.dates.view(np.int64), kind="stable")[:number]] = True
        return mask

    def take(self, which: NDArray[Any]) -> Self:
        """The decisions that a mask or an array of positions picks."""
        if which.dtype == bool and which.all():
            return self
        rows = np.flatnonzero(which) if which.dtype == bool else which
        taken = self.matrix(bool)[rows]
        return replace(
            self,
            starts=taken.indptr.astype(np.int32, copy=False),
            cited=taken.indices.astype(np.int32, copy=False),
            ids=self.ids.take(rows),
            dates=self.dates[rows],
            cases=self.cases[rows],
            justice_kinds=self.justice_kinds[rows],
            facets={name: values.take(rows) for name, values in self.facets.items()},
        )

    def in_batches(self, size: int) -> Iterator[tuple[Self, NDArray[np.int64]]]:
        """Consecutive batches of decisions, each with its positions in this graph."""
        for first in range(0, len(self), size):
            rows = np.arange(first, min(first + size, len(self)))
            yield self.take(rows), rows

    def keep_citations(self, kept: NDArray[np.bool_]) -> Self:
        """The same decisions and articles, with only the citations that a mask over `cited` keeps."""
        dropped_before = np.searchsorted(np.flatnonzero(~kept), self.starts)
        return replace(self, starts=(self.starts - dropped_before).astype(np.int32), cited=self.cited[kept])

    def leave_one_out(self) -> Self:
        """The contexts of all predictions: one row per citation, which holds its decision's other citations."""
        copies = self.take(self.citing)
        return copies.keep_citations(copies.cited != np.repeat(self.cited, copies.sizes))

    def with_vocabulary(self, vocabulary: Sequence[Article]) -> Self:
        """The same decisions over another vocabulary; citations of articles outside it are dropped."""
        return self.renumbered(positions(self.articles, vocabulary), vocabulary)

    def with_identity(self, identity: Identity) -> Self:
        """The graph with articles told apart by that identity. Under `number`, an article's editions are merged."""
        if identity == "edition":
            return self
        return self.renamed([article._replace(edition="") for article in self.articles])

    def renamed(self, names: Sequence[Article]) -> Self:
        """Each article under the name at its place. Those that get the same name are merged."""
        vocabulary = sorted(set(names))
        return self.renumbered(positions(names, vocabulary), vocabulary)

    def renumbered(self, places: NDArray[np.int32], vocabulary: Sequence[Article]) -> Self:
        """Each article moved to its place in another vocabulary, or dropped where that is -1."""
        if np.array_equal(places, np.arange(len(vocabulary))):
            return replace(self, articles=vocabulary)
        moved = replace(self, articles=vocabulary, cited=places[self.cited])
        matrix = moved.keep_citations(moved.cited >= 0).matrix(bool)
        matrix.sum_duplicates()
        return replace(moved, starts=matrix.indptr, cited=matrix.indices)
