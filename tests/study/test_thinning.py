from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from benchmarks.study_truth import years_of
from ua_statute_platform.study import thinning
from ua_statute_platform.synthetic.corpus import Corpus


@pytest.fixture(scope="module")
def years():
    return years_of(Corpus.plain(years=range(2007, 2009), decisions=3000, articles=100, import_year=2007))


def sets(graph):
    return [frozenset(graph.cited[start:end].tolist()) for start, end in pairwise(graph.starts)]


def test_equal_parts_are_disjoint_and_split_at_most_one_case_at_each_edge(years):
    parts = thinning.equal_parts(years[0].graph(), 700, most=10)
    assert [len(part) for part in parts] == [700] * 4
    assert len({each for part in parts for each in part.ids.to_pylist()}) == 2800
    assert len(set(parts[0].cases) & set(parts[1].cases)) <= 1
    assert thinning.equal_parts(years[0].graph(), 3001, most=10) == []


def test_shortening_gives_long_decisions_the_sizes_of_short_ones_and_favours_no_article(years):
    long, short = (year.graph() for year in years)
    cut = thinning.shortened(long, thinning.shortest_sizes([year.sizes for year in years]), np.random.default_rng(0))
    assert all(after <= before for after, before in zip(sets(cut), sets(long), strict=True))
    assert long.sizes.mean() > 1.5 * short.sizes.mean()
    quantiles = np.linspace(0.05, 0.95, 10)
    assert np.quantile(cut.sizes, quantiles) == pytest.approx(np.quantile(short.sizes, quantiles))
    ends = (long.starts[:-1], long.starts[1:] - 1)
    first, last = (np.mean([a in kept for a, kept in zip(long.cited[end], sets(cut), strict=True)]) for end in ends)
    assert first == pytest.approx(last, abs=0.04)


def test_lowering_recall_keeps_that_share(years):
    graph = years[1].graph()
    thinned = thinning.with_recall(graph, 0.3, np.random.default_rng(0))
    assert len(thinned.cited) / len(graph.cited) == pytest.approx(0.3, abs=0.01)
    assert thinned.sizes.min() == 1


def test_distinct_sets_keeps_each_set_once(years):
    graph = thinning.with_recall(years[1].graph(), 0.3, np.random.default_rng(0))
    assert max(Counter(sets(graph)).values()) > 1
    assert sets(thinning.distinct_sets(graph)) == list(dict.fromkeys(sets(graph)))
