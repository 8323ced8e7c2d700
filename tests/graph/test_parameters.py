"""Rankers with parameters, as classes and instances, over seeds, and tried one at a time in a home."""

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ua_statute_platform as ua
from tests.driving import build
from tests.platform.small import small_home, withdraw
from ua_statute_platform.ranking.names import parse_name, plain_name
from ua_statute_platform.store.settings import split_list

EDGES = pa.concat_tables(ua.synthetic_edges(ua.SyntheticCorpus(decisions=200, articles=100), years=[2024]))
SMALL = {"min_citations": 3}
COUNTING = """
import ua_statute_platform as ua

def note(name):
    with open("fits.txt", "a") as file:
        print(name, file=file)

class Power(ua.LinearRanker):
    def __init__(self, k=1):
        self.k = k
    def weigh(self, training):
        note(self.k)
        return training.cocitations ** self.k

class Length(ua.TextRanker):
    def fit(self, training):
        note("text")
        self.degrees = training.examples.graph.degrees
    def score(self, queries):
        return [self.degrees * len(text) for text in queries.texts]
"""


class Noisy(ua.LinearRanker):
    def __init__(self, noise=1.0, seed=0):
        self.noise, self.seed = noise, seed

    def weigh(self, training):
        assert not hasattr(self, "weights")
        return training.cocitations + self.noise * np.random.default_rng(self.seed).random(training.counts.shape)


def mrr(rankers, **settings):
    return (
        ua.evaluate(EDGES, "strict", rankers, SMALL | settings).to_pandas().query("metric == 'mrr'").set_index("ranker")
    )


@given(
    st.dictionaries(
        st.sampled_from(["a", "k", "lambda_"]),
        st.integers() | st.booleans() | st.none() | st.text("ab, ()=.'lambda", max_size=9),
    )
)
def test_a_name_is_read_back_whole_and_is_one_item_of_a_list(parameters):
    name = plain_name(f"my.module:Svd ( {', '.join(f'{key} = {value!r}' for key, value in parameters.items())} )")
    assert parse_name(name) == ("my.module:Svd", parameters) and plain_name(name) == name
    if not set("()") & set("".join(map(str, parameters.values()))):
        assert split_list(f"ease, {name},degree") == ["ease", name, "degree"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("ease(50)", "name each parameter"),
        ("ease(lambda=50", "name each parameter"),
        ("ease(lambda=print(1))", "name each parameter"),
        ("ease(k=5)", "has no parameter k: it takes lambda"),
        ("degree(k=5)", "it takes none"),
        ("ease(lambda=-1)", "lambda cannot be -1"),
        ("blend(seed=big)", "seed cannot be 'big'"),
        ("fusion", "give them with --texts"),
    ],
)
def test_a_wrong_name_is_refused_with_the_cause(name, cause):
    with pytest.raises(ua.InputError, match=cause):
        mrr([name])


def test_a_name_a_class_and_an_instance_give_the_same():
    instance = Noisy(noise=3)
    found = mrr([Noisy, instance, f"{__name__}:Noisy(noise=3)", "ease(lambda = 1e9)", "common_neighbours"])["value"]
    assert found["Noisy(noise=3,seed=0)"] == found[f"{__name__}:Noisy(noise=3)"] != found["Noisy"]
    assert found["ease(lambda=1000000000.0)"] == pytest.approx(found["common_neighbours"], abs=0.01)
    assert list(mrr({"mine": instance, "theirs": "degree"}).index) == ["mine", "theirs"]


def test_seeds_give_the_mean_and_the_spread_of_single_runs():
    singles = mrr({str(seed): Noisy(seed=seed) for seed in range(3)})
    together = mrr([Noisy, "degree"], seeds=3)
    assert together["value"]["Noisy"] == pytest.approx(singles["value"].mean())
    assert together["seed_sd"]["Noisy"] == pytest.approx(singles["value"].std()) and singles["value"].std() > 0
    assert np.isnan(together["seed_sd"]["degree"]) and together["predictions"].nunique() == 1


def test_a_trial_computes_only_its_ranker_and_keeps_the_others(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "counting.py").write_text(COUNTING)
    store, fits = small_home(tmp_path / "home"), tmp_path / "fits.txt"

    def after(**settings):
        fits.write_text("")
        build(store, "evaluation_metrics", "fixed_metrics", "text_metrics", **settings)
        return set(fits.read_text().split()), ua.export("metrics", store.home).to_pandas()

    _, own = after()
    assert after(rankers="counting:Power(k=2)")[0] == {"2"}
    assert after(text_rankers="counting:Length", rankers="counting:Power(k=2)")[0] == {"text"}
    fitted, tried = after(rankers="counting:Power(k=3),counting:Power(k=2)", text_rankers="counting:Length")
    assert fitted == {"3"} and tried["ranker"].nunique() == own["ranker"].nunique() + 3
    assert tried[~tried["ranker"].str.contains(":")].reset_index(drop=True).equals(own)
    ranks = ua.export("predictions", store.home, years=[2021], protocols=["strict"]).to_pandas()
    stated = tried.query("year == 2021 and protocol == 'strict' and group == 'all' and metric == 'mrr'")
    assert ranks.groupby("ranker")["reciprocal_rank"].mean().to_dict() == pytest.approx(
        dict(zip(stated["ranker"], stated["value"], strict=True))
    )

    (tmp_path / "counting.py").write_text(COUNTING.replace("** self.k", "** self.k + 1"))
    fitted, edited = after(rankers="counting:Power(k=2)")
    assert fitted == {"2"} and "counting:Power(k=3)" not in set(edited["ranker"])
    withdraw(store, ranks["doc_id"][0])
    assert ranks["doc_id"][0] not in ua.export("predictions", store.home)["doc_id"].to_pylist()
    assert after(rankers="counting:Power(k=2)")[0] == {"2"}
    assert set(after()[1]["ranker"]) == set(own["ranker"])
