"""Estimating a whole year's MRR from a sample of it.

A sample's own MRR is another quantity, for three reasons. Its vocabulary lacks rare articles, which are the hard ones;
its models learn from fewer decisions; and a ranker that takes logarithms of counts is not the same ranker on smaller
counts.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ..graph.graph import Graph
from ..ranking.choosing import ChosenRanker
from .intervals import Estimate, estimate_mean
from .protocols import STRICT, Protocol, Split
from .running import run_protocol, why_not_evaluated
from .settings import ScoringSettings
from .tables import EVALUATION_METRICS, WHOLE_YEAR


def whole_year_rows(
    sample: Graph, rankers: Sequence[ChosenRanker], settings: ScoringSettings, sampling_rate: float
) -> list[pa.Table]:
    """A row of `evaluation_metrics` in the group `whole_year` for each of the rankers that allow an estimate."""
    names = [each.name for each in rankers if each.entry.extrapolates]
    estimates = estimate_whole_year(sample, names, settings, sampling_rate) if names else {}
    predictions = int(sample.sizes[settings.admits(sample.sizes)].sum())
    rows = ((STRICT.name, ranker, WHOLE_YEAR, "mrr", *each, predictions, None) for ranker, each in estimates.items())
    return [pa.table([[value] for value in row], schema=EVALUATION_METRICS.schema) for row in rows]


def estimate_whole_year(
    sample: Graph, rankers: Sequence[str], settings: ScoringSettings, sampling_rate: float
) -> dict[str, Estimate]:
    """Each ranker's MRR under `strict` as the whole year would give it; none if the sample is too small.

    `settings` are those of a whole year. The whole year's `min_citations` falls between two whole numbers of the
    sample's, which bracket its vocabulary. What more training would add is extrapolated from the gain over training on
    half, supposing that it shrinks with the square root of the decisions. The interval spans both doubts and chance.
    """
    lower = max(int(settings.min_citations * sampling_rate), 1)
    runs = []
    for protocol, threshold in ((STRICT, lower), (STRICT, lower + 1), (_HALF_TRAINED, lower)):
        filters = settings.model_copy(update={"min_citations": threshold})
        snapshot = protocol.snapshot(sample, filters)
        if why_not_evaluated(snapshot, protocol, filters):
            return {}
        rate = sampling_rate if protocol is STRICT else sampling_rate / 2
        results = run_protocol(snapshot, protocol, rankers, filters, sampling_rate=rate).values()
        runs.append([estimate_mean(r.ranks.reciprocal(), np.repeat(r.scored.cases, r.scored.sizes)) for r in results])
    estimates = {}
    for ranker, wide, narrow, half in zip(rankers, *runs, strict=True):
        gain = max(wide.value - half.value, 0) * (1 - sampling_rate**0.5) / (2**0.5 - 1)
        if wide.low is not None and wide.high is not None and narrow.low is not None and narrow.high is not None:
            value, high = (wide.value + narrow.value + gain) / 2, max(wide.high, narrow.high) + gain
            estimates[ranker] = Estimate(min(value, 1), min(wide.low, narrow.low), min(high, 1))
    return estimates


def _with_half_the_training(snapshot: Graph) -> list[Split]:
    half = snapshot.cases >= 2**63
    return [Split(split.trained & half, split.scored) for split in STRICT.splits(snapshot)]


_HALF_TRAINED: Protocol = replace(STRICT, splits=_with_half_the_training)
