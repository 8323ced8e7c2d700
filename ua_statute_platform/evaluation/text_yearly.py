"""Every chosen text ranker on a sample of one stored year."""

from collections.abc import Sequence
from datetime import date
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..graph.graph import Graph
from ..graph.storage import read_counts, read_snapshot
from ..intake.article_texts import ArticleTexts
from ..intake.sampling import sampling_rate
from ..ranking.catalogue import catalogue_entry
from ..ranking.choosing import ChosenRanker, choose_rankers
from ..ranking.wordings import COVERAGE, Statutes
from ..store.building import Build
from ..store.receipts import Summary
from ..text.models import model_identity
from .breakdowns import Breakdown, frequency_bins, standard_breakdowns
from .intervals import paired_difference
from .kept_results import KeptResults
from .metrics import metric_table, prediction_units
from .predictions import prediction_tables
from .protocols import PAPER, PROTOCOLS, Protocol
from .queries import has_text, read_queries
from .settings import TextEvaluationSettings
from .tables import TEXT_METRICS, TEXT_RANKS
from .text_running import SnapshotTexts, TextRun
from .yearly import YearResults


def write_text_metrics(build: Build, settings: TextEvaluationSettings) -> Summary:
    """Write the rows of `text_metrics`. The summary's `error` says why a ranker is missing."""

    def model(ranker: str) -> str | None:
        return model_identity(settings.embedding_model) if catalogue_entry(ranker).embeds else None

    kept = KeptResults(build, (TEXT_METRICS, TEXT_RANKS), settings, "text_rankers", model)
    rankers, results = choose_rankers(kept.missing), YearResults()
    if other := next((each for each in rankers if not each.is_text_ranker), None):
        raise InputError(f"{other.name} is no subclass of ua.TextRanker: a graph ranker goes in the setting rankers")
    facts = _kept_facts(kept)
    plan = {PROTOCOLS[name]: rankers for name in settings.text_protocols}
    plan[PAPER] = [each for each in rankers if each.kind.published and PAPER.name in settings.protocols]
    for protocol, chosen in plan.items():
        facts |= _evaluate(build, protocol, chosen, settings, results) if chosen else {}
    results.metrics = kept.joined(TEXT_METRICS, results.metrics)
    build.write(TEXT_METRICS, results.metrics)
    build.write(TEXT_RANKS, kept.joined(TEXT_RANKS, results.predictions))
    return results.summary(kept) | facts


def _kept_facts(kept: KeptResults) -> Summary:
    own = ("similar_pool", *(f"{name}_gain_over_" for name in kept.kept))
    sizes = tuple(f"/{name}/decisions" for name in kept.kept)
    return {
        key: fact for key, fact in kept.summary.items() if kept.kept and (key.startswith(own) or key.endswith(sizes))
    }


def _evaluate(
    build: Build,
    protocol: Protocol,
    rankers: Sequence[ChosenRanker],
    settings: TextEvaluationSettings,
    results: YearResults,
) -> Summary:
    """Add the rankers' rows to `results`, and return what else the summary says."""
    store, year, rate = build.store, build.year, sampling_rate(build.store, build.year)
    snapshot = read_snapshot(store, year, protocol.identity)
    # The paper matched every year with the latest texts.
    span = (date.max, date.max) if protocol.as_published else (date(year, 1, 1), date(year, 12, 31))
    statutes = Statutes(ArticleTexts.stored(store), snapshot.articles, *span)
    texts = SnapshotTexts(
        has_text(store, year, snapshot), partial(read_queries, store, year), statutes, store.home.cache
    )
    run = TextRun(snapshot, protocol, texts, rankers, settings, partial(read_counts, store, year, protocol.identity))
    reasons = {each.name: reason for each in rankers if (reason := run.why_left_out(each))}
    if len(reasons) == len(rankers):
        results.skipped[protocol.name] = reasons[rankers[0].name]
        return {}
    facts: Summary = {f"{protocol.name}/{name}/note": reason for name, reason in reasons.items()}
    facts |= {"similar_pool": int(run.pool.sum())} if run.pool.any() else {}
    bins = frequency_bins(snapshot, protocol, settings.for_sample(rate), rate)
    for ranker in (each for each in rankers if each.name not in reasons):
        try:
            result, baselines = run.rank(ranker)
        except InputError as error:
            others = ",".join([name for name in settings.text_rankers if name != ranker.name] or ["similar_decisions"])
            facts["error"] = f"{error}; or leave `{ranker.name}` out with --set text_rankers={others}"
            continue
        scored = result.scored
        units, groups, coverage = (
            prediction_units(scored),
            standard_breakdowns(scored, bins),
            _coverage(statutes, scored),
        )
        if ranker.kind.needs_statutes and not protocol.as_published:
            groups.append(Breakdown([f"text={each}" for each in COVERAGE], coverage))
        results.metrics.append(metric_table(protocol.name, ranker.name, result.by_seed, units, groups))
        results.predictions += prediction_tables(protocol.name, {ranker.name: result}, settings.query_sample)
        if ranker.sample_limit(settings):
            facts[f"{protocol.name}/{ranker.name}/decisions"] = len(scored)
        results.scored[protocol.name] = max(len(scored), results.scored.get(protocol.name, 0))
        if protocol.name == settings.text_protocols[0]:
            if results.scored[protocol.name] == len(scored):
                shares = np.bincount(coverage, minlength=len(COVERAGE)) / len(coverage)
                facts |= {f"coverage/{name}": float(share) for name, share in zip(COVERAGE, shares, strict=True)}
            for baseline, ranks in baselines.items():
                gain = paired_difference(result.ranks.reciprocal(), ranks.reciprocal(), units)
                facts[f"{ranker.name}_gain_over_{baseline}"] = {
                    "mrr": gain.value,
                    "ci_low": gain.low,
                    "ci_high": gain.high,
                }
    return facts


def _coverage(statutes: Statutes, scored: Graph) -> NDArray[np.int16]:
    wordings = statutes.wordings
    return wordings.coverage[np.repeat(wordings.periods(scored.dates), scored.sizes), scored.cited]
