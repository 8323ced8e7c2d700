"""The interface of the text rankers, and what they are given."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..graph.graph import Graph
from .ranker import Ranker, Training
from .settings import TextRankerSettings
from .similarity import count_hashed_terms
from .wordings import Statutes

Scores = NDArray[np.floating]
Rows = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class DecisionTexts:
    """Decisions with their texts, from which every citation has been removed."""

    graph: Graph
    """Their ids, dates and cases, and those of their citations that the ranker may see."""
    rows: Rows
    """Each decision's place among all that were read. Queries of one decision share it."""
    _read_texts: Callable[[Rows], list[str]]
    _term_counts: sparse.csr_array | None = None

    @classmethod
    def of(cls, graph: Graph, texts: Sequence[str]) -> Self:
        return cls(graph, np.arange(len(graph)), lambda rows: [texts[row] for row in rows])

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def texts(self) -> list[str]:
        return self._read_texts(self.rows)

    @property
    def term_counts(self) -> sparse.csr_array:
        """Decisions by hashed terms, which hold no digit."""
        return count_hashed_terms(self.texts) if self._term_counts is None else self._term_counts[self.rows]

    def take(self, which: NDArray[np.bool_] | Rows) -> Self:
        """The decisions that a mask or an array of positions picks."""
        return replace(self, graph=self.graph.take(which), rows=self.rows[which])

    def without_citations(self) -> Self:
        return replace(self, graph=self.graph.keep_citations(np.zeros(len(self.graph.cited), bool)))

    def leave_one_out(self) -> Self:
        """One query per citation: its decision's text, with the decision's other citations."""
        return replace(self, graph=self.graph.leave_one_out(), rows=np.repeat(self.rows, self.graph.sizes))


class TextRanker(ABC):
    """Scores articles from a decision's text. It is made anew, fitted once, then asked batch by batch."""

    needs_statutes: ClassVar[bool] = False
    """It is left out where no article has a text, and its results are broken down by the texts' coverage."""
    learns: ClassVar[bool] = True
    """It learns from decisions, so it is fitted once per fold. Otherwise its training holds none."""
    reads_text: ClassVar[bool] = True
    """Otherwise decisions without a text are scored too, and every text is empty."""
    reads_citations: ClassVar[bool] = False
    """It gets one query per hidden citation, which shows the other citations. Otherwise queries show none."""
    published: ClassVar[bool] = False
    """The paper gives its figures, so it is scored under the protocol `paper` too."""
    shared: ClassVar[bool] = False
    """Other rankers build on it, so it is fitted once for all of them, and scores each decision once."""

    @abstractmethod
    def fit(self, training: "TextTraining") -> None: ...

    @abstractmethod
    def score(self, queries: DecisionTexts) -> Scores:
        """One row per query and one column per article; the higher, the likelier the citation."""

    def baselines(self) -> Mapping[str, Ranker]:
        """Fitted graph rankers, by name, over which its paired gain is reported."""
        return {}


@dataclass(frozen=True, eq=False)
class TextTraining:
    """All that a text ranker may learn from. Under `strict`, no decision in it shares a case with a scored one."""

    statutes: Statutes
    examples: DecisionTexts
    """Up to `similar_sample` training decisions, with their citations."""
    citations: Callable[[], Training]
    """Builds what a graph ranker would get: all the training decisions, with a text or not."""
    settings: TextRankerSettings
    cache: Path | None = None
    looks_ahead: bool = False
    """What will be scored comes after these decisions."""
    fold: int | None = None
    _shared: dict[tuple[type, int | None], TextRanker] = field(default_factory=dict)

    def without_cases(self, cases: NDArray[np.uint64]) -> Self:
        """The training data less the decisions of these cases, on which a ranker can then be tuned."""

        def citations() -> Training:
            whole = self.citations()
            assert whole.decisions is not None
            return whole.without(np.isin(whole.decisions.cases, cases))

        examples = self.examples.take(~np.isin(self.examples.graph.cases, cases))
        return replace(self, examples=examples, citations=citations, _shared={})

    def fitted(self, kind: type[TextRanker]) -> TextRanker:
        """A ranker of that class, fitted on this training."""
        key = kind, self.fold if kind.learns else None
        if key in self._shared:
            return self._shared[key]
        ranker = kind()
        ranker.fit(self)
        return self._shared.setdefault(key, _RememberingScores(ranker)) if kind.shared else ranker


class _RememberingScores(TextRanker):
    def __init__(self, ranker: TextRanker) -> None:
        self._ranker = ranker
        self._scores: dict[int, Scores] = {}

    def fit(self, training: TextTraining) -> None:
        self._ranker.fit(training)
        self._scores.clear()

    def score(self, queries: DecisionTexts) -> Scores:
        rows = queries.rows.tolist()
        unseen = {row: place for place, row in enumerate(rows) if row not in self._scores}
        if unseen:
            new = queries.take(np.array(list(unseen.values()))).without_citations()
            self._scores.update(zip(unseen, self._ranker.score(new), strict=True))
        return np.array([self._scores[row] for row in rows])
