"""Fitting on other years than the scored one: the matrix of each pair, and the windows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..evaluation.protocols import STRICT
from ..evaluation.running import run_protocol, scored_decisions, why_not_evaluated
from ..graph.articles import IDENTITIES
from ..graph.counts import YearCounts
from ..graph.graph import FOLDS, Graph
from ..graph.snapshot import take_snapshot
from ..lineage.identity import NO_LINEAGE, Lineage
from ..progress import progress
from ..store.parts import Parts
from .cross_scoring import Row, Sample, SavedCounts
from .keys import snapshot_key
from .settings import StalenessSettings, StudySettings
from .tables import LINEAGE, STALENESS, TRAINING_WINDOWS
from .windows import window_rows
from .years import Year, evaluable_years


@dataclass(frozen=True)
class Staleness:
    matrix: pa.Table
    windows: pa.Table


def measure_staleness(
    years: Sequence[Year],
    settings: StalenessSettings,
    scratch: Path | None = None,
    lineage: Lineage = NO_LINEAGE,
    parts: Parts | None = None,
) -> Staleness:
    parts = parts or Parts()
    cells: list[Row] = []
    windows: list[Row] = []
    has_editions = any(article.edition for year in years for article in year.citations)
    identities: dict[str, Callable[[Graph], Graph]] = {
        identity: partial(Graph.with_identity, identity=identity) for identity in IDENTITIES[: 1 + has_editions]
    } | ({LINEAGE: lineage.applied} if lineage else {})
    samples: dict[str, list[Sample]] = {identity: [] for identity in identities}
    with TemporaryDirectory(dir=scratch) as folder:
        saved = SavedCounts(Path(folder))
        with progress("Counting each year", len(years)) as advance:
            for year in years:
                cited = year.graph()
                for identity, under in identities.items():
                    graph = under(cited)
                    saved.save(identity, year.year, YearCounts.of(graph, settings.max_cited))
                    if diagonal := _within_year(year, graph, parts):
                        samples[identity].append(diagonal[0])
                        cells += [{**row, "identity": identity, "train_year": year.year} for row in diagonal[1]]
                advance(1)

        with progress("Scoring across years", sum(map(len, samples.values()))) as advance:
            for identity, listed in samples.items():
                for sample in listed:
                    for other in evaluable_years(years):
                        if other.year != sample.year:
                            trained = identity, other.year, sample
                            rows = sample.scored(saved.key(*trained), partial(saved.load, *trained))
                            cells += [{**row, "identity": identity, "train_year": other.year} for row in rows]
                    if identity == "edition":
                        earlier = [year.year for year in reversed(years) if year.year < sample.year]
                        windows += [*window_rows(sample, earlier, saved, settings)]
                    advance(1)
    if not has_editions:
        cells += [cell | {"identity": "number"} for cell in cells if cell["identity"] == "edition"]
    matrix = pa.Table.from_pylist(cells, STALENESS.schema)
    return Staleness(
        matrix.sort_by([(name, "ascending") for name in ("identity", "ranker", "train_year", "year")]),
        pa.Table.from_pylist(windows, TRAINING_WINDOWS.schema).sort_by("ranker"),
    )


def _within_year(year: Year, graph: Graph, parts: Parts) -> tuple[Sample, list[Row]] | None:
    """The year's sample and its cells on the diagonal, unless the year is too small."""
    settings = year.sampled
    snapshot = take_snapshot(graph, settings)
    if why_not_evaluated(snapshot, STRICT, settings):
        return None
    sample = Sample(year.year, snapshot.take(scored_decisions(snapshot, STRICT, settings)), settings, parts)
    return sample, parts.get(
        [year.year, snapshot_key(snapshot, settings)], partial(_diagonal, sample, snapshot, settings)
    )


def _diagonal(sample: Sample, snapshot: Graph, settings: StudySettings) -> list[Row]:
    by_ranker, scored = run_protocol(snapshot, STRICT, settings.study_rankers, settings), sample.decisions

    def by_article_and_fold(decisions: Graph) -> NDArray[np.int32]:
        return decisions.cited * FOLDS + np.repeat(decisions.folds, decisions.sizes)

    in_own_fold = np.bincount(by_article_and_fold(snapshot))[by_article_and_fold(scored)]
    seen = snapshot.degrees[scored.cited] > in_own_fold
    return [sample.row(name, result.ranks, seen) for name, result in by_ranker.items()]
