"""The controls: the decay curve recomputed with one other explanation removed at a time."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..evaluation.intervals import Estimate, estimate_mean, interval, resample_mean
from ..evaluation.protocols import STRICT
from ..evaluation.running import run_protocol, why_not_evaluated
from ..graph.graph import Graph
from ..progress import progress
from . import thinning
from .settings import StudySettings
from .tables import DECAY_CONTROLS
from .years import Year, evaluable_years, ordinary_years

RAW = "raw"
GAIN = "gain_over_popularity"
CONTROLS = (RAW, "equal_decisions", "equal_citations", "equal_recall", "distinct_sets", GAIN)
POPULARITY = "degree"
LENGTH_TOLERANCE = 0.02
MOST_PARTS = 10


class ControlTargets:
    """The volume, length and recall to which every year is thinned: the least that any ordinary year has."""

    def __init__(self, years: Sequence[Year]) -> None:
        standard = ordinary_years(years)
        self.smallest = min(standard, key=lambda year: year.decisions)
        self.sizes = thinning.shortest_sizes([year.sizes for year in standard])
        self.citations = float(np.sum(1 - self.sizes))
        self.recall = min((year.recall for year in standard if year.recall), default=None)

    def under_each_control(self, year: Year) -> Iterator[tuple[str, list[Graph], StudySettings]]:
        """The year under each control. A year that is already below a level has no point on that curve."""
        graph, rng, settings = year.graph(), np.random.default_rng(year.year), year.sampled
        yield RAW, [graph], settings
        # One small sample would make a noisy curve, so several are evaluated apart and their predictions pooled.
        parts = min(-(-settings.study_sample // self.smallest.decisions), MOST_PARTS)
        yield "equal_decisions", thinning.equal_parts(graph, self.smallest.decisions, parts), self.smallest.sampled
        shortened = thinning.shortened(graph, self.sizes, rng)
        if shortened.sizes.mean() >= (1 - LENGTH_TOLERANCE) * self.citations:
            yield "equal_citations", [shortened], settings
        if year.recall and self.recall and year.recall >= self.recall:
            yield "equal_recall", [thinning.with_recall(graph, self.recall / year.recall, rng)], settings
        yield "distinct_sets", [thinning.distinct_sets(graph)], settings


def control_curves(years: Sequence[Year], levels: ControlTargets) -> pa.Table:
    """Rows of `decay_controls`."""
    rows = []
    with progress("Scoring the controls", len(evaluable_years(years))) as advance:
        for year in evaluable_years(years):
            for control, parts, settings in levels.under_each_control(year):
                rows += [{"year": year.year, **point} for point in _points(control, parts, settings)]
            advance(1)
    rows.sort(key=lambda row: (CONTROLS.index(row["control"]), row["ranker"]))
    return pa.Table.from_pylist(rows, DECAY_CONTROLS.schema)


def _points(control: str, parts: Sequence[Graph], settings: StudySettings) -> Iterator[dict[str, Any]]:
    snapshots = [STRICT.snapshot(part, settings) for part in parts]
    snapshots = [snapshot for snapshot in snapshots if not why_not_evaluated(snapshot, STRICT, settings)]
    if not snapshots:
        return
    rankers = [*settings.study_rankers, POPULARITY] if control == RAW else settings.study_rankers
    runs = [run_protocol(snapshot, STRICT, rankers, settings) for snapshot in snapshots]
    reciprocal = {name: np.concatenate([run[name].ranks.reciprocal() for run in runs]) for name in rankers}
    scored = [run[rankers[0]].scored for run in runs]
    cases = np.concatenate([np.repeat(decisions.cases, decisions.sizes) for decisions in scored])
    for ranker in settings.study_rankers:
        estimates = {control: estimate_mean(reciprocal[ranker], cases)}
        if (
            control == RAW
            and ranker != POPULARITY
            and (gain := _gain(reciprocal[ranker], reciprocal[POPULARITY], cases))
        ):
            estimates[GAIN] = gain
        for name, (value, low, high) in estimates.items():
            yield {
                "control": name,
                "ranker": ranker,
                "value": value,
                "ci_low": low,
                "ci_high": high,
                "decisions": len(parts[0]),
                "citations": np.mean([part.sizes.mean() for part in parts]),
                "articles": round(np.mean([len(snapshot.articles) for snapshot in snapshots])),
                "predictions": len(cases),
            }


def _gain(own: NDArray[np.float64], popularity: NDArray[np.float64], cases: NDArray[np.uint64]) -> Estimate | None:
    """The share of the MRR left above popularity's that the ranker gains; None where popularity is perfect."""
    if np.isclose(popularity.mean(), 1):
        return None
    owns, bases = resample_mean(own, cases), resample_mean(popularity, cases)
    resampled = (owns - bases)[bases < 1] / (1 - bases[bases < 1])
    return Estimate(float((own.mean() - popularity.mean()) / (1 - popularity.mean())), *interval(resampled))
