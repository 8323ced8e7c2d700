"""Every chosen text ranker on a sample of one stored year."""

from collections.abc import Callable, Sequence
from datetime import date
from itertools import compress

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse

from ..errors import InputError
from ..graph.articles import positions
from ..graph.graph import Graph
from ..graph.snapshot import sample_mask
from ..graph.storage import read_counts, read_snapshot
from ..intake.article_texts import ArticleTexts
from ..ranking.dense import Dense
from ..ranking.lexical import PaperBm25, PhraseBm25
from ..ranking.ranker import Training
from ..ranking.similar import count_lemmas
from ..ranking.wordings import COVERAGE, Days, Wordings, articles_in_force
from ..store.receipts import Summary
from ..store.store import Store
from ..text.encoder import Encoder
from .intervals import paired_difference
from .metrics import Breakdown, metric_table, prediction_units, standard_breakdowns
from .protocols import PAPER, STRICT, Protocol
from .queries import has_text, read_queries
from .ranks import Ranks
from .running import why_not_evaluated
from .scoring import rank_cited
from .settings import TextEvaluationSettings
from .text_folds import Read, Scores, similar_and_fused
from .yearly import YearResults

DECISIONS_PER_BATCH = 256
NEED_STATUTES = ("bm25", "bm25_paper", "dense")
NO_STATUTES = "no article of the snapshot has a text: run `ua-statute fetch codes`, or ingest some"

Scorer = Callable[[Sequence[str], Days], Scores]


def evaluate_texts(
    store: Store, year: int, settings: TextEvaluationSettings, sampling_rate: float
) -> tuple[list[pa.Table], Summary]:
    """The rows of `text_metrics` and their summary, whose `error` says why `dense` is missing."""
    held, results, facts = ArticleTexts(store), YearResults(), {}
    published = "bm25_paper" in settings.text_rankers and PAPER.name in settings.protocols
    for protocol in [STRICT, PAPER] if published else [STRICT]:
        run = _Run(store, year, settings, protocol, held, sampling_rate, results)
        if note := run.why_not():
            results.skipped[protocol.name] = note
        elif protocol is STRICT:
            facts = run.strict()
        else:
            run.as_published()
    return results.metrics, {**results.summary(), **facts}


def score_all(scorer: Scorer, texts: Sequence[str], days: Days, columns: NDArray[np.int32] | None = None) -> Scores:
    batches = (slice(start, start + DECISIONS_PER_BATCH) for start in range(0, len(texts), DECISIONS_PER_BATCH))
    kept = slice(None) if columns is None else columns
    return np.vstack([scorer(texts[rows], days[rows])[:, kept] for rows in batches])


def phrase_scores(held: ArticleTexts, scored: Graph, texts: Sequence[str], first: date, last: date) -> Scores:
    """All articles in force compete for a phrase, so a score does not depend on the snapshot's filters."""
    articles = sorted({*scored.articles, *articles_in_force(held, first, last)})
    ranker = PhraseBm25(Wordings.during(held, articles, first, last))
    return score_all(ranker.score, texts, scored.dates, positions(scored.articles, articles))


class _Run:
    def __init__(
        self,
        store: Store,
        year: int,
        settings: TextEvaluationSettings,
        protocol: Protocol,
        held: ArticleTexts,
        sampling_rate: float,
        results: YearResults,
    ) -> None:
        self.store, self.year, self.settings, self.protocol = store, year, settings, protocol
        self.held, self.sampling_rate, self.results = held, sampling_rate, results
        self.snapshot = read_snapshot(store, year, protocol.identity)
        self.readable = has_text(store, year, self.snapshot)
        self.sample = sample_mask(self.snapshot, settings.text_sample, self.readable)
        self.scored = self.snapshot.take(self.sample)
        self.span = (date.max, date.max) if protocol.as_published else (date(year, 1, 1), date(year, 12, 31))
        self.wordings = Wordings.during(held, self.snapshot.articles, *self.span)

    def why_not(self) -> str | None:
        if len(self.snapshot) and not self.readable.any():
            return "no decision texts: the year's snapshot holds edges only"
        if note := why_not_evaluated(self.snapshot.take(self.readable), self.protocol, self.settings):
            return note
        rankers = ["bm25_paper"] if self.protocol.as_published else self.settings.text_rankers
        return NO_STATUTES if not self.wordings.texts and set(rankers) <= set(NEED_STATUTES) else None

    def as_published(self) -> None:
        """The latest texts for every year, editions merged, and ties lost."""
        ranker, days = PaperBm25(self.wordings), self.scored.dates
        texts = [text for some in read_queries(self.store, self.year, self.scored) for text in some]
        self._record("bm25_paper", self._ranks(score_all(ranker.score, texts, days)).losing_ties())

    def strict(self) -> Summary:
        wanted, scored = set(self.settings.text_rankers), self.scored
        shares = np.bincount(self._coverage(scored), minlength=len(COVERAGE)) / len(scored.cited)
        facts: Summary = {f"coverage/{name}": float(share) for name, share in zip(COVERAGE, shares, strict=True)}
        if not self.wordings.texts:
            facts |= {f"strict/{name}/note": NO_STATUTES for name in NEED_STATUTES if name in wanted}
            wanted -= set(NEED_STATUTES)
        learns = bool(wanted & {"similar_decisions", "fusion"})
        pool = sample_mask(self.snapshot, self.settings.similar_sample, self.readable) if learns else self.sample
        texts, read = self._read(pool | self.sample, learns)

        lexical = None
        if self.wordings.texts and wanted & {"bm25", "fusion"}:
            lexical = phrase_scores(self.held, scored, texts, *self.span)
            if "bm25" in wanted:
                self._record("bm25", self._ranks(lexical))
        if "bm25_paper" in wanted:
            self._record("bm25_paper", self._ranks(score_all(PaperBm25(self.wordings).score, texts, scored.dates)))
        if read:
            facts |= self._learned(
                read.take(pool[pool | self.sample]), read.take(self.sample[pool | self.sample]), lexical
            )
        return facts | (self._dense(texts) if "dense" in wanted else {})

    def _read(self, which: NDArray[np.bool_], counted: bool) -> tuple[list[str], Read | None]:
        """The texts of the scored decisions only; of the others, just their counts are kept."""
        decisions, is_scored = self.snapshot.take(which), iter(self.sample[which].tolist())
        texts: list[str] = []
        counts = []
        for some in read_queries(self.store, self.year, decisions):
            texts += [text for text, scored in zip(some, is_scored, strict=False) if scored]
            counts += [count_lemmas(some)] if counted else []
        return texts, Read(decisions, sparse.vstack(counts, format="csr")) if counted else None

    def _learned(self, pool: Read, scored: Read, lexical: Scores | None) -> Summary:
        wanted = self.settings.text_rankers
        graph = Training.of(self.snapshot, counts=read_counts(self.store, self.year)) if "fusion" in wanted else None
        similar, fused, alone = similar_and_fused(pool, scored, graph, lexical)
        facts: Summary = {"similar_pool": len(pool.decisions)}
        if "similar_decisions" in wanted:
            self._record("similar_decisions", self._ranks(similar))
        if graph:
            self._record("fusion", fused)
            gain = paired_difference(fused.reciprocal(), alone.reciprocal(), prediction_units(self.scored))
            facts["fusion_gain_over_ease"] = {"mrr": gain.value, "ci_low": gain.low, "ci_high": gain.high}
        return facts

    def _dense(self, texts: Sequence[str]) -> Summary:
        picked = sample_mask(self.scored, self.settings.dense_sample)
        decisions, encoder = self.scored.take(picked), Encoder.from_settings(self.settings, self.store.home.cache)
        try:
            ranker = Dense(self.wordings, encoder, self.settings.dense_passages)
            scores = score_all(ranker.score, list(compress(texts, picked)), decisions.dates)
        except InputError as error:
            others = ",".join(name for name in self.settings.text_rankers if name != "dense") or "bm25"
            return {"error": f"{error}; or leave `dense` out with --set text_rankers={others}"}
        self._record("dense", rank_cited(scores, decisions), decisions)
        return {"strict/dense/decisions": len(decisions)}

    def _ranks(self, scores: Scores) -> Ranks:
        """In parts, since ranking copies the scores as float64."""
        parts = np.array_split(np.arange(len(scores)), -(-len(scores) // DECISIONS_PER_BATCH))
        return Ranks.joined(rank_cited(scores[rows], self.scored.take(rows)) for rows in parts)

    def _coverage(self, scored: Graph) -> NDArray[np.int16]:
        return self.wordings.coverage[np.repeat(self.wordings.periods(scored.dates), scored.sizes), scored.cited]

    def _record(self, ranker: str, ranks: Ranks, scored: Graph | None = None) -> None:
        scored = self.scored if scored is None else scored
        groups = standard_breakdowns(scored, self.snapshot.degrees / self.sampling_rate)
        if ranker in NEED_STATUTES and not self.protocol.as_published:
            groups.append(Breakdown([f"text={name}" for name in COVERAGE], self._coverage(scored)))
        self.results.metrics.append(metric_table(self.protocol.name, ranker, ranks, prediction_units(scored), groups))
        self.results.scored[self.protocol.name] = len(self.scored)
