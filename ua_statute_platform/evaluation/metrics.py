"""MRR and Hit@k from ranks: overall, by breakdown and by article."""

from collections.abc import Callable, Mapping, Sequence
from math import isnan
from typing import Any

import numpy as np
import pyarrow as pa
from numba import njit
from numpy.typing import NDArray

from ..cores import on_all_cores
from ..graph.articles import article_columns
from ..graph.graph import Graph
from ..ranking.ranks import Ranks
from .breakdowns import Breakdown
from .intervals import resampling_units, share_intervals, wilson_interval
from .running import RankerResult
from .tables import HIT_CUTOFFS, METRIC_COLUMNS

METRICS = ("mrr", *(f"hit_at_{cutoff}" for cutoff in HIT_CUTOFFS))


def prediction_units(scored: Graph) -> NDArray[np.int16]:
    """The resampling unit of each prediction, one for each citation of the scored decisions."""
    return np.repeat(resampling_units(scored.cases), scored.sizes)


def metric_tables(
    protocol: str, by_ranker: Mapping[str, RankerResult], breakdowns: Callable[[Graph], Sequence[Breakdown]]
) -> list[pa.Table]:
    """`metric_table` for each ranker. `breakdowns` is asked once for each set of scored decisions."""
    samples = {result.scored for result in by_ranker.values()}
    groups = {scored: (prediction_units(scored), breakdowns(scored)) for scored in samples}
    return [metric_table(protocol, name, result.by_seed, *groups[result.scored]) for name, result in by_ranker.items()]


def metric_table(
    protocol: str, ranker: str, by_seed: Sequence[Ranks], units: NDArray[np.int16], breakdowns: Sequence[Breakdown] = ()
) -> pa.Table:
    """Rows of `METRIC_COLUMNS` for the group `all` and for each group of the breakdowns that has predictions."""
    everything = [Breakdown(["all"], np.zeros(len(units), np.int16)), *breakdowns]
    names = [name for breakdown in everything for name in breakdown.names]

    def tallied(ranks: Ranks) -> NDArray[np.float64]:
        return np.concatenate(
            on_all_cores(lambda each: _tallied(ranks, units, each.groups, len(each.names)), everything)
        )

    tallies = np.array([tallied(ranks) for ranks in by_seed])
    rows = []
    for name, sums, ends in zip(
        names, tallies.sum(axis=2).swapaxes(0, 1), share_intervals(tallies.mean(axis=0)).tolist(), strict=True
    ):
        if predictions := int(sums[0, -1]):
            means = sums[:, :-1] / predictions
            spreads = means.std(axis=0, ddof=1) if len(means) > 1 else [None] * len(METRICS)
            rows += [
                (
                    protocol,
                    ranker,
                    name,
                    metric,
                    mean,
                    *(None if isnan(end) else end for end in own),
                    predictions,
                    spread,
                )
                for metric, mean, own, spread in zip(METRICS, means.mean(axis=0).tolist(), ends, spreads, strict=True)
            ]
    schema = pa.schema(METRIC_COLUMNS)
    return pa.Table.from_pylist([dict(zip(schema.names, row, strict=True)) for row in rows], schema)


def article_table(protocol: str, ranker: str, result: RankerResult) -> pa.Table:
    """Each article's own results, over the predictions in which it was the hidden one."""
    scored = result.scored
    one_unit, hidden = np.zeros(len(scored.cited), np.int16), scored.cited.astype(np.int16)
    tally = np.mean([_tallied(ranks, one_unit, hidden, len(scored.articles))[:, 0] for ranks in result.by_seed], axis=0)
    predictions = tally[:, -1].astype(np.int64)
    means = tally[:, :-1] / np.maximum(predictions, 1)[:, None]
    return pa.table(
        {
            "protocol": pa.repeat(protocol, len(tally)),
            "ranker": pa.repeat(ranker, len(tally)),
            **article_columns(scored.articles),
            "predictions": predictions,
            **dict(zip(METRICS, means.T, strict=True)),
            **dict(zip(("ci_low", "ci_high"), wilson_interval(means[:, 0], scored.independent_citations), strict=True)),
        }
    ).filter(predictions > 0)


def _tallied(ranks: Ranks, units: NDArray[np.int16], groups: NDArray[np.int16], size: int) -> NDArray[np.float64]:
    """For each group and unit, the sum of each metric and then the number of predictions."""
    tally = np.zeros((size, int(units.max(initial=0)) + 1, len(METRICS) + 1))
    _tally(ranks.above, ranks.tied, ranks.harmonic_numbers(), units, groups, tally)
    return tally


@njit(cache=True, nogil=True, error_model="numpy")
def _tally(
    above: NDArray[Any],
    tied: NDArray[Any],
    harmonic: NDArray[np.float64],
    units: NDArray[np.int16],
    groups: NDArray[np.int16],
    tally: NDArray[np.float64],
) -> None:
    for prediction in range(len(above)):
        group, unit = groups[prediction], units[prediction]
        if group < 0:
            continue
        ahead, places = above[prediction], tied[prediction] + 1
        chance = 1 / places
        tally[group, unit, 0] += (harmonic[ahead + places] - harmonic[ahead]) * chance
        for metric in range(len(HIT_CUTOFFS)):
            tally[group, unit, metric + 1] += min(max(HIT_CUTOFFS[metric] - ahead, 0), places) * chance
        tally[group, unit, len(HIT_CUTOFFS) + 1] += 1
