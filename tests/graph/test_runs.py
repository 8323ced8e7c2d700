"""TREC files and `score`, against trec_eval."""

import gzip
import json
import random

import pyarrow as pa
import pytest
import pytrec_eval

import ua_statute_platform as ua
from tests.driving import ua_statute
from ua_statute_platform.evaluation import evaluating, run_reading

EDGES = ua.synthetic_edges(ua.SyntheticCorpus(decisions=300, articles=120), years=[2024])
EDGES = pa.concat_tables(EDGES)
SMALL = {"min_citations": 3}


def by_trec_eval(qrels, run):
    with qrels.open(encoding="utf-8") as judged, run.open(encoding="utf-8") as ranked:
        judged, ranked = pytrec_eval.parse_qrel(judged), pytrec_eval.parse_run(ranked)
    found = pytrec_eval.RelevanceEvaluator(judged, {"recip_rank", "success"}).evaluate(ranked)
    return [
        sum(each[name] for each in found.values()) / len(judged) for name in ("recip_rank", "success_1", "success_10")
    ]


def by_score(qrels, run):
    values = {row["metric"]: row["value"] for row in ua.score(qrels, run).metrics.to_pylist()}
    return [values[name] for name in ("mrr", "hit_at_1", "hit_at_10")]


@pytest.mark.parametrize("protocol", ["strict", "forward", "paper"])
def test_each_written_rank_is_one_that_its_ties_allow_and_trec_eval_agrees(tmp_path, protocol):
    rankers = ["ease(lambda=5)", "common_neighbours", "degree"]
    ranks = ua.evaluate(EDGES, protocol, rankers, SMALL, trec=tmp_path, predictions=True).to_pandas()
    files = [tmp_path / f"{name}.run" for name in rankers]
    scored = (
        ua.score(tmp_path / "qrels.txt", files).ranks.to_pandas().rename(columns={"run": "ranker", "rank": "place"})
    )
    both = ranks.merge(scored, on=["ranker", "query_id"], validate="1:1")
    assert len(both) == len(ranks) == len(scored)
    assert both["place"].between(both["above"] + 1, both["above"] + both["tied"] + 1).all()
    for file in files:
        assert by_score(tmp_path / "qrels.txt", file) == pytest.approx(by_trec_eval(tmp_path / "qrels.txt", file))


def test_score_gives_evaluates_interval_and_tests_pairs(tmp_path):
    EDGES.to_pandas().to_parquet(edges := tmp_path / "edges.parquet")
    options = ["--ranker", "ease,random", "--set", "min_citations=3", "--json"]
    ours = json.loads(ua_statute("evaluate", edges, *options, "--trec", tmp_path, "--ranks", tmp_path / "r.csv").stdout)
    files = [tmp_path / name for name in ("qrels.txt", "random.run", "ease.run")]
    scored = json.loads(ua_statute("score", *files, "--json").stdout)
    assert scored["queries"] == ours["predictions"] == ((tmp_path / "r.csv").read_text().count("\n") - 1) / 2
    assert scored["runs"]["ease"]["mrr_ci"] == pytest.approx(ours["rankers"]["ease"]["mrr_ci"], abs=1e-3)
    assert scored["runs"]["random"]["mrr"] == pytest.approx(ours["rankers"]["random"]["mrr"], abs=0.01)
    (pair,) = scored["comparisons"]
    assert (pair["run"], pair["rival"]) == ("ease", "random") and pair["ci_low"] > 0 and pair["p_value"] < 0.01


def test_ids_do_not_depend_on_the_settings_and_odd_names_stay_one_field(tmp_path):
    odd = EDGES.to_pandas().drop(columns="edition").assign(code=lambda rows: 'an "act"/ ' + rows["code"].astype(str))
    lines = []
    for least in (3, 8):
        ua.evaluate(odd, "strict", ["degree"], {"min_citations": least}, trec=tmp_path)
        lines.append(set((tmp_path / "qrels.txt").read_text("utf-8").splitlines()))
    assert lines[1] < lines[0] and {len(line.split()) for line in lines[0]} == {4}


@pytest.mark.parametrize("seed", range(5))
def test_any_run_is_scored_as_trec_eval_does_however_it_is_saved(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    judged = {f"q{q}": {f"д{d}": rng.choice([0, 1, 2]) for d in rng.sample(range(30), 3)} for q in range(40)}
    ranked = {f"q{q}": {f"д{d}": rng.randint(0, 5) / 2 for d in rng.sample(range(30), 20)} for q in range(5, 45)}
    lines = [f"{q} Q0 {d} 0 {value} x" for q, found in ranked.items() for d, value in found.items()]
    rng.shuffle(lines)
    qrels, run = tmp_path / "qrels", tmp_path / "plain.run"
    qrels.write_text("".join(f"{q} 0 {d} {value}\n" for q, found in judged.items() for d, value in found.items()))
    run.write_text("\n".join(lines))
    untidy = "\r\n\r\n".join(f" {line} ".replace(" ", "\t ") for line in lines)
    (tmp_path / "windows.txt").write_text(untidy, "utf-16")
    (tmp_path / "packed.run.gz").write_bytes(gzip.compress(untidy.encode("utf-8-sig")))
    (tmp_path / "nested.json").write_text(json.dumps(ranked))
    monkeypatch.setattr(run_reading, "BLOCK_BYTES", 1000)
    for name in ("plain.run", "windows.txt", "packed.run.gz", "nested.json"):
        assert by_score(qrels, tmp_path / name) == pytest.approx(by_trec_eval(qrels, run))


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("a Q0 x 1 2 t\n\na Q0 y 1\n", "line 3 has 4 fields"),
        ("a Q0 x 1 high t", "high"),
        ("a Q0 x 1 nan t", "NaN"),
        ("a Q0 x 1 2 t\na Q0 x 2 1 t", "lists x twice for the query a"),
        ("b Q0 x 1 2 t", "none is in both"),
        ("\n", "is empty"),
    ],
)
def test_a_run_that_cannot_be_scored_is_refused_with_the_cause(tmp_path, lines, cause):
    (tmp_path / "qrels").write_text("a 0 x 1")
    (tmp_path / "run").write_text(lines)
    with pytest.raises(ua.InputError, match=cause):
        ua.score(tmp_path / "qrels", tmp_path / "run")


def test_a_run_that_finds_nothing_scores_nothing(tmp_path):
    (tmp_path / "qrels").write_text("a 0 x 1")
    (tmp_path / "run").write_text("a Q0 y 1 2 t")
    assert by_score(tmp_path / "qrels", tmp_path / "run") == [0, 0, 0]


def test_a_failure_or_a_huge_run_leaves_no_file(tmp_path, monkeypatch):
    class Failing(ua.LinearRanker):
        def weigh(self, training):
            raise ValueError("no")

    with pytest.raises(ua.InputError, match=r"Failing failed at .*test_runs\.py"):
        ua.evaluate(EDGES, "strict", ["degree", Failing], SMALL, trec=tmp_path)
    monkeypatch.setattr(evaluating, "MOST_RUN_LINES", 1000)
    with pytest.raises(ua.InputError, match="set sample or trec_depth lower"):
        ua.evaluate(EDGES, "strict", ["degree"], SMALL, trec=tmp_path)
    assert not list(tmp_path.iterdir())
