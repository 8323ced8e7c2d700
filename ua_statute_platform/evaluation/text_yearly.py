"""Every chosen text ranker on a sample of one stored year."""

from collections import defaultdict
from dataclasses import replace
from datetime import date
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..errors import InputError
from ..graph.graph import Graph
from ..graph.snapshot import sample_mask
from ..graph.storage import read_counts, read_snapshot
from ..intake.article_texts import ArticleTexts
from ..ranking.catalogue import TEXT_RANKERS, sample_limit, text_ranker_class
from ..ranking.ranker import Training
from ..ranking.ranks import Ranks
from ..ranking.text_ranker import DecisionTexts, TextRanker, TextTraining
from ..ranking.wordings import COVERAGE, Statutes
from ..store.receipts import Summary
from ..store.store import Store
from .breakdowns import Breakdown, frequency_bins, standard_breakdowns
from .intervals import paired_difference
from .metrics import metric_table, prediction_units
from .protocols import PAPER, STRICT, Protocol
from .queries import has_text, read_decision_texts
from .running import why_not_evaluated
from .scoring import rank_from_texts, rank_hidden
from .settings import TextEvaluationSettings
from .yearly import YearResults

NO_STATUTES = "no article of the snapshot has a text: run `ua-statute fetch codes`, or ingest some"

Rankers = dict[str, type[TextRanker]]


def evaluate_texts(
    store: Store, year: int, settings: TextEvaluationSettings, sampling_rate: float
) -> tuple[list[pa.Table], Summary]:
    """The rows of `text_metrics` and their summary, whose `error` says why a ranker is missing."""
    held, results = ArticleTexts(store), YearResults()
    facts: Summary = {}
    rankers = {name: text_ranker_class(name) for name in TEXT_RANKERS if name in settings.text_rankers}
    published = {name: kind for name, kind in rankers.items() if kind.published and PAPER.name in settings.protocols}
    for protocol, chosen in ((STRICT, rankers), (PAPER, published)):
        if not chosen:
            continue
        year_sample = _YearSample(store, year, settings, protocol, held, sampling_rate)
        if note := year_sample.why_not_evaluated(chosen):
            results.skipped[protocol.name] = note
        else:
            facts |= year_sample.evaluate(chosen, results)
    return results.metrics, {**results.summary(), **facts}


class _YearSample:
    """The decisions of a year that are scored under one protocol."""

    def __init__(
        self,
        store: Store,
        year: int,
        settings: TextEvaluationSettings,
        protocol: Protocol,
        held: ArticleTexts,
        sampling_rate: float,
    ) -> None:
        self.store, self.year, self.settings, self.protocol = store, year, settings, protocol
        self.snapshot = read_snapshot(store, year, protocol.identity)
        self.bins = frequency_bins(self.snapshot, protocol, settings.for_sample(sampling_rate), sampling_rate)
        self.readable = has_text(store, year, self.snapshot)
        # The paper matched every year with the latest texts.
        span = (date.max, date.max) if protocol.as_published else (date(year, 1, 1), date(year, 12, 31))
        self.statutes = Statutes(held, self.snapshot.articles, *span)

    def why_not_evaluated(self, rankers: Rankers) -> str | None:
        if len(self.snapshot) and not self.readable.any():
            return "no decision texts: the year's snapshot holds edges only"
        if note := why_not_evaluated(self.snapshot.take(self.readable), self.protocol, self.settings):
            return note
        return None if self._runnable(rankers) else NO_STATUTES

    def evaluate(self, rankers: Rankers, results: YearResults) -> Summary:
        """Add the rankers' rows to `results`, and return what else the summary says."""
        runnable = self._runnable(rankers)
        learns = any(kind.learns for kind in runnable.values())
        scored = sample_mask(self.snapshot, self.settings.text_sample, self.readable)
        pool = sample_mask(self.snapshot, self.settings.similar_sample, self.readable & learns)
        self.scored, self.pool = read_decision_texts(self.store, self.year, self.snapshot, scored, pool)

        facts: Summary = {f"{self.protocol.name}/{name}/note": NO_STATUTES for name in rankers if name not in runnable}
        if not self.protocol.as_published:
            coverage = self._coverage(self.scored.graph)
            shares = np.bincount(coverage, minlength=len(COVERAGE)) / len(coverage)
            facts |= {f"coverage/{name}": float(share) for name, share in zip(COVERAGE, shares, strict=True)}
        facts |= {"similar_pool": len(self.pool)} if learns else {}
        for name, kind in runnable.items():
            try:
                facts |= self._evaluate_ranker(name, kind, results)
            except InputError as error:
                others = [other for other in self.settings.text_rankers if other != name]
                listed = ",".join(others or [other for other in TEXT_RANKERS if other != name])
                facts["error"] = f"{error}; or leave `{name}` out with --set text_rankers={listed}"
        return facts

    def _runnable(self, rankers: Rankers) -> Rankers:
        return {name: kind for name, kind in rankers.items() if self.statutes.wordings.texts or not kind.needs_statutes}

    def _evaluate_ranker(self, name: str, kind: type[TextRanker], results: YearResults) -> Summary:
        limit = sample_limit(TEXT_RANKERS, name, self.settings)
        scored = self.scored.take(sample_mask(self.scored.graph, limit))
        ranks, baselines = self._rank(kind, scored)
        units, groups = prediction_units(scored.graph), standard_breakdowns(scored.graph, self.bins)
        if self.protocol.as_published:
            ranks = ranks.losing_ties()
        elif kind.needs_statutes:
            groups.append(Breakdown([f"text={each}" for each in COVERAGE], self._coverage(scored.graph)))
        results.metrics.append(metric_table(self.protocol.name, name, ranks, units, groups))
        results.scored[self.protocol.name] = len(self.scored)

        facts: Summary = {f"{self.protocol.name}/{name}/decisions": len(scored)} if limit else {}
        for baseline, its_ranks in baselines.items():
            gain = paired_difference(ranks.reciprocal(), its_ranks.reciprocal(), units)
            facts[f"{name}_gain_over_{baseline}"] = {"mrr": gain.value, "ci_low": gain.low, "ci_high": gain.high}
        return facts

    def _rank(self, kind: type[TextRanker], scored: DecisionTexts) -> tuple[Ranks, dict[str, Ranks]]:
        """The ranker's ranks, and those of its baselines by name."""
        if not kind.learns:
            return rank_from_texts(self._no_decisions.fitted(kind), scored), {}
        ranks = Ranks.empty(scored.graph)
        baselines: dict[str, Ranks] = defaultdict(lambda: Ranks.empty(scored.graph))
        for fold in np.unique(scored.graph.folds).tolist():
            here = scored.graph.folds == fold
            ranker, predictions = self._without_fold(fold).fitted(kind), np.repeat(here, scored.graph.sizes)
            ranks[predictions] = rank_from_texts(ranker, scored.take(here))
            for name, baseline in ranker.baselines().items():
                baselines[name][predictions] = rank_hidden(baseline, scored.graph.take(here))
        return ranks, baselines

    @cached_property
    def _no_decisions(self) -> TextTraining:
        none = self.scored.take(np.zeros(len(self.scored), bool))
        return TextTraining(
            self.statutes, none, none, lambda: Training.of(none.graph), self.settings, self.store.home.cache
        )

    def _without_fold(self, fold: int) -> TextTraining:
        return replace(
            self._no_decisions,
            examples=self.pool.take(self.pool.graph.folds != fold),
            validation=self.scored.take(self.scored.graph.folds != fold),
            citations=lambda: self._all_citations.without(self.snapshot.folds == fold),
            fold=fold,
        )

    @cached_property
    def _all_citations(self) -> Training:
        return Training.of(self.snapshot, counts=read_counts(self.store, self.year, self.protocol.identity))

    def _coverage(self, scored: Graph) -> NDArray[np.int16]:
        wordings = self.statutes.wordings
        return wordings.coverage[np.repeat(wordings.periods(scored.dates), scored.sizes), scored.cited]
