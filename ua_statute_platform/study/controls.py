"""The decay curve again and again, each time with one rival explanation taken away."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ..evaluation.intervals import Estimate, estimate_mean, interval, resample_mean
from ..evaluation.protocols import STRICT
from ..evaluation.running import Outcome, run_protocol, why_not_evaluated
from ..graph.graph import Graph
from ..progress import progress
from ..settings import Settings
from ..store.tables.study import DECAY_CONTROLS
from . import thinning
from .years import Year, evaluable, ordinary

RAW = "raw"
GAIN = "gain_over_popularity"
CONTROLS = (RAW, "equal_decisions", "equal_citations", "equal_recall", "distinct_sets", GAIN)
POPULARITY = "degree"
LENGTH_TOLERANCE = 0.02


class Levels:
    """What every year is brought down to: the least that any ordinary year has."""

    def __init__(self, years: Sequence[Year]) -> None:
        standard = ordinary(years)
        self.smallest = min(standard, key=lambda year: year.decisions)
        self.sizes = thinning.shortest_sizes([year.sizes for year in standard])
        self.citations = float(np.sum(1 - self.sizes))
        self.recall = min((year.recall for year in standard if year.recall), default=None)

    def levelled(self, year: Year) -> Iterator[tuple[str, Graph, Settings]]:
        """The year under each control. A year that is already below a level has no point on that curve."""
        graph, rng = year.graph(), np.random.default_rng(year.year)
        yield RAW, graph, year.sampled
        if year.decisions >= self.smallest.decisions:
            yield "equal_decisions", thinning.first_cases(graph, self.smallest.decisions), self.smallest.sampled
        shortened = thinning.shortened(graph, self.sizes, rng)
        if shortened.sizes.mean() >= (1 - LENGTH_TOLERANCE) * self.citations:
            yield "equal_citations", shortened, year.sampled
        del shortened
        if year.recall and self.recall and year.recall >= self.recall:
            yield "equal_recall", thinning.with_recall(graph, self.recall / year.recall, rng), year.sampled
        yield "distinct_sets", thinning.distinct_sets(graph), year.sampled


def control_curves(years: Sequence[Year], levels: Levels) -> pa.Table:
    """Rows of `decay_controls`."""
    rows = []
    with progress("Scoring the controls", len(evaluable(years))) as advance:
        for year in evaluable(years):
            for control, graph, settings in levels.levelled(year):
                rows += [{"year": year.year, **point} for point in _points(control, graph, settings)]
            advance(1)
    rows.sort(key=lambda row: (CONTROLS.index(row["control"]), row["ranker"]))
    return pa.Table.from_pylist(rows, DECAY_CONTROLS.schema)


def _points(control: str, graph: Graph, settings: Settings) -> Iterator[dict[str, Any]]:
    snapshot = STRICT.snapshot(graph, settings)
    if why_not_evaluated(snapshot, STRICT, settings):
        return
    rankers = [*settings.study_rankers, POPULARITY] if control == RAW else settings.study_rankers
    outcomes = run_protocol(snapshot, STRICT, rankers, settings)
    for ranker in settings.study_rankers:
        outcome = outcomes[ranker]
        estimates = {control: estimate_mean(outcome.ranks.reciprocal(), _cases(outcome))}
        if control == RAW and ranker != POPULARITY and (gain := _gain(outcome, outcomes[POPULARITY])):
            estimates[GAIN] = gain
        for name, (value, low, high) in estimates.items():
            yield {
                "control": name,
                "ranker": ranker,
                "value": value,
                "ci_low": low,
                "ci_high": high,
                "decisions": len(graph),
                "citations": len(graph.cited) / len(graph),
                "articles": len(snapshot.articles),
                "predictions": len(outcome.ranks),
            }


def _gain(outcome: Outcome, popularity: Outcome) -> Estimate | None:
    """Both means come from the same resamples. Where popularity is perfect there is nothing to gain."""
    own, base = outcome.ranks.reciprocal(), popularity.ranks.reciprocal()
    if np.isclose(base.mean(), 1):
        return None
    owns, bases = (resample_mean(values, _cases(outcome)) for values in (own, base))
    resampled = (owns - bases)[bases < 1] / (1 - bases[bases < 1])
    return Estimate(float((own.mean() - base.mean()) / (1 - base.mean())), *interval(resampled))


def _cases(outcome: Outcome) -> np.ndarray[Any, Any]:
    return np.repeat(outcome.scored.cases, outcome.scored.sizes)
