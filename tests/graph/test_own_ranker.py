import json
import re
import sys
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

from tests.driving import build, ua_statute
from tests.graph.plain import edge_table, random_rows
from ua_statute_platform.errors import InputError
from ua_statute_platform.evaluation.edge_list import evaluate
from ua_statute_platform.evaluation.protocols import PROTOCOLS
from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.ranking.ranker import LinearRanker

EDGES = edge_table(random_rows(0))
FEW = {"min_citations": 4, "fixed_years": [2020, 2021]}
EXAMPLE = re.search(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/rankers.md").read_text("utf-8"), re.S)[1]


class Constant:
    def fit(self, training):
        pass

    def score(self, contexts):
        return np.full((len(contexts), len(contexts.articles)), 0.7)


class Counting(LinearRanker):
    def weigh(self, training):
        return training.counts.T


class NotANumber(Constant):
    def score(self, contexts):
        return super().score(contexts) * np.nan


class Transposed(Constant):
    def score(self, contexts):
        return super().score(contexts).T


class Sparse(Constant):
    def score(self, contexts):
        return contexts.matrix()


def mrr(protocol, *rankers):
    return [row["value"] for row in evaluate(EDGES, protocol, rankers, FEW).to_pylist() if row["metric"] == "mrr"]


@pytest.fixture
def example(tmp_path, monkeypatch):
    (tmp_path / "recent.py").write_text(EXAMPLE, "utf-8")
    monkeypatch.chdir(tmp_path)
    yield tmp_path / "recent.py"
    sys.modules.pop("recent", None)


def test_a_constant_scorer_gets_exactly_the_random_mrr_under_strict():
    constant, random = mrr("strict", f"{__name__}:Constant", "random")
    assert constant == random


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_the_documented_ranker_goes_through_every_protocol(example, protocol):
    recent, random = mrr(protocol, "recent:RecentPairs", "random")
    assert len(EXAMPLE.splitlines()) <= 20
    assert recent > 1.2 * random


@pytest.mark.parametrize("protocol", ["strict", "paper"])
def test_a_linear_ranker_s_diagonal_never_votes(protocol):
    counting, common_neighbours = mrr(protocol, f"{__name__}:Counting", "common_neighbours")
    assert counting == common_neighbours


@pytest.mark.parametrize(("name", "message"), [("NotANumber", "NaN"), ("Transposed", "shape"), ("Sparse", "dense")])
def test_scores_that_cannot_be_ranked_are_refused(name, message):
    with pytest.raises(InputError, match=message):
        mrr("strict", f"{__name__}:{name}")


def test_the_command_finds_a_ranker_in_the_working_directory(example, monkeypatch):
    # As for the installed command, Python itself must not put the working directory on its path.
    monkeypatch.setenv("PYTHONSAFEPATH", "1")
    pq.write_table(EDGES, "edges.parquet")
    done = ua_statute(
        "evaluate", "edges.parquet", "--ranker", "recent:RecentPairs", "--set", "min_citations=4", "--json"
    )
    assert [json.loads(done.stdout)["rankers"]["recent:RecentPairs"]["mrr"]] == mrr("strict", "recent:RecentPairs")


def test_editing_a_ranker_makes_its_results_out_of_date(example, store):
    def built():
        return build(store, "evaluation_metrics", rankers="recent:RecentPairs", protocols="strict", min_citations=4)

    ingest(EDGES, store.home)
    built()
    before = store.summary("evaluation_metrics", 2020)["strict/recent:RecentPairs/mrr"]
    assert not built()
    example.write_text(EXAMPLE.replace("return contexts", "return -contexts"), "utf-8")
    assert built() == {"evaluation_metrics": [2020, 2021]}
    assert store.summary("evaluation_metrics", 2020)["strict/recent:RecentPairs/mrr"] < before


FAULTY = """\
import os, sys
import numpy as np
{top}

class Mine:
    def __init__(self):
        {init}

    def fit(self, training):
        {fit}

    def score(self, contexts):
        {score}
        return contexts.matrix().toarray()
"""
LINES = {"top": 3, "init": 7, "fit": 10, "score": 13}


def rewrite(file, **statements):
    file.write_text(FAULTY.format(**dict.fromkeys(LINES, "pass") | statements), "utf-8")


@pytest.mark.parametrize("place", LINES)
@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("1 / 0", "ZeroDivisionError: division by zero"),
        ("sys.exit(0)", "it called sys.exit(0)"),
        ("np.linalg.inv(np.zeros((2, 2)))", "LinAlgError: Singular matrix"),
        ("import no_such_library", "ModuleNotFoundError: No module named 'no_such_library'"),
        ("1 +* 2", "SyntaxError: invalid syntax"),
    ],
)
def test_a_failing_ranker_is_named_with_its_file_and_line(example, place, statement, cause):
    rewrite(example, **{place: statement})
    with pytest.raises(InputError) as raised:
        mrr("strict", "recent:Mine")
    assert re.fullmatch(rf"ranker recent:Mine .* at .*recent.py, line {LINES[place]}\b.*", str(raised.value))
    assert str(raised.value).endswith(cause)


def test_a_failure_outside_the_ranker_s_lines_points_at_its_class(example):
    rewrite(example, init="pass\n    def __init__(self, depth): pass")
    with pytest.raises(InputError, match=r"recent:Mine failed at .*recent.py, line 5: TypeError.*depth"):
        mrr("strict", "recent:Mine")


def test_a_failure_in_the_user_s_other_file_points_there(example):
    example.with_name("recent_parts.py").write_text("def fail():\n    raise KeyError(7)\n", "utf-8")
    rewrite(example, fit="import recent_parts; recent_parts.fail()")
    with pytest.raises(InputError, match=r"recent_parts.py, line 2, in fail: KeyError: 7"):
        mrr("strict", "recent:Mine")


@pytest.mark.parametrize(("asset", "setting"), [("evaluation_metrics", "rankers"), ("staleness", "study_rankers")])
def test_a_failing_ranker_is_named_by_each_asset_that_runs_it(example, store, asset, setting):
    rewrite(example, fit="len(training.decisions)" if asset == "staleness" else "sys.exit('no')")
    ingest(EDGES, store.home)
    with pytest.raises(InputError, match=r"recent:Mine failed at .*recent.py, line 10, in fit"):
        build(store, asset, min_citations=4, **{setting: "recent:Mine"})


def test_what_a_ranker_prints_goes_to_standard_error(example, capfd):
    rewrite(example, **dict.fromkeys(LINES, "print('noise'); os.write(1, b'raw noise')"))
    mrr("strict", "recent:Mine")
    print("results")
    out, err = capfd.readouterr()
    assert out == "results\n"
    assert err.count("raw noise") == err.count("noise\n") == 1 + 3 * 5
