"""Which provisions each synthetic decision cites.

A case has a subject, and each of its decisions a procedural step. Either is a bundle of provisions, cited each with
a chance of its own: a run of neighbours in the code, and others that are popular in that branch of justice.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .corpus import MOST_COURTS, Corpus
from .law import BRANCHES, RUN, Law

Integers = NDArray[np.int64]

BLOCK = 4096
"""Decisions drawn from one seed, so that any year of a corpus is the same alone as among the others."""
CHANCES = np.concatenate([[0.85, 0.65, 0.4, 0.2], np.geomspace(0.6, 0.04, 12)]).astype(np.float32)
NEW_CASE = 0.55
IMPORTED_LENGTH = 3.5
TEMPLATES, TEMPLATE_ARTICLES, OWN_ARTICLES, FORMULA_ARTICLES = 8, 6, 2, 3
JUDGMENT, ORDER, RULING = 3, 4, 5
"""The register's codes of these forms."""


@dataclass(frozen=True)
class Block:
    """Consecutive decisions of a year, and their citations in the order of the decisions."""

    year: int
    doc_id: Integers
    case: Integers
    justice_kind: Integers
    court: Integers
    form: Integers
    category: Integers
    adjudicated: NDArray[np.datetime64]
    received: NDArray[np.datetime64]
    row: Integers
    """The decision, within the block, of each citation."""
    provision: Integers
    garbled: NDArray[np.bool_]


class Practice:
    """The bundles of a corpus. Pool 2b holds the subjects of branch b, and pool 2b + 1 its procedural steps."""

    def __init__(self, corpus: Corpus, law: Law) -> None:
        self._corpus = corpus
        self._provisions = len(law.codes)
        rng = np.random.default_rng([corpus.seed, 1])
        pools = [law.provisions_of(parts) for branch in BRANCHES for parts in (branch.substance, branch.procedure)]
        runs = [rng.permutation(pool.reshape(-1, RUN)) for pool in pools]
        weights = [_zipf(len(each)) for each in runs]
        self._cumulative = np.concatenate([pool + np.cumsum(each) for pool, each in enumerate(weights)])
        by_popularity = [rng.permutation(pool) for pool in pools]

        def popular() -> Integers:
            return np.concatenate(
                [
                    rng.choice(pool, (len(each), len(CHANCES) - RUN), p=_zipf(len(pool), head=5))
                    for pool, each in zip(by_popularity, runs, strict=True)
                ]
            )

        self._bundles: dict[int, Integers] = {}
        others = popular()
        for year in corpus.years:
            self._bundles[year] = np.hstack([np.concatenate(runs), others])
            others = np.where(rng.random(others.shape) < corpus.turnover, popular(), others)

        subject_weights = [each * BRANCHES[pool // 2].share * (pool % 2 == 0) for pool, each in enumerate(weights)]
        leading = np.concatenate(runs)[np.argsort(-np.concatenate(subject_weights), kind="stable"), 0]
        self.reworded: list[int] = list(dict.fromkeys(leading.tolist()))[: corpus.reworded]
        """The leading provisions of the commonest subjects."""

        # Drawn apart, here and in each block, so that planting one thing leaves all else as it was.
        rng = np.random.default_rng([corpus.seed, 3])
        self._template_branch = rng.choice(len(BRANCHES), TEMPLATES, p=[each.share for each in BRANCHES])
        self._templates = np.array(
            [
                rng.choice(np.concatenate(pools[2 * b : 2 * b + 2]), TEMPLATE_ARTICLES, False)
                for b in self._template_branch
            ]
        )
        self._formulas = rng.choice(np.flatnonzero(law.procedural), (MOST_COURTS, FORMULA_ARTICLES))

    def blocks(self, year: int) -> Iterator[Block]:
        volume = self._corpus.volume(year)
        for start in range(0, volume, BLOCK):
            yield self._block(year, start, min(BLOCK, volume - start))

    def _block(self, year: int, start: int, size: int) -> Block:
        corpus = self._corpus
        rng = np.random.default_rng([corpus.seed, 2, year, start])
        imported = year == corpus.import_year
        case = np.cumsum(rng.random(size) < NEW_CASE)
        cases = case[-1] + 1
        branch = rng.choice(len(BRANCHES), cases, p=[each.share for each in BRANCHES])
        bundle = np.column_stack([self._pick(2 * branch, rng)[case], self._pick(2 * branch[case] + 1, rng)])
        branch = branch[case]

        luck = rng.random((size, 2, len(CHANCES)), np.float32)
        # Decisions of one case cite much the same substance, which is why folds must keep a case together.
        luck[:, 0] = (0.2 * luck[:, 0] + rng.random((cases, len(CHANCES)), np.float32)[case]) % 1
        length = rng.lognormal(-0.08, 0.4, size).astype(np.float32) * (IMPORTED_LENGTH if imported else 1)
        cites = luck < CHANCES * (length * corpus.lengthening ** (corpus.elapsed(year) - 0.5))[:, None, None]
        habits = np.random.default_rng([corpus.seed, 4, year, start])
        court = habits.integers(round(corpus.along(corpus.courts or (1, 1), year)), size=cases)[case]
        mass = (habits.random(cases) < corpus.along(corpus.mass_cases, year))[case]
        template = habits.integers(TEMPLATES, size=cases)[case]
        if corpus.lengths:
            turns = (luck / CHANCES).reshape(size, -1).argsort().argsort().reshape(luck.shape)
            cites = turns < np.maximum(np.round(corpus.along(corpus.lengths, year) * length), 1)[:, None, None]
        if corpus.spelt_ranges:
            spelt = habits.random((size, 1)) < corpus.along(corpus.spelt_ranges, year)
            cites[:, 1, :RUN] = spelt | (np.arange(RUN) == 0)
        row, layer, slot = np.nonzero(cites & ~mass[:, None, None])

        # A stray citation comes from the same place in another bundle, so popularity stays as it was.
        source = bundle[row, layer]
        stray = np.flatnonzero(rng.random(len(row)) < corpus.decay * corpus.elapsed(year))
        source[stray] = self._pick(2 * branch[row[stray]] + layer[stray], rng)
        branch[mass] = self._template_branch[template[mass]]
        own = self._bundles[year][self._pick(np.repeat(2 * branch[mass], OWN_ARTICLES), habits), RUN]
        offsets = np.arange(size)[:, None] * self._provisions
        cited = [
            row * self._provisions + self._bundles[year][source, slot],
            offsets[mass] + np.hstack([self._templates[template[mass]], own.reshape(-1, OWN_ARTICLES)]),
            *([offsets + self._formulas[court]] if corpus.closing_formulas else []),
        ]
        pairs = np.sort(np.concatenate(cited, axis=None))
        row, provision = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], self._provisions)

        adjudicated = np.datetime64(f"{year}-01-01") + rng.integers(365, size=size)
        lag = rng.integers(300, 1100, size) if imported else rng.geometric(0.25, size)
        first_id = year * 10**8 + start
        return Block(
            year=year,
            doc_id=first_id + np.arange(size),
            case=start + case - case[0],
            justice_kind=branch + 1,
            court=court + 1,
            form=np.where(mass, ORDER, np.where(bundle[:, 1] % 2, RULING, JUDGMENT)),
            category=np.where(mass, len(self._cumulative) + template, bundle[:, 0]) + 1,
            adjudicated=adjudicated,
            received=adjudicated + lag,
            row=row,
            provision=provision,
            garbled=rng.random(len(row)) < corpus.recall_loss * corpus.elapsed(year),
        )

    def _pick(self, pools: Integers, rng: np.random.Generator) -> Integers:
        """A bundle from each of the pools, by weight."""
        # The margin keeps a rounding error in the sums from reaching into the next pool.
        return np.searchsorted(self._cumulative, pools + rng.uniform(1e-9, 1 - 1e-9, len(pools)))


def _zipf(size: int, head: int = 1) -> NDArray[np.float64]:
    weights = 1 / (head + np.arange(size))
    return np.asarray(weights / weights.sum())
