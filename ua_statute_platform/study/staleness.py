"""Fitting on other years than the scored one: each alone, a window of them, or all by their age."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..errors import InputError
from ..evaluation.intervals import interval, resample_sums
from ..evaluation.metrics import prediction_units
from ..evaluation.protocols import STRICT
from ..evaluation.running import run_protocol, why_not_evaluated
from ..evaluation.scoring import fit_and_rank
from ..graph.articles import IDENTITIES
from ..graph.counts import YearCounts
from ..graph.graph import FOLDS, Graph
from ..graph.snapshot import take_snapshot
from ..lineage.identity import NO_LINEAGE, Lineage
from ..progress import progress
from ..ranking.choosing import choose_ranker
from ..ranking.ranker import Training
from ..ranking.ranks import Ranks
from .settings import StalenessSettings
from .tables import LINEAGE, STALENESS, TRAINING_WINDOWS
from .years import Year, evaluable_years

Row = dict[str, Any]


@dataclass(frozen=True)
class Staleness:
    matrix: pa.Table
    windows: pa.Table


class _Sample:
    """The scored decisions of one year, on its snapshot's vocabulary."""

    def __init__(self, year: int, decisions: Graph, rankers: Sequence[str]) -> None:
        self.year, self.decisions, self._rankers = year, decisions, rankers
        self._units = prediction_units(decisions)

    def scored(self, counts: NDArray[Any]) -> Iterator[Row]:
        counts = counts.view()
        counts.flags.writeable = False
        for name in self._rankers:
            training = Training(self.decisions.articles, counts)
            try:
                ranks = fit_and_rank(choose_ranker(name), training, self.decisions)
            except InputError as error:
                if "decisions" not in vars(training):
                    raise
                raise InputError(
                    f"{error}\n{name} reads training.decisions, and across years there are only summed counts: "
                    "keep it in the setting rankers and out of study_rankers, or fit it from training.counts"
                ) from error
            yield self.row(name, ranks, counts.diagonal()[self.decisions.cited] > 0)

    def row(self, ranker: str, ranks: Ranks, seen: NDArray[np.bool_]) -> Row:
        reciprocal = ranks.reciprocal()
        resampled = resample_sums(np.bincount(self._units, reciprocal)[:, None], np.bincount(self._units))
        low, high = interval(resampled[:, 0])
        return {
            "ranker": ranker,
            "year": self.year,
            "mrr": reciprocal.mean(),
            "ci_low": low,
            "ci_high": high,
            "hit_at_10": ranks.hit(10).mean(),
            "coverage": seen.mean(),
            "predictions": len(ranks),
        }


class _SavedCounts:
    """Each year's counts, kept on disk so that memory does not grow with the years."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def save(self, identity: str, year: int, counts: YearCounts) -> None:
        (self._folder / f"{identity}-{year}").write_bytes(pickle.dumps(counts, pickle.HIGHEST_PROTOCOL))

    def load(self, identity: str, year: int, sample: _Sample) -> NDArray[np.int32]:
        counts: YearCounts = pickle.loads((self._folder / f"{identity}-{year}").read_bytes())
        return counts.with_vocabulary(sample.decisions.articles)


def measure_staleness(
    years: Sequence[Year], settings: StalenessSettings, scratch: Path | None = None, lineage: Lineage = NO_LINEAGE
) -> Staleness:
    cells: list[Row] = []
    windows: list[Row] = []
    has_editions = any(article.edition for year in years for article in year.citations)
    identities: dict[str, Callable[[Graph], Graph]] = {
        identity: partial(Graph.with_identity, identity=identity) for identity in IDENTITIES[: 1 + has_editions]
    } | ({LINEAGE: lineage.applied} if lineage else {})
    samples: dict[str, list[_Sample]] = {identity: [] for identity in identities}
    with TemporaryDirectory(dir=scratch) as folder:
        saved = _SavedCounts(Path(folder))
        with progress("Counting each year", len(years)) as advance:
            for year in years:
                cited = year.graph()
                for identity, under in identities.items():
                    graph = under(cited)
                    saved.save(identity, year.year, YearCounts.of(graph, settings.max_cited))
                    if diagonal := _within_year(year, graph):
                        samples[identity].append(diagonal[0])
                        cells += [{**row, "identity": identity, "train_year": year.year} for row in diagonal[1]]
                advance(1)

        with progress("Scoring across years", sum(map(len, samples.values()))) as advance:
            for identity, listed in samples.items():
                for sample in listed:
                    for other in evaluable_years(years):
                        if other.year != sample.year:
                            rows = sample.scored(saved.load(identity, other.year, sample))
                            cells += [{**row, "identity": identity, "train_year": other.year} for row in rows]
                    if identity == "edition":
                        earlier = [year.year for year in reversed(years) if year.year < sample.year]
                        windows += [*_windows(sample, earlier, saved, settings)]
                    advance(1)
    if not has_editions:
        cells += [cell | {"identity": "number"} for cell in cells if cell["identity"] == "edition"]
    matrix = pa.Table.from_pylist(cells, STALENESS.schema)
    return Staleness(
        matrix.sort_by([(name, "ascending") for name in ("identity", "ranker", "train_year", "year")]),
        pa.Table.from_pylist(windows, TRAINING_WINDOWS.schema).sort_by("ranker"),
    )


def _within_year(year: Year, graph: Graph) -> tuple[_Sample, list[Row]] | None:
    """The year's sample and its cells on the diagonal, unless the year is too small."""
    settings = year.sampled
    snapshot = take_snapshot(graph, settings)
    if why_not_evaluated(snapshot, STRICT, settings):
        return None
    by_ranker = run_protocol(snapshot, STRICT, settings.study_rankers, settings)
    scored = next(iter(by_ranker.values())).scored
    sample = _Sample(year.year, scored, settings.study_rankers)

    def by_article_and_fold(decisions: Graph) -> NDArray[np.int32]:
        return decisions.cited * FOLDS + np.repeat(decisions.folds, decisions.sizes)

    in_own_fold = np.bincount(by_article_and_fold(snapshot))[by_article_and_fold(scored)]
    seen = snapshot.degrees[scored.cited] > in_own_fold
    return sample, [sample.row(name, result.ranks, seen) for name, result in by_ranker.items()]


def _windows(
    sample: _Sample, earlier: Sequence[int], saved: _SavedCounts, settings: StalenessSettings
) -> Iterator[Row]:
    """One pass back through the earlier years, the latest first, adds up every window and every weighting."""
    shape = (len(sample.decisions.articles),) * 2
    total = np.zeros(shape)
    weighted = {rate: np.zeros(shape) for rate in settings.recency_rates}
    ages = [sample.year - year for year in earlier]
    held = {f"window={width}": sum(age <= width for age in ages) for width in sorted(settings.windows)}
    held["window=all"] = len(ages)
    for used, (year, age) in enumerate(zip(earlier, ages, strict=True), 1):
        counts = saved.load("edition", year, sample)
        total += counts
        for rate, summed in weighted.items():
            summed += np.exp(-rate * age) * counts
        if names := [name for name, size in held.items() if size == used]:
            yield from ({**row, "training": name, "years": used} for row in sample.scored(total) for name in names)
    for rate, summed in weighted.items() if earlier else ():
        yield from ({**row, "training": f"recency={rate:g}", "years": len(ages)} for row in sample.scored(summed))
