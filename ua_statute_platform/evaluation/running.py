"""Running one protocol over one snapshot: fit on each split's training part, and rank its scored part."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..graph.graph import Graph
from ..graph.snapshot import sample_mask
from ..progress import progress
from ..ranking.catalogue import GRAPH_RANKERS, ranker_class, sample_limit
from ..ranking.ranker import Training
from ..ranking.ranks import Ranks
from .protocols import Protocol
from .scoring import fit_and_rank
from .settings import ScoringSettings


@dataclass(frozen=True)
class RankerResult:
    """One ranker's ranks, one for each of `scored.cited`. Rankers that scored alike share one `scored`."""

    scored: Graph
    ranks: Ranks


def why_too_small(sizes: NDArray[Any], articles: int, settings: ScoringSettings) -> str | None:
    """Why decisions that cite these many of the vocabulary's articles can give no figures; None if they can."""
    passing = sizes[settings.admits(sizes)]
    if len(passing) < settings.min_decisions:
        return (
            f"too few decisions: {len(passing)} cite {settings.min_cited} to {settings.max_cited} of the "
            f"{articles} articles that reach min_citations, and min_decisions is {settings.min_decisions}"
        )
    if (rivals := articles - int(np.median(passing))) < settings.min_rivals:
        return (
            f"too few rivals: only {articles} articles reach min_citations ({settings.min_citations}), so the hidden "
            f"one is ranked against {rivals} others, and min_rivals is {settings.min_rivals}"
        )
    return None


def why_not_evaluated(snapshot: Graph, protocol: Protocol, settings: ScoringSettings) -> str | None:
    """Why the snapshot is too small to give figures; None if it is large enough."""
    if reason := why_too_small(snapshot.sizes, len(snapshot.articles), settings):
        return reason
    passing = settings.admits(snapshot.sizes)
    splits = [split for split in protocol.splits(snapshot) if (split.scored & passing).any()]
    if not splits or not all(split.trained.any() for split in splits):
        return f"too few cases: {protocol.name} leaves none to train on or none to score"
    return None


def run_protocol(
    snapshot: Graph,
    protocol: Protocol,
    rankers: Sequence[str],
    settings: ScoringSettings,
    counts: NDArray[Any] | None = None,
    sampling_rate: float = 1,
) -> dict[str, RankerResult]:
    """Fit and score each ranker on every split. Pass the whole snapshot's `counts` if they are already known.

    With a `sampling_rate`, the rankers are fitted as if to the whole of which the snapshot is that share.
    """
    classes = {name: ranker_class(name) for name in rankers}
    whole = replace(Training.of(snapshot, protocol.looks_ahead, counts), sampling_rate=sampling_rate)
    splits = protocol.splits(snapshot)
    scorable = np.any([split.scored for split in splits], axis=0) & settings.admits(snapshot.sizes)
    sizes = {name: _sample_size(name, settings) for name in classes}
    samples = {size: sample_mask(snapshot, size, scorable) for size in set(sizes.values())}
    scored = {size: snapshot.take(sample) for size, sample in samples.items()}
    ranks = {name: Ranks.empty(scored[size]) for name, size in sizes.items()}

    with progress(f"Ranking under {protocol.name}", len(splits) * len(classes)) as advance:
        for split in splits:
            training = whole.without(~split.trained)
            for size, sample in samples.items():
                here = split.scored[sample]
                decisions, predictions = scored[size].take(here), np.repeat(here, scored[size].sizes)
                for name in (name for name in classes if sizes[name] == size and len(decisions)):
                    ranks[name][predictions] = fit_and_rank(
                        name, classes[name], training, decisions, protocol.as_published
                    )
                    advance(1)
    return {name: RankerResult(scored[size], ranks[name]) for name, size in sizes.items()}


def _sample_size(ranker: str, settings: ScoringSettings) -> int | None:
    return min(filter(None, [settings.sample, sample_limit(GRAPH_RANKERS, ranker, settings)]), default=None)
