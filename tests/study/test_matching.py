"""The pieces that make years alike, each against a plain version."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.study_truth import years_of
from ua_statute_platform.graph.edges import graph_from_edges
from ua_statute_platform.graph.graph import Graph
from ua_statute_platform.study.near_duplicates import first_of_their_kind
from ua_statute_platform.study.ranges import collapse_ranges
from ua_statute_platform.study.shortening import shortened, shortest_sizes
from ua_statute_platform.study.strata import Matching, Trait, stratify
from ua_statute_platform.study.years import ordinary_years, pooled_into_periods
from ua_statute_platform.synthetic.corpus import Corpus

SETS = st.lists(st.sets(st.integers(1, 14), min_size=1, max_size=9), min_size=1, max_size=15)


def graph_of(sets):
    rows = [
        {"doc_id": doc_id, "adjudication_date": 0, "code": code or "A", "edition": "", "article": number}
        for doc_id, own in enumerate(sets)
        for code, _, number in (str(each).rpartition(" ") for each in own)
    ]
    table = pa.Table.from_pylist(rows)
    return graph_from_edges(table.set_column(1, "adjudication_date", table[1].cast(pa.int32())))


def sets_of(graph):
    names = [f"{each.code} {each.number}".removeprefix("A ") for each in graph.articles]
    return [{names[place] for place in graph.cited[start:end]} for start, end in pairwise(graph.starts)]


@given(SETS)
def test_a_run_becomes_its_first_article(sets):
    assert sets_of(collapse_ranges(graph_of(sets))) == [{str(n) for n in own if n - 1 not in own} for own in sets]


def test_runs_keep_within_a_code_and_know_inserted_articles():
    cited = {"9", "B 10", "172", "172-4", "172-5", "173", "3 bis", "C x", "C y"}
    assert sets_of(collapse_ranges(graph_of([cited]))) == [cited - {"172-5", "173"}]


def test_the_two_ends_of_a_range_that_others_spell_out_are_that_range():
    collapsed = sets_of(collapse_ranges(graph_of([{5, 9}, {5, 8}, *[set(range(5, 10))] * 20])))
    assert collapsed[:3] == [{"5"}, {"5", "8"}, {"5"}]


@given(SETS, st.integers(1, 15))
def test_near_duplicates_are_those_of_a_plain_scan(sets, most):
    graph, kept = graph_of(sets), []
    for row in np.argsort(graph.cases):
        longer = {other: max(len(sets[row]), len(sets[other])) for other in kept}
        if not any(len(sets[row] & sets[other]) >= max(size - 2, min(size, 3)) for other, size in longer.items()):
            kept.append(row)
    assert first_of_their_kind(graph, most)[0].tolist() == kept[:most]


@given(SETS, SETS)
def test_joined_graphs_keep_their_citations(first, second):
    graphs = [graph_of(first), graph_of(second)]
    assert sets_of(Graph.joined(graphs)) == sets_of(graphs[0]) + sets_of(graphs[1])


def test_strata_part_only_what_moves_and_draws_hold_it_equal():
    rng, period, ordinary = np.random.default_rng(0), np.repeat(np.arange(8), 2000), np.arange(8) < 7
    steady, cases = rng.integers(30, size=len(period)), rng.integers(2**63, size=len(period), dtype=np.uint64)
    waving = (rng.random(len(period)) < np.array([0.1, 0.3, 0.5, 0.6, 0.5, 0.3, 0.1, 0])[period]).astype(np.int64)
    assert stratify([Trait(steady)], period, ordinary).max() == 0
    matching = Matching.of(stratify([Trait(steady), Trait(waving)], period, ordinary), period, ordinary)
    draws = [matching.draws(place, cases, most=2) for place in range(8)]
    assert len({frozenset(Counter(waving[rows]).items()) for own in draws for rows in own}) == 1
    assert matching.size == pytest.approx(1000, rel=0.1)
    assert (len(draws[0]), draws[7]) == (2, [])


def test_cutting_gives_long_decisions_the_sizes_of_short_ones():
    corpus = Corpus.plain(years=range(2007, 2009), decisions=3000, articles=100, import_year=2007)
    long, short = (year.graph() for year in years_of(corpus))
    cut = shortened(long, shortest_sizes([long.sizes, short.sizes]))
    assert all(after <= before for after, before in zip(sets_of(cut), sets_of(long), strict=True))
    quantiles = np.linspace(0.05, 0.95, 10)
    assert np.quantile(cut.sizes, quantiles) == pytest.approx(np.quantile(short.sizes, quantiles))


def test_only_thin_years_are_pooled_and_no_decision_is_lost():
    thin, thick = (years_of(Corpus.plain(years=range(2006, 2027), decisions=size, articles=100)) for size in (200, 500))
    periods = pooled_into_periods(thin)
    assert [(each.year, each.last_year) for each in periods[:2]] == [(2006, 2006), (2007, 2008)]
    assert sum(each.decisions for each in periods) == sum(each.decisions for each in thin)
    assert len(ordinary_years(periods)) >= 10
    assert pooled_into_periods(thick) == thick and len(pooled_into_periods(thick, 7)) == 3
