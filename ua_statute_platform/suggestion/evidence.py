"""Weighing all that speaks for each article into one score, which behaves like the logarithm of a chance.

The weights of the articles' texts were chosen on the development drafts and decisions of `benchmarks/suggestions.py`,
and those of citations and practice on the first four fifths of the Korean graph.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..codes.catalogue import CODES
from ..codes.provisions import PROCEDURAL, is_most_cited, kind_of, most_cited
from ..graph.articles import Article, positions
from .model import Model

if TYPE_CHECKING:
    from .practice import Practice
    from .statutes import Match, Statutes

CITATIONS, PRACTICE, STATUTES = "citations", "similar_decisions", "statutes"
MEANING_WEIGHTS, LETTERS_WEIGHTS, PHRASES_WEIGHTS = (1.4, 0.8), (0.25, 0.24), (0.8, 0.3)
"""Of an article's own match, and of its neighbours'."""
CITATIONS_WEIGHT = 1.9
PRACTICE_WEIGHT, PRACTICE_BESIDE_CITATIONS_WEIGHT = 5.0, 2.0
MOST_CITED_WEIGHT, CODE_WEIGHT, PROCEDURAL_WEIGHT = 2.4, 1.2, -1.6
"""Until a home has counts of its own, an article gains from being on the shipped list, and from its code's being so."""
SHARE_WEIGHT, LEAST_SHARE, TRUSTED_DECISIONS = 0.45, 1e-4, 2000
"""With that many decisions, a home's own counts have half of the say."""
NEARBY = np.exp(-np.abs(np.arange(-8, 9)) / 2)
"""Neighbours in a code share a subject."""

Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True, eq=False)
class Candidates:
    """The articles that any part of the model knows."""

    articles: Sequence[Article]
    prior: Floats
    places: dict[str, NDArray[np.int32]]
    """Where each part's articles stand among them."""

    def spread(self, basis: str, values: Floats) -> Floats:
        spread = np.zeros(len(self.articles))
        spread[self.places[basis]] = values
        return spread


@lru_cache(maxsize=8)
def candidates(
    model: Model | None, practice: "Practice | None", statutes: "Statutes | None", decisions: float
) -> Candidates:
    """`decisions` is how many the model's year has."""
    parts = {
        STATUTES: statutes.postings.articles if statutes else [],
        CITATIONS: model.articles if model else [],
        PRACTICE: practice.postings.articles if practice else [],
    }
    articles = list(dict.fromkeys(article for own in parts.values() for article in own))
    places = {basis: positions(own, articles) for basis, own in parts.items()}
    shares, trust = np.zeros(len(articles)), 1 - TRUSTED_DECISIONS / (decisions + TRUSTED_DECISIONS)
    shares[places[CITATIONS]] = model.shares if model else 0
    prior = trust * SHARE_WEIGHT * np.log(shares + LEAST_SHARE) + (1 - trust) * _shipped_prior(articles)
    procedural = np.array([kind_of(each.code, each.number) == PROCEDURAL for each in articles])
    return Candidates(articles, prior + PROCEDURAL_WEIGHT * procedural, places)


def by_citations(votes: Floats) -> Floats:
    return np.asarray(CITATIONS_WEIGHT * np.arcsinh(30 * votes))


def by_statutes(match: "Match") -> Floats:
    signals = [(LETTERS_WEIGHTS, _standard(match.letters)), (PHRASES_WEIGHTS, np.sqrt(match.phrases))]
    signals += [] if match.cosines is None else [(MEANING_WEIGHTS, _standard(match.cosines))]
    return np.asarray(sum(own * values + nearby * _nearby(values) for (own, nearby), values in signals))


def by_practice(likeness: Floats, beside_citations: bool) -> Floats:
    return (PRACTICE_BESIDE_CITATIONS_WEIGHT if beside_citations else PRACTICE_WEIGHT) * likeness


def _shipped_prior(articles: Sequence[Article]) -> Floats:
    shares = {code: len(own) / len(CODES[code].editions[-1].known) for code, own in most_cited().items()}
    of_code = np.log([shares.get(article.code, 0) + 0.01 for article in articles])
    return np.asarray(MOST_CITED_WEIGHT * np.array([is_most_cited(*each) for each in articles]) + CODE_WEIGHT * of_code)


def _standard(values: Floats) -> Floats:
    return np.asarray((values - values.mean()) / (values.std() + 1e-9))


def _nearby(values: Floats) -> Floats:
    reach = len(NEARBY) // 2
    return np.convolve(values, NEARBY / NEARBY.sum())[reach:-reach]
