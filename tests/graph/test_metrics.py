import numpy as np
import pytest

from tests.graph.plain import edge_table, random_rows
from ua_statute_platform.evaluation.breakdowns import Breakdown, standard_breakdowns
from ua_statute_platform.evaluation.intervals import estimate_mean, paired_difference
from ua_statute_platform.evaluation.metrics import article_table, metric_table, prediction_units
from ua_statute_platform.evaluation.running import RankerResult
from ua_statute_platform.graph.edges import graph_from_edges
from ua_statute_platform.ranking.ranks import Ranks


def test_tied_ranks_are_worth_their_mean_over_every_order():
    ranks = Ranks(np.array([0, 2, 2]), np.array([0, 0, 3]))
    assert ranks.reciprocal() == pytest.approx([1, 1 / 3, (1 / 3 + 1 / 4 + 1 / 5 + 1 / 6) / 4])
    assert ranks.hit(3).tolist() == [1, 1, 0.25]
    assert ranks.losing_ties().reciprocal() == pytest.approx([1, 1 / 3, 1 / 6])


def test_every_group_has_the_mean_and_interval_of_its_own_predictions():
    edges = edge_table(random_rows(0))
    kinds = [[int(doc_id) % 3 or None for doc_id in edges["doc_id"].to_pylist()]]
    graph = graph_from_edges(
        edges.append_column("justice_kind", kinds).append_column(
            "judgment_code", [[int(each) % 2 for each in edges["doc_id"].to_pylist()]]
        )
    )
    ranks = Ranks(*np.random.default_rng(0).integers(12, size=(2, len(graph.cited)), dtype=np.int16))
    bins = Breakdown(["bin=a", "bin=b"], np.resize([0, 1, -1], len(graph.articles)).astype(np.int16))
    table = metric_table("p", "r", [ranks], prediction_units(graph), standard_breakdowns(graph, bins))
    rows = {(row["group"], row["metric"]): row for row in table.to_pylist()}

    codes, kind = np.array([graph.articles[a].code for a in graph.cited]), np.repeat(graph.justice_kinds, graph.sizes)
    groups = {"all": kind >= 0, "code=A": codes == "A", "code=B": codes == "B"}
    groups |= {"justice_kind=1": kind == 1, "justice_kind=2": kind == 2}
    groups |= {f"bin={name}": graph.cited % 3 == at for at, name in enumerate("ab")}
    form = np.repeat(graph.facets["form"].to_pylist(), graph.sizes)
    groups |= {f"form={name}": form == name for name in "01"}
    assert {group for group, _ in rows} == set(groups)
    for group, inside in groups.items():
        assert rows[group, "mrr"]["predictions"] == inside.sum()
        assert rows[group, "mrr"]["value"] == pytest.approx(ranks.reciprocal()[inside].mean())
        assert rows[group, "hit_at_5"]["value"] == pytest.approx(ranks.hit(5)[inside].mean())
    overall = estimate_mean(ranks.reciprocal(), np.repeat(graph.cases, graph.sizes))
    assert [rows["all", "mrr"][name] for name in ("value", "ci_low", "ci_high")] == pytest.approx(overall)
    by_article = [ranks.reciprocal()[graph.cited == article].mean() for article in range(len(graph.articles))]
    assert article_table("p", "r", RankerResult(graph, [ranks]))["mrr"].to_pylist() == pytest.approx(by_article)


@pytest.mark.parametrize("cases", [200, 20_000])
def test_an_interval_is_as_wide_as_its_cases_warrant_however_often_each_repeats(cases):
    values = np.random.default_rng(0).random(cases)
    _, low, high = estimate_mean(np.repeat(values, 9), np.repeat(np.arange(cases), 9))
    assert high - low == pytest.approx(2 * 1.96 * values.std() / cases**0.5, rel=0.1)


def test_one_case_gives_no_interval():
    assert estimate_mean([0, 1], ["a", "a"]) == (0.5, None, None)
    assert paired_difference([0, 1], [0, 0], ["a", "a"]).p_value is None


def test_a_paired_comparison_finds_a_small_steady_gain_and_few_false_ones():
    random, cases = np.random.default_rng(0), np.arange(100)
    shared = random.normal(size=100)
    gain = paired_difference(shared + random.normal(0.05, 0.05, 100), shared, cases)
    assert gain.p_value < 0.01
    assert 0 < gain.low < 0.05 < gain.high
    alarms = [paired_difference(*random.normal(size=(2, 100)), cases).p_value < 0.05 for _ in range(300)]
    assert 0.02 < np.mean(alarms) < 0.09
