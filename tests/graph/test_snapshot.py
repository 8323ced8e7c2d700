from datetime import date

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.graph.plain import edge_table, graph_of, random_rows
from ua_statute_platform.graph import counts
from ua_statute_platform.graph.articles import Article
from ua_statute_platform.graph.counts import YearCounts, count_cocitations, weigh_cocitations
from ua_statute_platform.graph.edges import graph_from_edges
from ua_statute_platform.graph.hashing import stable_hashes
from ua_statute_platform.graph.settings import SnapshotSettings
from ua_statute_platform.graph.snapshot import sample_mask, take_snapshot
from ua_statute_platform.graph.storage import decision_rows

DAY = date(2020, 1, 1)


def test_articles_are_chosen_before_decisions_and_only_once():
    graph = graph_of([[0, 1, 2], [0, 1, 2, 5], [3, 4], [0, 3], [0, 1, 2, 3, 6], [6]], 7)
    snapshot = take_snapshot(graph, SnapshotSettings(min_citations=2, max_cited=4))
    assert [int(article.number) for article in snapshot.articles] == [0, 1, 2, 3, 6]
    assert snapshot.ids.to_pylist() == ["0", "1"]
    assert snapshot.degrees.tolist() == [2, 2, 2, 0, 0]


def test_the_most_cited_articles_are_kept_with_ties_by_name():
    snapshot = take_snapshot(graph_of([[4, 1, 2, 3], [4, 0]], 5), SnapshotSettings(min_citations=1, max_articles=3))
    assert [int(article.number) for article in snapshot.articles] == [0, 1, 4]


def test_the_constitution_is_left_out_unless_asked_for():
    edges = edge_table([(1, DAY, "Конституція", "1996", "55"), (2, DAY, "ЦК", "2003", "1")])
    assert graph_from_edges(edges).ids.to_pylist() == ["2"]
    assert len(graph_from_edges(edges, SnapshotSettings(include_constitution=True)).articles) == 2


def test_integer_ids_sort_as_numbers_before_other_ids():
    ids = ["b", "100", "9", "-3", "a10", "a9", "99999999999999999999"]
    graph = graph_from_edges(edge_table([(doc_id, DAY, "X", "", "1") for doc_id in ids]))
    assert graph.ids.to_pylist() == ["-3", "9", "100", "99999999999999999999", "a10", "a9", "b"]


def test_the_graph_does_not_depend_on_the_order_or_types_of_the_rows():
    rows = random_rows(0)
    by_id = sorted(rows)
    chunked = [edge_table([(int(row[0]), *row[1:]) for row in by_id[:101]]), edge_table(by_id[101:])]
    assert decision_rows(graph_from_edges(edge_table(rows))) == decision_rows(graph_from_edges(chunked))


def test_a_case_stays_in_one_fold_and_folds_are_even():
    edges = edge_table([(i, DAY, "X", "", "1") for i in range(6000)])
    numbers = [f"{i // 3}/20" + " " * (i % 2) if i < 3000 else [None, "", " "][i % 3] for i in range(6000)]
    graph = graph_from_edges(edges.append_column("cause_num", pa.array(numbers)))
    assert (graph.folds[:3000].reshape(-1, 3) == graph.folds[:3000:3, None]).all()
    assert len(set(graph.cases)) == 1000 + 3000
    assert np.abs(np.bincount(graph.folds[3000:]) - 600).max() < 80


@given(st.lists(st.text(), min_size=2))
def test_hashes_follow_their_definition(texts):
    def plain(text, state=0xCBF29CE484222325):
        for byte in text.encode():
            state = (state ^ byte) * 0x100000001B3 % 2**64
        for shift, factor in [(30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)]:
            state = (state ^ state >> shift) * factor % 2**64
        return state

    assert stable_hashes(pa.array(texts)[1:]).tolist() == [plain(text) for text in texts[1:]]


def test_a_smaller_sample_lies_inside_a_larger():
    graph = graph_from_edges(edge_table(random_rows(0)))
    small, large = sample_mask(graph, 10), sample_mask(graph, 50)
    assert (small.sum(), large.sum(), (small & large).sum()) == (10, 50, 10)


@pytest.mark.parametrize("dense_up_to", [0, 100])
def test_counts_are_the_product_of_the_matrix_with_itself(dense_up_to, monkeypatch):
    monkeypatch.setattr(counts, "MAX_DENSE_ARTICLES", dense_up_to)
    monkeypatch.setattr(counts, "STRIP", 5)
    graph = graph_from_edges(edge_table(random_rows(1)))
    matrix, weights = graph.matrix().toarray(), np.linspace(0, 1, len(graph))
    assert (count_cocitations(graph) == matrix.T @ matrix).all()
    assert np.allclose(weigh_cocitations(graph, weights), matrix.T * weights @ matrix)

    vocabulary = [graph.articles[7], Article("never", "", "1"), graph.articles[2]]
    short = matrix[graph.sizes <= 4][:, [7, 0, 2]] * [1, 0, 1]
    assert (YearCounts.of(graph, 4).with_vocabulary(vocabulary) == short.T @ short).all()


@pytest.mark.parametrize(("stated", "rate", "used"), [(50, 1, 50), (50, 0.5, 25), (50, 0.001, 2), (2, 0.1, 2)])
def test_min_citations_follows_the_sampling_rate_down_to_a_floor(stated, rate, used):
    assert SnapshotSettings(min_citations=stated).for_sample(rate).min_citations == used
