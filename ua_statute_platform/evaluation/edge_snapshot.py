"""An edge list taken as one snapshot."""

from collections.abc import Collection, Sequence

import numpy as np

from ..errors import InputError
from ..graph.articles import Article
from ..graph.edges import graph_from_edges
from ..graph.graph import Graph
from ..graph.snapshot import vocabulary
from ..sources.inputs import Inputs
from ..sources.reading import OnRejected, stream_edges
from ..sources.settings import InputSettings
from ..store.configuration import Settings
from .protocols import FORWARD, PAPER_FIXED, Protocol
from .settings import PAPER_YEARS, EvaluationSettings, FixedYearSettings


def read_as_snapshot(
    edges: Inputs, protocol: Protocol, years: Collection[int] | None, settings: Settings, on_rejected: OnRejected
) -> Graph:
    """The snapshot of all the decisions, or of those of the given years together."""
    filters, only = settings.of(EvaluationSettings), None
    graph = graph_from_edges(stream_edges(edges, settings.of(InputSettings), on_rejected), filters)
    graph = graph.take(np.isin(graph.years, list(years))) if years else graph
    if not len(graph):
        raise InputError(f"the edge list holds no citation{' of those years' * bool(years)} that can be used")
    if protocol in (FORWARD, PAPER_FIXED) and np.isnat(graph.dates).any():
        raise InputError(f"{protocol.name} needs a date or a year for every decision")
    if protocol is PAPER_FIXED:
        cited = np.unique(graph.years).tolist()
        fixed_years = settings.of(FixedYearSettings).fixed_years or (
            PAPER_YEARS if set(PAPER_YEARS) <= set(cited) else (cited[0], cited[-1])
        )
        only = _frequent_in(fixed_years, graph.with_identity(protocol.identity), filters)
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
