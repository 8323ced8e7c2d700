"""Counting a run of consecutive articles as one, so that it no longer matters whether a court spells a range out."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..graph.articles import Article
from ..graph.graph import Graph

FEWEST_SPELLINGS = 20
_LAST_NUMBER = re.compile(r"(.*?)(\d{1,9})", re.DOTALL)


def collapse_ranges(graph: Graph) -> Graph:
    """Each run of consecutive articles in a decision replaced by its first.

    A decision that cites just the two ends of a range counts as citing the range, if many others spell it out.
    """
    places = _places_in_order(graph.articles)
    stride = int(places.max(initial=0)) + 2
    keys = graph.citing * stride + places[graph.cited]
    order = np.argsort(keys)
    keys = keys[order]
    opens = np.diff(keys, prepend=-2) > 1
    firsts, lasts = keys[opens], keys[np.roll(opens, -1)]

    spans = firsts % stride * stride + lasts % stride
    spelt, times = np.unique(spans[lasts - firsts > 1], return_counts=True)
    lone = firsts == lasts
    pairs = lone[1:] & lone[:-1] & (firsts[1:] // stride == firsts[:-1] // stride)
    closes = pairs & np.isin(firsts[:-1] % stride * stride + firsts[1:] % stride, spelt[times >= FEWEST_SPELLINGS])
    opens[np.flatnonzero(opens)[1:][closes]] = False

    kept = np.empty_like(opens)
    kept[order] = opens
    return graph.keep_citations(kept)


def _places_in_order(articles: Sequence[Article]) -> NDArray[np.int64]:
    """A place for each article, one apart for those that follow each other: 12 and 13, or 172-4 and 172-5."""
    keys = []
    for code, edition, number in articles:
        found = _LAST_NUMBER.fullmatch(number)
        keys.append(((code, edition, found[1]), int(found[2])) if found else ((code, edition, number), -2))
    order = sorted(range(len(keys)), key=keys.__getitem__)
    follows = [keys[b] == (keys[a][0], keys[a][1] + 1) for a, b in pairwise(order)]
    places = np.zeros(len(keys), np.int64)
    places[order[1:]] = np.cumsum(2 - np.array(follows, np.int64))
    return places
