"""`evaluate`: rankers scored on an edge list taken as one snapshot."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ..errors import InputError
from ..graph.articles import Article
from ..graph.edges import graph_from_edges
from ..graph.graph import Graph
from ..graph.snapshot import vocabulary
from ..ranking.catalogue import ranker_class
from ..sources.inputs import Inputs
from ..sources.reading import OnRejected, stream_edges
from ..sources.settings import InputSettings
from ..store.configuration import Settings
from .breakdowns import frequency_bins, standard_breakdowns
from .metrics import metric_table, prediction_units
from .protocols import FORWARD, PAPER_FIXED, Protocol, protocol_named
from .running import run_protocol, why_not_evaluated
from .settings import PAPER_YEARS, EvaluationSettings, FixedYearSettings


def evaluate(
    edges: Inputs,
    protocol: str = "strict",
    rankers: Sequence[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    breakdowns: bool = False,
    on_rejected: OnRejected = None,
) -> pa.Table:
    """Score graph rankers on an edge list taken as one snapshot. Needs no home.

    Args:
        edges: A path, several paths, or a pandas or Arrow table with `decision_id`, `date` or `year`, `code` and
            `article`.
        protocol: `strict`, `forward`, `paper`, `paper-fixed` or `paper-split`.
        rankers: Built-in names, or `package.module:Class`; by default those of the setting `rankers`.
        settings: Values in place of the defaults, such as `min_citations`.
        breakdowns: Also give each metric by code, frequency, kind of justice, form and category.
        on_rejected: Is given each unreadable row. Without it, such a row is an error.

    Returns:
        Rows as in `evaluation_metrics`, with the `decisions` that each ranker scored and the vocabulary's `articles`.

    Example:
        >>> edges = ua.synthetic_edges(ua.SyntheticCorpus(decisions=200), years=[2024])
        >>> metrics = ua.evaluate(edges, "forward", ["ease", "degree"], {"min_citations": 3}).to_pandas()
        >>> metrics.query("metric == 'mrr'").sort_values("value")["ranker"].tolist()
        ['degree', 'ease']
    """
    values = {**(settings or {}), **({"rankers": rankers} if rankers else {})}
    # Whoever sets the threshold may well mean a toy graph, and one snapshot has no trend to get wrong.
    given = Settings(({"min_rivals": 1} if "min_citations" in values else {}) | values)
    chosen = given.of(EvaluationSettings)
    rules = protocol_named(protocol)
    for name in chosen.rankers:
        ranker_class(name)
    snapshot = _snapshot(_graph(edges, rules, given, on_rejected), rules, given)
    if note := why_not_evaluated(snapshot, rules, chosen):
        raise InputError(f"{note}\nmin_citations is {chosen.min_citations}; a small graph needs a lower one")

    by_ranker = run_protocol(snapshot, rules, chosen.rankers, chosen)
    bins = frequency_bins(snapshot, rules, chosen, 1)
    groups = {
        scored: (prediction_units(scored), standard_breakdowns(scored, bins) if breakdowns else [])
        for scored in {result.scored for result in by_ranker.values()}
    }
    tables = []
    for name, result in by_ranker.items():
        table = metric_table(rules.name, name, result.ranks, *groups[result.scored])
        for column, size in (("decisions", len(result.scored)), ("articles", len(snapshot.articles))):
            table = table.append_column(column, pa.repeat(size, len(table)))
        tables.append(table)
    return pa.concat_tables(tables)


def _graph(edges: Inputs, protocol: Protocol, settings: Settings, on_rejected: OnRejected) -> Graph:
    chunks = stream_edges(edges, settings.of(InputSettings), on_rejected)
    graph = graph_from_edges(chunks, settings.of(EvaluationSettings))
    if not len(graph):
        raise InputError("the edge list holds no citation that can be used")
    if protocol in (FORWARD, PAPER_FIXED) and np.isnat(graph.dates).any():
        raise InputError(f"{protocol.name} needs a date or a year for every decision")
    return graph


def _snapshot(graph: Graph, protocol: Protocol, settings: Settings) -> Graph:
    filters, only = settings.of(EvaluationSettings), None
    if protocol is PAPER_FIXED:
        cited = np.unique(graph.years).tolist()
        years = settings.of(FixedYearSettings).fixed_years or (
            PAPER_YEARS if set(PAPER_YEARS) <= set(cited) else (cited[0], cited[-1])
        )
        only = _frequent_in(years, graph.with_identity(protocol.identity), filters)
    return protocol.snapshot(graph, filters, only)


def _frequent_in(years: Sequence[int], graph: Graph, settings: EvaluationSettings) -> set[Article]:
    fixed = set(graph.articles)
    for year in years:
        fixed.intersection_update(vocabulary(graph.take(graph.years == year), settings))
    if not fixed:
        named = " and ".join(map(str, years))
        raise InputError(
            f"no article reaches min_citations ({settings.min_citations}) in {named}: set fixed_years or min_citations"
        )
    return fixed
