"""How well each article's own text matches a draft: by its letters, by quoted phrases and by meaning."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ..codes.provisions import is_most_cited
from ..text.encoder import Encoder
from .postings import Postings
from .statute_terms import LETTER_BUCKETS, PHRASE_BUCKETS, count_letters, count_phrases

MOST_LETTER_RUNS = 400
"""A long draft is searched by its most telling ones."""
EMBEDDED_WORDS, SENTENCE_WORDS = 75, 25
"""At most so many of a draft's words are embedded, from sentences spread over it."""
LONG_DRAFT_WORDS = 400
"""A longer one is a lawyer's, whose own words say more than a few sentences' meaning. It needs no model."""
BROAD_FROM = 3000
"""An index of so many articles has most words of any draft."""
LEAST_KNOWN_SHARE, LEAST_COSINE = 0.7, 0.4
KNOWN_WEIGHT, COMMON_WEIGHT, AGREEMENT_WEIGHT, LEAST_FIT = 14.2, 15.2, 8.1, 17.8
"""A logistic regression of the development drafts against texts that are not law."""
_SENTENCE_END = re.compile(r"(?<=[^\W\d_]{3}[.!?])\s+|\n+")

Floats = NDArray[np.float32]


class Match(NamedTuple):
    """One value an article of the index."""

    letters: Floats
    phrases: Floats
    cosines: Floats | None
    is_good: bool


@dataclass(frozen=True, eq=False)
class Statutes:
    postings: Postings
    vectors: Floats | None

    @property
    def is_broad(self) -> bool:
        return len(self.postings.articles) >= BROAD_FROM

    def match(self, text: str, encoder: Encoder | None) -> Match:
        counts = count_letters([text])
        holders = self.postings.holders(counts.indices)
        telling = np.log1p(counts.data) * np.log1p(len(self.postings.articles) / np.maximum(holders, 1)) * (holders > 0)
        runs = counts.indices[np.argsort(-telling, kind="stable")[:MOST_LETTER_RUNS]]
        quoted = self.postings.scores(count_phrases([text]).indices + LETTER_BUCKETS)
        known_share, cosines = float(np.sum(holders > 0) / max(len(holders), 1)), None
        if encoder and self.vectors is not None and known_share and (said := sentences(text)):
            # Not BLAS, whose threads would go on spinning beside the model's.
            cosines = np.einsum("ad,d->a", self.vectors, encoder.gist(said))
        letters = self.postings.scores(runs)
        return Match(letters, quoted, cosines, self._is_law(known_share, letters, cosines))

    def like(self, places: Sequence[int]) -> Match:
        """How well each article matches those at these places, taken together."""
        own = self.postings.weights[list(places)].tocsr()[:, :LETTER_BUCKETS].sum(axis=0)
        runs = np.flatnonzero(own)
        letters = self.postings.scores(runs[np.argsort(-own[runs], kind="stable")[:MOST_LETTER_RUNS]])
        cosines = None if self.vectors is None else self.vectors @ _unit(self.vectors[list(places)].sum(axis=0))
        return Match(letters, np.zeros_like(letters), cosines, True)

    def _is_law(self, known_share: float, letters: Floats, cosines: Floats | None) -> bool:
        """By how many of its runs of letters the law has, how near its meaning is to what courts commonly apply, and
        whether the articles that match its words match its meaning too."""
        breadth = min(np.log(len(letters)) / np.log(BROAD_FROM), 1) ** 2
        if known_share <= LEAST_KNOWN_SHARE * breadth:
            return False
        if cosines is None:
            return True
        if not self.is_broad or self._common.sum() < 100:
            return bool(cosines.max() >= LEAST_COSINE)
        common, agreement = np.sort(cosines[self._common])[-10:].mean(), cosines[np.argsort(-letters)[:20]].max()
        return bool(KNOWN_WEIGHT * known_share + COMMON_WEIGHT * common + AGREEMENT_WEIGHT * agreement >= LEAST_FIT)

    @cached_property
    def _common(self) -> NDArray[np.bool_]:
        return np.array([is_most_cited(*article) for article in self.postings.articles])


def sentences(text: str) -> list[str]:
    """What is embedded of a draft; nothing of a long one."""
    if len(text.split(maxsplit=LONG_DRAFT_WORDS)) > LONG_DRAFT_WORDS:
        return []
    split = [each.split() for each in _SENTENCE_END.split(text) if any(map(str.isalpha, each))]
    pieces = [words[at : at + SENTENCE_WORDS] for words in split for at in range(0, len(words), SENTENCE_WORDS)]
    kept = round(len(pieces) * min(1, EMBEDDED_WORDS / max(sum(map(len, pieces)), 1)))
    return [" ".join(pieces[len(pieces) * (2 * part + 1) // (2 * kept)]) for part in range(kept)]


@lru_cache(maxsize=2)
def read_statutes(files: Sequence[Path], version: str) -> Statutes:
    rows = pq.ParquetFile(files[0]).read()
    vectors = rows["vector"].combine_chunks()
    embedded = None if vectors.null_count else vectors.flatten().to_numpy().reshape(len(rows), -1)
    return Statutes(Postings.of(rows, LETTER_BUCKETS + PHRASE_BUCKETS), embedded)


def _unit(vector: Floats) -> Floats:
    return np.asarray(vector / np.linalg.norm(vector))
