"""Running one protocol's splits with text rankers, wherever the texts come from."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..graph.graph import Graph
from ..graph.snapshot import sample_mask, training_sample
from ..ranking.choosing import ChosenRanker
from ..ranking.ranker import Training
from ..ranking.ranks import Ranks
from ..ranking.similarity import count_hashed_terms
from ..ranking.text_ranker import DecisionTexts, TextRanker, TextTraining
from ..ranking.wordings import Statutes
from .protocols import Protocol
from .running import RankerResult, why_not_evaluated
from .scoring import OnScores, rank_from_texts, rank_hidden
from .settings import TextEvaluationSettings

NO_STATUTES = "no article of the snapshot has a text: run `ua-statute fetch codes`, or ingest some"
NO_TEXTS = "no decision texts: the snapshot holds edges only"


@dataclass(frozen=True)
class SnapshotTexts:
    readable: NDArray[np.bool_]
    """Which of the snapshot's decisions have a text."""
    read: Callable[[Graph], Iterator[list[str]]]
    """Gives decisions' texts as queries, in batches."""
    statutes: Statutes
    cache: Path | None


class TextRun:
    """The decisions of a snapshot that the text rankers score under one protocol, read once for all of them."""

    def __init__(
        self,
        snapshot: Graph,
        protocol: Protocol,
        texts: SnapshotTexts,
        rankers: Sequence[ChosenRanker],
        settings: TextEvaluationSettings,
        counts: Callable[[], NDArray[Any] | None] = lambda: None,
    ) -> None:
        self._snapshot, self._protocol, self._texts, self._settings = snapshot, protocol, texts, settings
        self._splits = protocol.splits(snapshot)
        self._scorable = np.any([split.scored for split in self._splits], axis=0) & settings.admits(snapshot.sizes)
        self._citations = cache(lambda: Training.of(snapshot, protocol.looks_ahead, counts()))
        self._learns = any(each.kind.learns and not self.why_left_out(each) for each in rankers)

    def why_left_out(self, ranker: ChosenRanker) -> str | None:
        kind, readable = ranker.kind, self._readable(ranker)
        if self._protocol.as_published and (kind.learns or kind.reads_citations):
            return f"{self._protocol.name} is not defined for a text ranker that learns or reads citations"
        if len(self._snapshot) and not readable.any():
            return NO_TEXTS
        if note := why_not_evaluated(self._snapshot.take(readable), self._protocol, self._settings):
            return note
        if not (readable & self._scorable).any():
            return f"none of the decisions that {self._protocol.name} scores has a text"
        return NO_STATUTES if kind.needs_statutes and not self._texts.statutes.wordings.texts else None

    def scored(self, ranker: ChosenRanker) -> NDArray[np.bool_]:
        """Which decisions of the snapshot the ranker scores."""
        size = min(filter(None, [self._sample, ranker.sample_limit(self._settings)]))
        return sample_mask(self._snapshot, size, self._scorable & self._readable(ranker))

    def rank(self, ranker: ChosenRanker, on_scores: OnScores = None) -> tuple[RankerResult, dict[str, Ranks]]:
        """The ranker's ranks, and those of its baselines by name."""
        scored = self.scored(ranker)
        decisions = self._decisions(scored, ranker.kind.reads_text)
        baselines: dict[str, Ranks] = defaultdict(lambda: Ranks.empty(decisions.graph))
        seeded = ranker.with_seeds(self._settings.seeds)
        by_seed = [Ranks.empty(decisions.graph) for _ in seeded]
        for training, here in self._trainings(ranker, scored):
            predictions, queries = np.repeat(here, decisions.graph.sizes), decisions.take(here)
            for seed, each in enumerate(seeded if here.any() else ()):
                with each.running():
                    fitted = self._fitted(each, training)
                    by_seed[seed][predictions] = rank_from_texts(fitted, queries, None if seed else on_scores)
                    for name, baseline in {}.items() if seed else fitted.baselines().items():
                        baselines[name][predictions] = rank_hidden(baseline, queries.graph)
        by_seed = [ranks.losing_ties() if self._protocol.as_published else ranks for ranks in by_seed]
        return RankerResult(decisions.graph, by_seed), baselines

    @cached_property
    def pool(self) -> NDArray[np.bool_]:
        """The decisions whose texts may be learnt from."""
        trained = np.any([split.trained for split in self._splits], axis=0) & self._texts.readable & self._learns
        return training_sample(self._snapshot, self._settings.similar_sample, self._protocol.looks_ahead, trained)

    @property
    def _sample(self) -> int:
        return min(filter(None, [self._settings.sample, self._settings.text_sample]))

    def _readable(self, ranker: ChosenRanker) -> NDArray[np.bool_]:
        return self._texts.readable if ranker.kind.reads_text else np.ones(len(self._snapshot), bool)

    def _fitted(self, ranker: ChosenRanker, training: TextTraining) -> TextRanker:
        if ranker.is_ours and not ranker.parameters:
            return training.fitted(ranker.kind)
        made: TextRanker = ranker.made()
        made.fit(training)
        return made

    def _trainings(
        self, ranker: ChosenRanker, scored: NDArray[np.bool_]
    ) -> Iterator[tuple[TextTraining, NDArray[np.bool_]]]:
        """Each training set, with a mask of those of the scored decisions that it serves."""
        if not ranker.kind.learns:
            yield self._no_decisions, np.ones(int(scored.sum()), bool)
            return
        for fold, split in enumerate(self._splits):
            examples = self._decisions(self.pool & split.trained)
            citations = partial(lambda held_out: self._citations().without(held_out), ~split.trained)
            yield replace(self._no_decisions, examples=examples, citations=citations, fold=fold), split.scored[scored]

    @cached_property
    def _no_decisions(self) -> TextTraining:
        none, texts = self._decisions(np.zeros(len(self._snapshot), bool), with_texts=False), self._texts
        citations = partial(Training.of, none.graph)
        return TextTraining(texts.statutes, none, citations, self._settings, texts.cache, self._protocol.looks_ahead)

    def _decisions(self, wanted: NDArray[np.bool_], with_texts: bool = True) -> DecisionTexts:
        if not with_texts:
            return DecisionTexts.of(self._snapshot.take(wanted), [""] * int(wanted.sum()))
        read, decisions = self._all_read
        return decisions.take(wanted[read])

    @cached_property
    def _all_read(self) -> tuple[NDArray[np.bool_], DecisionTexts]:
        """The scored decisions and the pool, read in one pass. Of the pool only the terms' counts stay in memory."""
        scored = sample_mask(self._snapshot, self._sample, self._scorable & self._texts.readable)
        either = scored | self.pool
        decisions, scored = self._snapshot.take(either), scored[either]
        texts: list[str] = []
        counts = []
        for some in self._texts.read(decisions):
            texts += [text if kept else "" for text, kept in zip(some, scored[len(texts) :], strict=False)]
            counts += [count_hashed_terms(some)] if self._learns else []

        def read(rows: NDArray[np.int64]) -> list[str]:
            if scored[rows].all():
                return [texts[row] for row in rows]
            return [text for some in self._texts.read(decisions.take(rows)) for text in some]

        terms = sparse.vstack(counts, "csr") if counts else None
        return either, DecisionTexts(decisions, np.arange(len(decisions)), read, terms)
