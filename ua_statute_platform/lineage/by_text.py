"""Aligning two editions by their articles' titles, texts and order."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d
from scipy.special import log_softmax, softmax
from sklearn.feature_extraction.text import TfidfVectorizer

from ..codes.catalogue import Edition, article_order
from ..codes.lineage import Link
from ..text.ukrainian import lemmas

Floats = NDArray[np.float64]

LEAST_SCORE = 0.05
STEM_LETTERS = 5
SHORTEST_TEXT = 100
OPENING_CHARACTERS = 3000
"""Of a text. Newer codes add pages of detail to the same rule."""
NEIGHBOURHOODS = ((3, 2.0), (10, 12.0))
"""How many articles to either side are asked, and how far, in articles, their successors may lie from in step."""
SHARPNESS = 12
"""Turns a mean cosine into the first guess, from which the neighbours' votes come."""
WEIGHTS = np.array([6.02, 0.88, 0.44, 1.9, 0.94, 0.42, 0.71, 0.86])
NO_SUCCESSOR = 9.88
"""A multinomial logit over `evidence`, and the logit of having no successor, from `benchmarks.lineage --fit`."""


class Wording(NamedTuple):
    title: str
    text: str
    """Empty where only the title is known."""


def align_texts(old: Edition, new: Edition, wordings: Mapping[Edition, Mapping[str, Wording]]) -> Iterator[Link]:
    """Each old article's likely successors, best first."""
    olds, news = (sorted(wordings[edition], key=article_order) for edition in (old, new))
    logits = evidence([wordings[old][each] for each in olds], [wordings[new][each] for each in news]) @ WEIGHTS
    chances = softmax(np.column_stack([logits, np.full(len(olds), NO_SUCCESSOR)]), axis=1)[:, :-1].round(2)
    for article, own in zip(olds, chances, strict=True):
        for place in np.argsort(-own, kind="stable")[: np.count_nonzero(own >= LEAST_SCORE)]:
            yield Link(old.code, old.name, article, new.code, new.name, news[place], float(own[place]))


def evidence(olds: Sequence[Wording], news: Sequence[Wording]) -> Floats:
    """For each pair: four likenesses, how the old one does among its rivals, its neighbours' votes, and a length."""
    titles = [" ".join(lemmas(each.title)) for each in (*olds, *news)]
    named = [_stems(title.split()) for title in titles]
    whole = [
        name * 2 + _stems(lemmas(each.text[:OPENING_CHARACTERS]))
        for name, each in zip(named, (*olds, *news), strict=True)
    ]
    count = len(olds)
    likenesses = [
        _cosines(list(map(_letter_runs, titles)), count),
        _cosines(whole, count),
        (_cosines(named[:count] + whole[count:], count) + _cosines(whole[:count] + named[count:], count)) / 2,
    ]
    content = SHARPNESS * np.mean(likenesses, axis=0)
    among_rivals = log_softmax(content, axis=0)
    guess = softmax(content + among_rivals / 2, axis=1)
    for _ in range(2):
        votes = [_votes(guess, reach, spread) for reach, spread in NEIGHBOURHOODS]
        guess = softmax(content + among_rivals / 2 + np.mean(votes, axis=0), axis=1)
    # A cosine favours short texts, but of the articles into which one was split, the longest has the rule.
    lengths = np.log([len(each.text) + SHORTEST_TEXT for each in news])
    lengths = np.broadcast_to(lengths - lengths.mean(), guess.shape)
    reworded = _cosines(_in_new_terms(titles[:count], titles[count:], guess) + named[count:], count)
    return np.stack([*likenesses, reworded, among_rivals + np.log(count), *votes, lengths], axis=-1)


def _in_new_terms(olds: Sequence[str], news: Sequence[str], guess: Floats) -> list[list[str]]:
    """The old titles, with each word replaced that the surest pairs show to be renamed: «угода» became «правочин»."""
    swaps: Counter[tuple[str, str]] = Counter()
    uses: Counter[str] = Counter()
    for row in np.flatnonzero(guess.max(1) > 0.5).tolist():
        old, new = set(olds[row].split()), set(news[guess[row].argmax()].split())
        uses.update(old)
        swaps.update(product(sorted(old - new), sorted(new - old)))
    renamed = {old: new for (old, new), times in reversed(swaps.most_common()) if times >= max(2, uses[old] / 3)}
    return [_stems([renamed.get(word, word) for word in title.split()]) for title in olds]


def _stems(words: Sequence[str]) -> list[str]:
    stems = [word[:STEM_LETTERS] for word in words]
    return [*stems, *map(" ".join, pairwise(stems))]


def _letter_runs(title: str) -> list[str]:
    padded = f" {title} "
    return [padded[start : start + length] for length in (3, 4, 5) for start in range(len(padded) - length + 1)]


def _cosines(terms: list[list[str]], count: int) -> Floats:
    """Of the first `count` with the others."""
    if not any(terms):
        return np.zeros((count, len(terms) - count))
    vectors = TfidfVectorizer(analyzer=list, sublinear_tf=True).fit_transform(terms)
    return np.asarray((vectors[:count] @ vectors[count:].T).toarray())


def _votes(guess: Floats, reach: int, spread: float) -> Floats:
    """The log of how much likelier than chance the neighbours' successors make each place. Chapters move as a whole."""
    padded, (rows, columns) = np.pad(guess, reach), guess.shape
    shifts = [shift for shift in range(2 * reach + 1) if shift != reach]
    in_step = sum(padded[shift : shift + rows, shift : shift + columns] for shift in shifts) / len(shifts)
    return np.asarray(np.log(0.2 + 0.8 * columns * gaussian_filter1d(in_step, spread, axis=1, mode="constant")))
