"""The steps of `evaluate`: choosing the rankers, reading the snapshots and texts, ranking, and writing runs."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from ..errors import InputError
from ..graph.graph import Graph
from ..ranking.choosing import ChosenRanker, GivenRankers, choose_ranker, choose_rankers
from ..ranking.names import base_name
from ..sources.inputs import Inputs, each_input
from ..sources.reading import OnRejected
from ..sources.settings import InputSettings
from ..store.configuration import Settings
from ..store.home import Home
from .breakdowns import frequency_bins, standard_breakdowns
from .edge_snapshot import read_as_snapshot
from .identifiers import query_ids_of
from .metrics import metric_tables
from .predictions import prediction_tables
from .protocols import Protocol, protocol_named
from .released import Release
from .run_writing import write_qrels, write_run
from .running import RankerResult, run_protocol, scored_decisions, why_not_evaluated
from .scoring import OnScores
from .settings import EvaluationSettings, RunFileSettings, TextEvaluationSettings
from .trec import TrecFolder, trec_folder

if TYPE_CHECKING:
    from .text_running import TextRun

MOST_RUN_LINES = 1_000_000_000


@dataclass(frozen=True)
class Evaluation:
    """The rankers' ranks on one snapshot."""

    year: int | None
    snapshot: Graph
    protocol: Protocol
    settings: EvaluationSettings
    by_ranker: Mapping[str, RankerResult]

    def metrics(self, breakdowns: bool) -> pa.Table:
        bins = frequency_bins(self.snapshot, self.protocol, self.settings, 1)
        by_ranker = metric_tables(
            self.protocol.name, self.by_ranker, lambda scored: standard_breakdowns(scored, bins) if breakdowns else []
        )
        tables = []
        for table, result in zip(by_ranker, self.by_ranker.values(), strict=True):
            for column, size in (("decisions", len(result.scored)), ("articles", len(self.snapshot.articles))):
                table = table.append_column(column, pa.repeat(size, len(table)))
            tables.append(table)
        return self._with_year(pa.concat_tables(tables))

    def predictions(self) -> pa.Table:
        tables = prediction_tables(self.protocol.name, self.by_ranker, None)
        return self._with_year(pa.concat_tables(each.append_column("query_id", query_ids_of(each)) for each in tables))

    def _with_year(self, rows: pa.Table) -> pa.Table:
        return rows if self.year is None else rows.add_column(0, "year", pa.repeat(self.year, len(rows)))


def evaluations(
    edges: Inputs,
    protocol: str,
    rankers: GivenRankers | None,
    settings: Mapping[str, Any] | None,
    texts: Inputs,
    statutes: Inputs,
    years: Collection[int] | None,
    trec: str | os.PathLike[str] | None,
    on_rejected: OnRejected,
) -> Iterator[Evaluation]:
    """One for an edge list, or one for each year of a release that has enough data. The arguments are `evaluate`'s."""
    rules, values, edges = protocol_named(protocol), dict(settings or {}), each_input(edges)
    only = edges[0] if isinstance(edges, Sequence) and len(edges) == 1 else None
    release = Release.at(Path(only), years) if isinstance(only, str | os.PathLike) else None
    # Whoever sets the threshold may well mean a toy graph, and one snapshot has no trend to get wrong.
    toy = {"min_rivals": 1} if "min_citations" in values else {}
    given = Settings(release.settings(values) if release else toy | values)
    scoring, chosen = (
        given.of(EvaluationSettings),
        _chosen(rankers, given, rules, texts is not None, statutes is not None),
    )
    with trec_folder(Path(trec)) if trec else nullcontext() as folder:
        snapshots: dict[int | None, Graph]
        if release:
            snapshots = {year: release.snapshot(year, rules) for year in release.years}
        else:
            snapshots = {None: read_as_snapshot(edges, rules, years, given, on_rejected)}
        notes = {year: why_not_evaluated(snapshot, rules, scoring) for year, snapshot in snapshots.items()}
        if all(notes.values()):
            advice = f"\nmin_citations is {scoring.min_citations}; a small graph needs a lower one" * (not release)
            raise InputError(f"{next(iter(notes.values()), 'the release holds no snapshot')}{advice}")
        snapshots = {year: snapshot for year, snapshot in snapshots.items() if not notes[year]}
        if folder:
            _refuse_huge_runs(snapshots.values(), rules, len(chosen), given)
        runs = _text_runs(snapshots.values(), rules, chosen, given, texts, statutes, on_rejected)
        for (year, snapshot), text_run in zip(snapshots.items(), runs, strict=True):
            yield Evaluation(year, snapshot, rules, scoring, _rank(snapshot, rules, chosen, given, text_run, folder))


def _chosen(
    rankers: GivenRankers | None, settings: Settings, protocol: Protocol, texts: bool, statutes: bool
) -> list[ChosenRanker]:
    chosen = choose_rankers(rankers or settings.of(EvaluationSettings).rankers)
    if not rankers and (texts or "text_rankers" in settings.given):
        listed = choose_rankers(settings.of(TextEvaluationSettings).text_rankers)
        chosen += [
            each
            for each in listed
            if "text_rankers" in settings.given
            or not (
                each.entry.embeds or each.kind.needs_statutes > statutes or each.kind.learns & protocol.as_published
            )
        ]
    for place, each in enumerate(chosen):
        if texts and each.entry.with_texts and not protocol.as_published:
            chosen[place] = replace(choose_ranker(each.entry.with_texts), name=each.name, parameters=each.parameters)
        elif each.is_text_ranker and each.kind.reads_text and not texts:
            raise InputError(f"{each.name} reads the decisions' texts: give them with --texts FILE")
        elif each.is_text_ranker and each.kind.needs_statutes and not statutes:
            raise InputError(f"{each.name} reads the articles' texts: give them with --statutes FILE")
    return chosen


def _text_runs(
    snapshots: Collection[Graph],
    protocol: Protocol,
    rankers: Sequence[ChosenRanker],
    settings: Settings,
    texts: Inputs,
    statutes: Inputs,
    on_rejected: OnRejected,
) -> "Iterator[TextRun | None]":
    if not (readers := [each for each in rankers if each.is_text_ranker]):
        yield from (None for _ in snapshots)
        return
    from .given_texts import GivenTexts  # slow to import, and of no use to the graph rankers
    from .text_running import TextRun

    wanted = pa.concat_arrays([snapshot.ids for snapshot in snapshots])
    given = GivenTexts(texts, statutes, wanted, settings.of(InputSettings), on_rejected)
    for snapshot in snapshots:
        own = given.of(snapshot, protocol.as_published, Home.locate().cache)
        run = TextRun(snapshot, protocol, own, readers, settings.of(TextEvaluationSettings))
        if reason := next((f"{each.name}: {why}" for each in readers if (why := run.why_left_out(each))), None):
            raise InputError(reason)
        yield run


def _rank(
    snapshot: Graph,
    protocol: Protocol,
    rankers: Sequence[ChosenRanker],
    settings: Settings,
    text_run: "TextRun | None",
    folder: TrecFolder | None,
) -> dict[str, RankerResult]:
    scoring, depth = settings.of(EvaluationSettings), settings.of(RunFileSettings).trec_depth

    def writer(ranker: ChosenRanker) -> OnScores:
        loses_ties = protocol.as_published and base_name(ranker.name) != "random"
        return partial(write_run, folder, ranker.name, depth, loses_ties) if folder else None

    by_graph = [each for each in rankers if not each.is_text_ranker]
    results = run_protocol(snapshot, protocol, by_graph, scoring, seeds=scoring.seeds, writer=writer)
    judged = [scored_decisions(snapshot, protocol, scoring, each) for each in by_graph if folder]
    for each in rankers:
        if each.is_text_ranker and text_run:
            results[each.name] = text_run.rank(each, writer(each))[0]
            judged.append(text_run.scored(each))
    if folder:
        # A query that only some runs answer would count against the others.
        write_qrels(folder, snapshot.take(np.all(judged, axis=0)))
    return {each.name: results[each.name] for each in rankers}


def _refuse_huge_runs(snapshots: Collection[Graph], protocol: Protocol, rankers: int, settings: Settings) -> None:
    scoring, depth = settings.of(EvaluationSettings), settings.of(RunFileSettings).trec_depth
    lines = rankers * sum(
        int(each.sizes[scored_decisions(each, protocol, scoring)].sum()) * min(depth, len(each.articles))
        for each in snapshots
    )
    if lines > MOST_RUN_LINES:
        raise InputError(
            f"the runs would have {lines:,} lines, over {MOST_RUN_LINES:,}: set sample or trec_depth lower"
        )
