"""The protocols: how articles are told apart, what is trained on, and what is scored."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..graph.articles import Article, Identity
from ..graph.graph import FOLDS, Graph
from ..graph.settings import SnapshotSettings
from ..graph.snapshot import take_snapshot, vocabulary


class Split(NamedTuple):
    """Two masks over a snapshot's decisions."""

    trained: NDArray[np.bool_]
    scored: NDArray[np.bool_]


@dataclass(frozen=True)
class Protocol:
    name: str
    splits: Callable[[Graph], list[Split]]
    looks_ahead: bool = False
    """The scored decisions come after the trained ones."""
    as_published: bool = False
    """The paper's departures: editions are merged, the hidden article votes for its rivals, and it loses ties."""
    trains_on_any_size: bool = False
    """The bounds on how much a decision cites hold only for the scored ones."""

    @property
    def identity(self) -> Identity:
        return "number" if self.as_published else "edition"

    def snapshot(self, graph: Graph, filters: SnapshotSettings, only: Collection[Article] | None = None) -> Graph:
        """Filter a graph as the protocol does. `only` is a fixed article set, named under the protocol's identity."""
        graph = graph.with_identity(self.identity)
        if self.trains_on_any_size:
            return graph.with_vocabulary(vocabulary(graph, filters, only))
        return take_snapshot(graph, filters, only)


def _by_fold(snapshot: Graph) -> list[Split]:
    folds = snapshot.folds
    return [Split(folds != fold, folds == fold) for fold in range(FOLDS)]


def _by_date(snapshot: Graph) -> list[Split]:
    earlier = snapshot.earliest(len(snapshot) * 4 // 5)
    return [Split(earlier, ~earlier)]


def _all_on_all(snapshot: Graph) -> list[Split]:
    everything = np.ones(len(snapshot), bool)
    return [Split(everything, everything)]


def _by_id(snapshot: Graph) -> list[Split]:
    first_half = np.arange(len(snapshot)) < len(snapshot) // 2
    return [Split(first_half, ~first_half)]


STRICT = Protocol("strict", _by_fold)
FORWARD = Protocol("forward", _by_date, looks_ahead=True)
PAPER = Protocol("paper", _all_on_all, as_published=True)
PAPER_FIXED = Protocol("paper-fixed", _all_on_all, as_published=True)
PAPER_SPLIT = Protocol("paper-split", _by_id, looks_ahead=True, as_published=True, trains_on_any_size=True)
PROTOCOLS = {protocol.name: protocol for protocol in (STRICT, FORWARD, PAPER, PAPER_FIXED, PAPER_SPLIT)}


def protocol_named(name: str) -> Protocol:
    if name not in PROTOCOLS:
        raise InputError(f"unknown protocol {name!r}: choose from {', '.join(PROTOCOLS)}")
    return PROTOCOLS[name]
