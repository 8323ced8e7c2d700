import json
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.driving import ua_statute
from tests.graph.plain import edge_table, figures, random_rows
from ua_statute_platform.errors import InputError
from ua_statute_platform.evaluation.edge_list import evaluate
from ua_statute_platform.graph.edges import graph_from_edges

BASELINES = ["common_neighbours", "adamic_adar", "adamic_adar_candidate", "degree", "random"]
ROWS = random_rows(0)
EDGES = edge_table(ROWS)
FEW = {"min_citations": 4}


def values(table, metric="mrr"):
    return {row["ranker"]: row for row in table.to_pylist() if row["metric"] == metric and row["group"] == "all"}


@pytest.mark.parametrize("protocol", ["strict", "forward", "paper", "paper-fixed", "paper-split"])
def test_each_protocol_follows_its_definition(protocol):
    graph = graph_from_edges(EDGES)
    fold_of = dict(zip(map(int, graph.ids.to_pylist()), graph.folds, strict=True))
    cited = Counter((day.year, code, number) for _, day, code, number in {(*row[:3], row[4]) for row in ROWS})
    fixed = {(code, "", n) for _, code, n in cited if min(cited[2020, code, n], cited[2021, code, n]) >= 4}
    table = evaluate(EDGES, protocol, BASELINES, {**FEW, "fixed_years": "2020,2021"})
    for ranker in BASELINES:
        mrr, hit = values(table)[ranker], values(table, "hit_at_3")[ranker]
        plain = figures(ROWS, protocol, ranker, 4, fold_of, fixed if protocol == "paper-fixed" else None)
        assert (mrr["decisions"], mrr["predictions"], mrr["value"], hit["value"]) == pytest.approx(plain), ranker


@pytest.mark.parametrize("graph", ["korea", "germany"])
@pytest.mark.parametrize("protocol", ["paper", "forward"])
def test_real_graphs_give_the_expected_figures(reference_data, graph, protocol):
    stated = json.loads((reference_data / "graphs/expected.json").read_text())[graph]
    expected, path = stated[protocol], reference_data / f"graphs/{graph}.parquet"
    table = evaluate(path, protocol, list(expected["rankers"]), {"min_citations": stated["min_citations"]})
    for ranker, metrics in expected["rankers"].items():
        for metric, value in metrics.items():
            row = values(table, metric)[ranker]
            assert row["value"] == pytest.approx(value, abs=1e-8)
            assert all(row[size] == expected[size] for size in ("decisions", "articles", "predictions"))


def test_a_sample_limits_what_is_scored():
    rows = values(evaluate(EDGES, "strict", ["degree", "blend"], {**FEW, "sample": 30, "blend_sample": 12}))
    assert (rows["degree"]["decisions"], rows["blend"]["decisions"]) == (30, 12)


FEW_ROWS = edge_table(random_rows(0, decisions=40))
ONE_CASE = FEW_ROWS.append_column("cause_num", pa.repeat("1/20", len(FEW_ROWS)))


@pytest.mark.parametrize(
    ("edges", "arguments", "message"),
    [
        (EDGES, ("strict", None, {"min_citations": 10_000}), "too few decisions: 0 cite"),
        (EDGES.slice(0, 0), ("strict", None, FEW), "holds no citation"),
        (EDGES, ("lax", None, FEW), "unknown protocol 'lax'"),
        (EDGES, ("strict", ["adamic"], FEW), "unknown ranker 'adamic'"),
        (EDGES, ("strict", ["no_such_module:Ranker"], FEW), "cannot be loaded"),
        (EDGES, ("strict", ["json:JSONDecoder"], FEW), "methods fit"),
        (EDGES, ("paper-fixed", None, FEW | {"fixed_years": "2012,2024"}), "in 2012 and 2024"),
        (EDGES, ("strict", None, FEW | {"min_rivals": 100}), "too few rivals"),
        (EDGES, ("strict", None, {"min_cited": 9, "max_cited": 3}), "greater than max_cited"),
        (EDGES.drop_columns("adjudication_date"), ("forward", None, FEW), "needs a date"),
        (ONE_CASE, ("strict", None, {"min_citations": 1}), "too few cases"),
    ],
)
def test_what_cannot_be_evaluated_says_why(edges, arguments, message):
    with pytest.raises(InputError, match=message):
        evaluate(edges, *arguments)


def test_edges_without_dates_serve_the_protocols_that_need_none():
    undated = evaluate(EDGES.drop_columns("adjudication_date"), "strict", ["ease", "blend"], FEW)
    assert values(undated)["ease"] == values(evaluate(EDGES, "strict", ["ease"], FEW))["ease"]
    assert 0 < values(undated)["blend"]["value"] < 1


def test_the_command_prints_the_same_figures_and_counts_what_it_skips(tmp_path):
    path = tmp_path / "my [edges].parquet"
    pq.write_table(edge_table([*ROWS, (None, *ROWS[0][1:])]), path)
    arguments = ["evaluate", path, "--protocol", "paper", "--ranker", "degree", "--set", "min_citations=4"]
    done = ua_statute(*arguments, "--json", "--breakdowns")
    report = json.loads(done.stdout)
    degree = report["rankers"]["degree"]
    found = (report["decisions"], report["predictions"], degree["mrr"], degree["hit_at_3"])
    assert found == pytest.approx(figures(ROWS, "paper", "degree", 4))
    assert degree["groups"]["code=A"]["predictions"] + degree["groups"]["code=B"]["predictions"] == found[1]
    assert report["skipped_rows"] == 1
    assert "published figures" in done.stderr
    assert f"{degree['mrr']:.3f}" in ua_statute(*arguments).stdout
