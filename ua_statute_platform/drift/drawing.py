"""Which snippets are embedded and compared, so that neither a template nor a change of mix passes for drift."""

import math
from collections import Counter
from collections.abc import Callable, Sequence

import pyarrow as pa

from ..graph.articles import Article, articles_of
from .settings import SnippetSettings
from .snippets import cut_snippets

SHINGLE_WORDS = 3
SHARED_BY_A_TEMPLATE = 0.6
"""Two snippets are of one template if each has this share of its runs of words in the other."""
TEMPLATE_SHARE = 0.05
"""Of an article's snippets, rounded up: the most that one template gives."""
FEWEST_SNIPPETS = 10
"""An article that would have fewer is filled up from its templates in turn."""
COURT_SURPLUS = 2
"""How many more snippets of an article a court may give in one year than in the other."""

Shingles = frozenset[tuple[str, ...]]


class _Templates:
    """An article's candidates so far, each with its turn: how many earlier ones are of its template."""

    def __init__(self, wanted: int) -> None:
        self._wanted, self._cap = wanted, math.ceil(TEMPLATE_SHARE * wanted)
        self._sizes: Counter[Shingles] = Counter()
        self._turns: dict[int, int] = {}

    def add(self, row: int, snippet: str) -> None:
        words = snippet.split()
        own = frozenset(zip(*(words[start:] for start in range(min(SHINGLE_WORDS, len(words)))), strict=False))
        alike = (each for each in self._sizes if len(own & each) >= SHARED_BY_A_TEMPLATE * max(len(own), len(each)))
        template = next(alike, own)
        self._turns[row] = self._sizes[template]
        self._sizes[template] += 1

    @property
    def lacking(self) -> bool:
        return sum(turn < self._cap for turn in self._turns.values()) < self._wanted

    def chosen(self) -> list[int]:
        in_turn = sorted(self._turns, key=lambda row: max(self._turns[row] + 1 - self._cap, 0))
        return in_turn[
            : min(max(sum(turn < self._cap for turn in self._turns.values()), FEWEST_SNIPPETS), self._wanted)
        ]


def draw_snippets(
    candidates: pa.Table, read_texts: Callable[[list[str]], pa.Table], settings: SnippetSettings
) -> tuple[pa.Table, list[str]]:
    """For each article its first candidates, with no more of one template than the cap, and their snippets.

    Texts are read in rounds, and only for the articles that still lack snippets.
    """
    articles, wanted = articles_of(candidates), settings.drift_snippets
    waiting: dict[Article, list[int]] = {}
    for row, article in enumerate(articles):
        waiting.setdefault(article, []).append(row)
    templates = {article: _Templates(wanted) for article in waiting}
    snippets: dict[int, str] = {}
    while rows := [row for article, own in waiting.items() if templates[article].lacking for row in own[:wanted]]:
        waiting = {article: own[wanted:] for article, own in waiting.items()}
        snippets |= zip(rows, cut_snippets(candidates.take(rows), read_texts, settings), strict=True)
        for row in filter(snippets.get, rows):
            templates[articles[row]].add(row, snippets[row])
    chosen = sorted(row for each in templates.values() for row in each.chosen())
    return candidates.take(pa.array(chosen, pa.int64())), [snippets[row] for row in chosen]


def like_for_like(before: pa.Table, after: pa.Table) -> tuple[pa.Table, pa.Table]:
    """Two years of `drift_embeddings`, cut so that an article has as many snippets of each kind of decision in both."""
    for column, surplus in (("court", COURT_SURPLUS), ("kind", 0)):
        if all(2 * year[column].null_count < len(year) for year in (before, after)):
            ours, theirs = (
                list(zip(articles_of(year), year[column].to_pylist(), strict=True)) for year in (before, after)
            )
            before, after = before.filter(_within(ours, theirs, surplus)), after.filter(_within(theirs, ours, surplus))
    return before, after


def _within(keys: Sequence[object], others: Sequence[object], surplus: int) -> pa.Array:
    left, kept = Counter(others), []
    for key in keys:
        left[key] -= 1
        kept.append(left[key] + surplus >= 0)
    return pa.array(kept, pa.bool_())
