"""Scoring one year's sample with models that are fitted from other years' counts."""

import pickle
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..evaluation.intervals import interval, resample_sums
from ..evaluation.metrics import prediction_units
from ..evaluation.scoring import fit_and_rank
from ..graph.articles import Article
from ..graph.counts import YearCounts
from ..graph.graph import Graph
from ..ranking.choosing import choose_ranker
from ..ranking.ranker import Training
from ..ranking.ranks import Ranks
from ..store.parts import Parts, array_digest
from .keys import decisions_key
from .settings import StudySettings

Row = dict[str, Any]


class Sample:
    """The scored decisions of one year, on its snapshot's vocabulary."""

    def __init__(self, year: int, decisions: Graph, settings: StudySettings, parts: Parts) -> None:
        self.year, self.decisions, self._rankers, self._parts = year, decisions, settings.study_rankers, parts
        self._key = [year, decisions_key(decisions, settings)]

    @cached_property
    def _units(self) -> NDArray[np.int16]:
        return prediction_units(self.decisions)

    def kept(self, training: object) -> list[Row]:
        """The rows of `scored` if they need no work, else none."""
        return self._parts.find([self._key, training]) or []

    def scored(self, training: object, counts: Callable[[], NDArray[Any]]) -> list[Row]:
        """A row for each ranker. `training` is a key that determines the counts."""
        return self._parts.get([self._key, training], lambda: list(self._score(counts())))

    def _score(self, counts: NDArray[Any]) -> Iterator[Row]:
        counts = counts.view()
        counts.flags.writeable = False
        for name in self._rankers:
            training = Training(self.decisions.articles, counts)
            try:
                ranks = fit_and_rank(choose_ranker(name), training, self.decisions)
            except InputError as error:
                if "decisions" not in vars(training):
                    raise
                raise InputError(
                    f"{error}\n{name} reads training.decisions, and across years there are only summed counts: "
                    "keep it in the setting rankers and out of study_rankers, or fit it from training.counts"
                ) from error
            yield self.row(name, ranks, counts.diagonal()[self.decisions.cited] > 0)

    def row(self, ranker: str, ranks: Ranks, seen: NDArray[np.bool_]) -> Row:
        reciprocal = ranks.reciprocal()
        resampled = resample_sums(np.bincount(self._units, reciprocal)[:, None], np.bincount(self._units))
        low, high = interval(resampled[:, 0])
        return {
            "ranker": ranker,
            "year": self.year,
            "mrr": reciprocal.mean(),
            "ci_low": low,
            "ci_high": high,
            "hit_at_10": ranks.hit(10).mean(),
            "coverage": seen.mean(),
            "predictions": len(ranks),
        }


class SavedCounts:
    """Each year's counts, kept on disk so that memory does not grow with the years."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._known: dict[tuple[str, int], tuple[str, dict[Article, int]]] = {}

    def save(self, identity: str, year: int, counts: YearCounts) -> None:
        (self._folder / f"{identity}-{year}").write_bytes(pickle.dumps(counts, pickle.HIGHEST_PROTOCOL))
        digest = array_digest(counts.pairs.indptr, counts.pairs.indices, counts.pairs.data)
        self._known[identity, year] = digest, {article: place for place, article in enumerate(counts.articles)}

    def key(self, identity: str, year: int, sample: Sample) -> list[str]:
        """Determines what `load` gives."""
        digest, places = self._known[identity, year]
        return [digest, array_digest(np.array([places.get(article, -1) for article in sample.decisions.articles]))]

    def load(self, identity: str, year: int, sample: Sample) -> NDArray[np.int32]:
        counts: YearCounts = pickle.loads((self._folder / f"{identity}-{year}").read_bytes())
        return counts.with_vocabulary(sample.decisions.articles)
