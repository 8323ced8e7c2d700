"""The decay curve with rival explanations taken away: one at a time, and all at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..evaluation.intervals import Estimate, estimate_mean, interval, resample_mean
from ..evaluation.protocols import STRICT
from ..evaluation.running import run_protocol, why_not_evaluated
from ..graph.graph import Graph
from ..lineage.identity import NO_LINEAGE, Lineage
from ..progress import progress
from ..store.parts import Parts
from ..store.receipts import Summary
from .keys import snapshot_key
from .like_for_like import (
    Step,
    least_recall,
    like_for_like_steps,
    with_equal_lengths,
    with_lengths_cut,
    without_near_duplicates,
)
from .pool import Pool, sample_for_pool
from .settings import StudySettings
from .tables import DECAY_CONTROLS, LIKE_FOR_LIKE
from .years import Year, evaluable_years

Row = dict[str, Any]

RAW = "raw"
GAIN = "gain_over_popularity"
POPULARITY = "degree"


@dataclass(frozen=True)
class Controlled:
    one_at_a_time: pa.Table
    """As `decay_controls`."""
    all_at_once: pa.Table
    """As `like_for_like`."""
    levels: Summary


def control_curves(
    periods: Sequence[Year], lineage: Lineage = NO_LINEAGE, parts: Parts | None = None
) -> Controlled | None:
    """Every control's curve; None if no period can be split into folds."""
    periods, samples, parts = evaluable_years(periods), [], parts or Parts()
    raw: list[Row] = []
    with progress("Scoring the raw curve", len(periods)) as advance:
        for period in periods:
            graph = period.graph()
            raw += _points(period, [graph], period.sampled, parts, with_gain=True)
            samples.append(sample_for_pool(graph, period.settings))
            advance(1)
    if not raw:
        return None
    gains, raw = ([row for row in raw if row["is_gain"] == wanted] for wanted in (True, False))
    pool = Pool.of(periods, samples)
    ordinary: dict[object, bool] = {
        period.year: bool(each) for period, each in zip(periods, pool.ordinary, strict=True)
    }

    curves, stepped = {RAW: raw}, [row | {"step": RAW} for row in raw]
    steps = {step.name: step for step in like_for_like_steps(pool, lineage)}
    for before, step in zip([RAW, *steps], steps.values(), strict=False):
        curves[step.name] = curves[before] if step.idle else _curve(step, parts)
        stepped += [row | {"step": step.name, "idle": step.idle} for row in curves[step.name]]
    if not steps["length"].idle:
        cut = with_lengths_cut(steps["kind_of_case"])
        stepped += [row | {"step": cut.name} for row in _curve(cut, parts)]

    volume, recall = steps["volume"], least_recall(pool)
    single = [(RAW, raw, None), ("equal_decisions", curves["volume"], volume.idle)]
    single += [("equal_recall", curves["extraction"], steps["extraction"].idle)] if recall else []
    for step in (with_equal_lengths(volume), without_near_duplicates(volume)):
        single.append((step.name, curves["volume"] if step.idle else _curve(step, parts), step.idle))
    single.append((GAIN, gains, None))
    controlled = [row | {"control": name, "idle": idle} for name, curve, idle in single for row in curve]
    return Controlled(
        pa.Table.from_pylist(controlled, DECAY_CONTROLS.schema),
        pa.Table.from_pylist([row | {"ordinary": ordinary[row["year"]]} for row in stepped], LIKE_FOR_LIKE.schema),
        {"equal_decisions/level": volume.matching.size, **({"equal_recall/level": recall} if recall else {})}
        | _match_summary(steps["length"]),
    )


def _curve(step: Step, parts: Parts) -> list[Row]:
    pool = step.pool
    rows: list[Row] = []
    settings = pool.settings_for(step.matching.size)
    with progress(f"Scoring the control {step.name}", len(pool.periods)) as advance:
        for place, period in enumerate(pool.periods):
            rows += _points(period, step.draws(place), settings, parts)
            advance(1)
    return rows


def _match_summary(last: Step) -> Summary:
    pool, matching = last.pool, last.matching
    usable = sum(period.usable for period, ordinary in zip(pool.periods, pool.ordinary, strict=True) if ordinary)
    covered = matching.quotas[matching.strata[pool.ordinary[pool.period]]] > 0
    return {
        "strata": int(np.count_nonzero(matching.quotas)),
        "matched_decisions": matching.size,
        "matched_share": matching.size * int(pool.ordinary.sum()) / usable,
        "covered_share": float(covered.sum() / max(len(covered), 1)),
        "caveat": last.note,
    }


def _points(
    period: Year, draws: Sequence[Graph], settings: StudySettings, parts: Parts, with_gain: bool = False
) -> list[Row]:
    """A row for each ranker, from the predictions of all the draws; none if they are too small."""
    snapshots = [STRICT.snapshot(draw, settings) for draw in draws]
    snapshots = [snapshot for snapshot in snapshots if not why_not_evaluated(snapshot, STRICT, settings)]
    if not snapshots:
        return []
    facts = {
        "year": period.year,
        "last_year": period.last_year,
        "decisions": len(draws[0]),
        "citations": np.mean([draw.sizes.mean() for draw in draws]),
        "articles": round(np.mean([len(snapshot.articles) for snapshot in snapshots])),
    }
    key = [with_gain, *(snapshot_key(snapshot, settings) for snapshot in snapshots)]
    return [facts | row for row in parts.get(key, lambda: list(_estimates(snapshots, settings, with_gain)))]


def _estimates(snapshots: Sequence[Graph], settings: StudySettings, with_gain: bool) -> Iterator[Row]:
    rankers = [*settings.study_rankers, POPULARITY] if with_gain else settings.study_rankers
    runs = [run_protocol(snapshot, STRICT, rankers, settings) for snapshot in snapshots]
    reciprocal = {name: np.concatenate([run[name].ranks.reciprocal() for run in runs]) for name in rankers}
    scored = [run[rankers[0]].scored for run in runs]
    cases = np.concatenate([np.repeat(decisions.cases, decisions.sizes) for decisions in scored])
    for ranker in settings.study_rankers:
        estimates = [estimate_mean(reciprocal[ranker], cases)]
        if with_gain and ranker != POPULARITY and (gain := _gain(reciprocal[ranker], reciprocal[POPULARITY], cases)):
            estimates.append(gain)
        for is_gain, (value, low, high) in enumerate(estimates):
            figures = {"value": value, "ci_low": low, "ci_high": high, "predictions": len(cases)}
            yield {"ranker": ranker, "is_gain": is_gain, **figures}


def _gain(own: NDArray[np.float64], popularity: NDArray[np.float64], cases: NDArray[np.uint64]) -> Estimate | None:
    """The share of the MRR left above popularity's that the ranker gains; None where popularity is perfect."""
    if np.isclose(popularity.mean(), 1):
        return None
    owns, bases = resample_mean(own, cases), resample_mean(popularity, cases)
    resampled = (owns - bases)[bases < 1] / (1 - bases[bases < 1])
    return Estimate(float((own.mean() - popularity.mean()) / (1 - popularity.mean())), *interval(resampled))
