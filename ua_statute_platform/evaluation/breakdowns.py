"""The groups of predictions for which metrics are also given apart."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..graph.graph import Graph
from ..graph.settings import SnapshotSettings
from ..graph.tables import NAMED_FACETS
from .protocols import Protocol

PAPER_BINS = {"(0, 100]": 0, "(100, 1K]": 100, "(1K, 10K]": 1000, "(10K, 100K]": 10_000, "over 100K": 100_000}
SHARE_BINS = {"(0.001%, 0.01%]": 1e-5, "(0.01%, 0.1%]": 1e-4, "(0.1%, 1%]": 1e-3, "(1%, 10%]": 1e-2, "over 10%": 0.1}
"""Each bin with the degree, or the share of the decisions, above which it starts."""
MOST_GROUPS = 40
"""Of one facet: those with the most decisions. The register has 4,000 categories."""


class Breakdown(NamedTuple):
    names: Sequence[str]
    groups: NDArray[np.int16]
    """Each prediction's, or each article's, place among the names; -1 for none."""


def frequency_bins(snapshot: Graph, protocol: Protocol, filters: SnapshotSettings, sampling_rate: float) -> Breakdown:
    """Each article's bin: by its degree in the whole year as the paper has it, else by its share of the decisions.

    A bin that the vocabulary cuts through is left out, since how much of it passes depends on the volume.
    """
    degrees, bins = snapshot.degrees, PAPER_BINS if protocol.as_published else SHARE_BINS
    starts = np.array(list(bins.values())) * (sampling_rate if protocol.as_published else len(snapshot))
    places = np.searchsorted(starts, degrees).astype(np.int16) - 1
    if protocol.as_published:
        places = np.maximum(places, 0)
    else:
        least = max(filters.min_citations, degrees.min() if len(degrees) == filters.max_articles else 0)
        places[starts[places] < least - 1] = -1
    return Breakdown([f"bin={name}" for name in bins], places)


def standard_breakdowns(scored: Graph, bins: Breakdown) -> list[Breakdown]:
    """By the hidden article's code and frequency, and by the decision's kind of justice and its facets."""
    codes, code_of = np.unique([article.code for article in scored.articles], return_inverse=True)
    kinds, kind_of = np.unique(scored.justice_kinds, return_inverse=True)
    kind_of[scored.justice_kinds == 0] = -1
    facets = [_by_facet(name, scored.facets[name]) for name in NAMED_FACETS if name in scored.facets]
    return [
        Breakdown([f"code={code}" for code in codes], code_of.astype(np.int16)[scored.cited]),
        Breakdown([f"justice_kind={kind}" for kind in kinds], np.repeat(kind_of.astype(np.int16), scored.sizes)),
        Breakdown(bins.names, bins.groups[scored.cited]),
        *(Breakdown(names, np.repeat(groups, scored.sizes)) for names, groups in facets),
    ]


def _by_facet(facet: str, values: pa.DictionaryArray) -> Breakdown:
    """Each decision's group."""
    names, indices = values.dictionary.to_pylist(), np.asarray(values.indices.fill_null(-1))
    counts = np.bincount(indices[indices >= 0], minlength=len(names))
    largest = sorted(np.flatnonzero(counts), key=lambda index: (-counts[index], names[index]))[:MOST_GROUPS]
    places = np.full(len(names) + 1, -1, np.int16)
    places[largest] = np.arange(len(largest))
    return Breakdown([f"{facet}={names[index]}" for index in largest], places[indices])
