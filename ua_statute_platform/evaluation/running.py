"""Running one protocol over one snapshot: fit on each split's training part, and rank its scored part."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..graph.graph import Graph
from ..graph.snapshot import sample_mask
from ..progress import progress
from ..ranking.choosing import ChosenRanker, choose_rankers
from ..ranking.ranker import Training
from ..ranking.ranks import Ranks
from .protocols import Protocol
from .scoring import OnScores, fit_and_rank
from .settings import ScoringSettings


@dataclass(frozen=True)
class RankerResult:
    """One ranker's ranks, one for each of `scored.cited`. Rankers that scored alike share one `scored`."""

    scored: Graph
    by_seed: Sequence[Ranks]

    @property
    def ranks(self) -> Ranks:
        """Those of the first seed."""
        return self.by_seed[0]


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


def scored_decisions(
    snapshot: Graph, protocol: Protocol, settings: ScoringSettings, ranker: ChosenRanker | None = None
) -> NDArray[np.bool_]:
    """Which decisions the protocol scores, within the sample and the ranker's own limit."""
    scorable = np.any([split.scored for split in protocol.splits(snapshot)], axis=0) & settings.admits(snapshot.sizes)
    return sample_mask(snapshot, _sample_size(ranker, settings), scorable)


def run_protocol(
    snapshot: Graph,
    protocol: Protocol,
    rankers: Iterable[str | ChosenRanker],
    settings: ScoringSettings,
    counts: NDArray[Any] | None = None,
    sampling_rate: float = 1,
    seeds: int = 1,
    writer: Callable[[ChosenRanker], OnScores] = lambda ranker: None,
) -> dict[str, RankerResult]:
    """Fit and score each graph ranker on every split. Pass the whole snapshot's `counts` if they are already known.

    With a `sampling_rate`, the rankers are fitted as if to the whole of which the snapshot is that share. What `writer`
    gives for a ranker is handed the scores of its first seed.
    """
    if not (chosen := choose_rankers(rankers)):
        return {}
    if reader := next((each for each in chosen if each.is_text_ranker), None):
        raise InputError(f"{reader.name} is a text ranker: it goes in the setting text_rankers")
    whole = replace(Training.of(snapshot, protocol.looks_ahead, counts), sampling_rate=sampling_rate)
    splits, sizes = protocol.splits(snapshot), {each.name: _sample_size(each, settings) for each in chosen}
    by_size = {sizes[each.name]: each for each in chosen}
    samples = {size: scored_decisions(snapshot, protocol, settings, each) for size, each in by_size.items()}
    scored = {size: snapshot.take(sample) for size, sample in samples.items()}
    fits = [
        (each, seed, Ranks.empty(scored[sizes[each.name]]))
        for ranker in chosen
        for seed, each in enumerate(ranker.with_seeds(seeds))
    ]
    with progress(f"Ranking under {protocol.name}", len(splits) * len(fits)) as advance:
        for split in splits:
            training = whole.without(~split.trained)
            for size, sample in samples.items():
                here = split.scored[sample]
                decisions, predictions = scored[size].take(here), np.repeat(here, scored[size].sizes)
                for each, seed, ranks in (fit for fit in fits if sizes[fit[0].name] == size and len(decisions)):
                    on_scores = None if seed else writer(each)
                    ranks[predictions] = fit_and_rank(each, training, decisions, protocol.as_published, on_scores)
                    advance(1)
    return {
        name: RankerResult(scored[size], [ranks for each, _, ranks in fits if each.name == name])
        for name, size in sizes.items()
    }


def _sample_size(ranker: ChosenRanker | None, settings: ScoringSettings) -> int | None:
    return min(filter(None, [settings.sample, ranker.sample_limit(settings) if ranker else None]), default=None)
