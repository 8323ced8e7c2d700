"""What the controls hold equal: one thing each, or step by step everything at once."""

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..graph.graph import Graph
from ..lineage.identity import NO_LINEAGE, Lineage
from .clusters import cluster_decisions
from .near_duplicates import first_of_their_kind
from .pool import Pool
from .ranges import collapse_ranges
from .shortening import shortened, shortest_sizes
from .strata import Matching, Trait
from .tables import LENGTH_BY_CUTTING
from .years import leading_editions, ordinary_years

ALIKE = 0.02
"""A step that would change less than this share of any period is idle."""
UNMOVED = "the mix does not move beyond chance"
ENOUGH_MATCHED = 200
LONG_RANGE = 3
"""Articles after its first."""
MOSTLY_KNOWN = 0.9
"""Of each ordinary period's decisions. Where a trait is known less often, the gaps would pass for a change of mix."""
RENUMBERED_FROM = 0.002
"""A code with this share of a period's citations counts when editions are compared."""


class Step(NamedTuple):
    name: str
    pool: Pool
    matching: Matching
    idle: str | None = None
    """Why it had nothing to equalise. Its curve is then that of the step before."""
    lengths: NDArray[np.float64] | None = None
    """A cumulative distribution of citations a decision, to which the draws are cut."""
    note: str | None = None

    def draws(self, period: int) -> list[Graph]:
        draws = self.pool.draws(self.matching, period)
        return draws if self.lengths is None else [shortened(draw, self.lengths) for draw in draws]


def like_for_like_steps(pool: Pool, lineage: Lineage = NO_LINEAGE) -> Iterator[Step]:
    """The `STEPS` from the raw curve to the like-for-like one. Each keeps what the ones before it hold equal."""
    matching = pool.matching()
    largest = max(period.usable for period in ordinary_years(pool.periods))
    alike = matching.size >= (1 - ALIKE) * largest
    yield Step("volume", pool, matching, "every period has as many decisions" if alike else None)

    if isinstance(levelled := _with_equal_recall(pool), Pool):
        pool, matching = levelled, levelled.matching()
    yield Step("extraction", pool, matching, levelled if isinstance(levelled, str) else None)

    traits: list[Trait] = []
    lengths, collapsed = [_length(pool)], collapse_ranges(pool.decisions)
    saved = pool.decisions.sizes - collapsed.sizes
    if (np.bincount(pool.period, saved) <= ALIKE * np.bincount(pool.period, pool.decisions.sizes)).all():
        yield Step("ranges", pool, matching, "hardly any decision cites consecutive articles")
    else:
        # A court that stops spelling a range out may cite some other article of it, or none.
        kept = pool.periods[0].settings.admits(collapsed.sizes)
        traits.append(Trait((saved[kept] >= LONG_RANGE).astype(np.int64)))
        pool = pool.with_citations(collapsed)
        lengths = [Trait(lengths[0].values[kept], ordered=True), _length(pool)]
        yield Step("ranges", pool, matching := pool.matching(traits))

    if lineage:
        renumbered = lineage.applied(pool.decisions)
        kept = pool.periods[0].settings.admits(renumbered.sizes)
        traits, lengths = ([each._replace(values=each.values[kept]) for each in own] for own in (traits, lengths))
        pool = pool.with_citations(renumbered)
        matching = pool.matching(traits)
    yield Step("numbering", pool, matching, None if lineage else "no article has a known successor that is cited")

    courts, stated = _courts(pool), _stated_kinds(pool)
    clusters = {grain: Trait(values) for grain, values in cluster_decisions(pool.decisions, _lasting(pool)).items()}
    finest, enough = len(clusters), min(ENOUGH_MATCHED, pool.matching([*traits, *courts]).size / 2)
    # Over many decades hardly any narrow kind of case lasts, so kinds widen until enough decisions can be matched.
    while len(clusters) > 1 and pool.matching([*traits, *courts, *stated, *clusters.values(), *lengths]).size < enough:
        clusters.popitem()
    note = f"kinds of case are told apart only roughly, in {max(clusters)} clusters" if len(clusters) < finest else None
    for name, added in (
        ("courts", courts),
        ("kind_of_case", [*stated, *clusters.values()]),
        ("length", lengths),
    ):
        traits += added
        if not added:
            yield Step(name, pool, matching, "not known in every period")
        elif np.array_equal((finer := pool.matching(traits)).strata, matching.strata):
            yield Step(name, pool, matching, UNMOVED, note=note)
        else:
            yield Step(name, pool, matching := finer, note=note)


def with_lengths_cut(before_length: Step) -> Step:
    """The other way to make lengths equal, against which the verdict is checked: deleting citations at random.

    Where decisions grow longer, picking those of one length can favour the later years, whose short decisions are the
    typical ones. Cutting errs the other way, as it takes typical citations out of long decisions.
    """
    periods = np.flatnonzero(before_length.pool.ordinary).tolist()
    sizes = [draw.sizes for period in periods for draw in before_length.draws(period)[:1]]
    return before_length._replace(name=LENGTH_BY_CUTTING, idle=None, lengths=shortest_sizes(sizes) if sizes else None)


def with_equal_lengths(volume: Step) -> Step:
    """The control that, beside volume, holds only the number of citations equal. It picks decisions and cuts none."""
    matching = volume.pool.matching([_length(volume.pool)])
    return Step("equal_citations", volume.pool, matching, None if len(matching.quotas) > 1 else UNMOVED)


def without_near_duplicates(volume: Step) -> Step:
    """The control in which every period has the same number of decisions, and none repeats another."""
    pool, chosen = volume.pool, []
    most, repeats = min(volume.matching.size, pool.periods[0].settings.study_sample), 0.0
    for place in range(len(pool.periods)):
        rows = np.flatnonzero(pool.period == place)
        firsts, read = first_of_their_kind(pool.decisions.take(rows), most)
        chosen.append(rows[firsts])
        repeats = max(repeats, 1 - len(firsts) / read)
    # The later a decision is read, the more unusual it must be to be kept, so no period may go further than another.
    size = min(len(rows) for rows in compress(chosen, pool.ordinary))
    distinct = pool.take(np.isin(np.arange(len(pool.period)), np.concatenate([rows[:size] for rows in chosen])))
    return Step("distinct_sets", distinct, distinct.matching(), None if repeats > ALIKE else "hardly any set repeats")


def _length(pool: Pool) -> Trait:
    return Trait(pool.decisions.sizes.astype(np.int64), ordered=True)


def least_recall(pool: Pool) -> float | None:
    return min((period.recall for period in ordinary_years(pool.periods) if period.recall), default=None)


def _with_equal_recall(pool: Pool) -> Pool | str:
    """Citations dropped at random, until each period's recall is the worst ordinary one's."""
    if not (least := least_recall(pool)):
        return "edge lists do not say how well their citations were extracted"
    kept = np.array([least / (period.recall or least) for period in pool.periods])
    if kept[pool.ordinary].min() > 1 - ALIKE:
        return "every period is extracted as well"
    pool = pool.take(kept[pool.period] <= 1 + ALIKE)
    draws = np.random.default_rng(0).random(len(pool.decisions.cited), np.float32)
    return pool.with_citations(pool.decisions.keep_citations(draws < kept[pool.period][pool.decisions.citing]))


def _courts(pool: Pool) -> list[Trait]:
    return _known(pool, [_numbered(pool.decisions.facet("court"))])


def _stated_kinds(pool: Pool) -> list[Trait]:
    """The kind of justice, the form and the instance. Clusters stand for categories, whose codes change."""
    facets = (_numbered(pool.decisions.facet(name)) for name in ("form", "instance"))
    return _known(pool, [pool.decisions.justice_kinds.astype(np.int64), *facets])


def _lasting(pool: Pool) -> NDArray[np.bool_]:
    """Which articles are of a code that kept its numbers."""
    years = ordinary_years(pool.periods)
    codes = [code for code, _ in {each for year in years for each in leading_editions(year, RENUMBERED_FROM).items()}]
    return np.array([codes.count(article.code) < 2 for article in pool.decisions.articles], bool)


def _numbered(values: pa.DictionaryArray) -> NDArray[np.int64]:
    """From 1, with 0 for unknown."""
    return np.asarray(values.indices.fill_null(-1), np.int64) + 1


def _known(pool: Pool, traits: list[NDArray[np.int64]]) -> list[Trait]:
    def by_period(mask: NDArray[np.bool_]) -> NDArray[np.int64]:
        return np.bincount(pool.period[mask], minlength=len(pool.periods))[pool.ordinary]

    return [Trait(each) for each in traits if (by_period(each > 0) > MOSTLY_KNOWN * by_period(each >= 0)).all()]
