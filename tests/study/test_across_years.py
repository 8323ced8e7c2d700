"""Cells of the staleness matrix, windows and fixed sets against a plain loop, and the advice drawn from them."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise, permutations
from math import exp

import numpy as np
import pyarrow as pa
import pytest

from benchmarks.study_truth import SETTINGS, years_of
from ua_statute_platform.study.fixed_sets import evaluate_fixed_sets
from ua_statute_platform.study.retraining import model_ageing, retraining_advice
from ua_statute_platform.study.settings import FixedSetSettings
from ua_statute_platform.study.staleness import measure_staleness
from ua_statute_platform.study.tables import TRAINING_WINDOWS
from ua_statute_platform.study.years import between_reforms, ordinary_years
from ua_statute_platform.synthetic.corpus import Corpus

CHOSEN = {"study_rankers": ("common_neighbours",), "rankers": ("degree",), "fixed_years": (2016, 2019)}


@pytest.fixture(scope="module")
def years():
    """Around the reform of December 2017, and without 2017."""
    made = years_of(Corpus(years=range(2015, 2020), decisions=150, articles=100))
    return [replace(year, settings=SETTINGS.model_copy(update=CHOSEN)) for year in made if year.year != 2017]


@pytest.fixture(scope="module")
def measured(years):
    return measure_staleness(years, years[0].settings)


def cited(years, year, identity="edition"):
    graph = next(each for each in years if each.year == year).graph()
    names = [article if identity == "edition" else (article.code, article.number) for article in graph.articles]
    return [{names[place] for place in graph.cited[start:end]} for start, end in pairwise(graph.starts)]


def frequent(decisions):
    return {article for article, count in Counter(each for own in decisions for each in own).items() if count >= 10}


def plain_cell(years, weights, year, identity="edition"):
    counts, seen = Counter(), set()
    for other, weight in weights.items():
        for own in cited(years, other, identity):
            seen |= own
            for pair in permutations(own, 2):
                counts[pair] += weight
    vocabulary = frequent(cited(years, year, identity))
    reciprocal, known = [], []
    for own in (own & vocabulary for own in cited(years, year, identity)):
        for hidden in own if len(own) >= 3 else ():
            score, *rivals = (sum(counts[s, v] for s in own - {hidden}) for v in [hidden, *(vocabulary - own)])
            tied = np.isclose(rivals, score, rtol=1e-9, atol=0)
            above = np.sum((np.array(rivals) > score) & ~tied)
            reciprocal.append(np.mean(1 / (above + 1 + np.arange(tied.sum() + 1))))
            known.append(hidden in seen)
    return pytest.approx([np.mean(reciprocal), np.mean(known), len(reciprocal)])


@pytest.mark.parametrize(("identity", "trained", "year"), [("edition", 2016, 2018), ("number", 2019, 2015)])
def test_a_cell_is_what_a_plain_loop_gives(years, measured, identity, trained, year):
    cell = measured.matrix.to_pandas().set_index(["identity", "train_year", "year"]).loc[identity, trained, year]
    assert cell[["mrr", "coverage", "predictions"]].tolist() == plain_cell(years, {trained: 1}, year, identity)
    assert cell["ci_low"] < cell["mrr"] < cell["ci_high"]


@pytest.mark.parametrize(
    ("training", "weights"),
    [
        ("window=3", {2018: 1, 2016: 1}),
        ("window=all", {2018: 1, 2016: 1, 2015: 1}),
        ("recency=0.5", {2018: exp(-0.5), 2016: exp(-1.5), 2015: exp(-2)}),
    ],
)
def test_windows_and_weights_count_calendar_years_before_the_scored_one(years, measured, training, weights):
    windows = measured.windows.to_pandas().set_index(["training", "year"])
    assert windows.loc[(training, 2019), ["mrr", "coverage", "predictions"]].tolist() == plain_cell(
        years, weights, 2019
    )
    assert windows.loc[(training, 2019), "years"] == len(weights)
    assert ("window=1", 2018) not in windows.index


def test_a_strict_fixed_set_loses_the_renumbered_codes_and_a_period_keeps_them(years):
    results = evaluate_fixed_sets(years, FixedSetSettings(**CHOSEN))
    found = {row["protocol"]: row for row in results.coverage if row["year"] == 2016}
    assert list(found) == ["paper-fixed", "strict-fixed", "strict-fixed-2015-2016"]
    for protocol, identity in (("paper-fixed", "number"), ("strict-fixed", "edition")):
        fixed = frequent(cited(years, 2016, identity)) & frequent(cited(years, 2019, identity))
        kept = [len(own & fixed) for own in cited(years, 2016, identity) if len(own & fixed) >= 3]
        assert (found[protocol]["articles"], found[protocol]["decisions"]) == (len(fixed), len(kept))
        assert found[protocol]["coverage"] == pytest.approx(sum(kept) / sum(map(len, cited(years, 2016))))
    assert found["strict-fixed"]["coverage"] < 0.8 * found["strict-fixed-2015-2016"]["coverage"]


def test_periods_are_found_from_the_editions_cited_and_small_years_set_no_standard():
    years = years_of(Corpus(decisions=600, articles=100, dip_year=2021))
    assert [(period[0].year, period[-1].year) for period in between_reforms(years)] == [
        (2007, 2012),
        (2013, 2017),
        (2018, 2026),
    ]
    years[0] = replace(years[0], flagged=True)
    assert {year.year for year in years} - {year.year for year in ordinary_years(years)} == {2007, 2021}


@pytest.mark.parametrize(
    ("planted", "expected", "unexpected"),
    [
        ({"turnover": 0.3}, "Retrain every year", "renumbering"),
        ({"renumberings": True}, "Retrain at once after a renumbering", "every"),
    ],
)
def test_the_advice_follows_what_ages_the_model(planted, expected, unexpected):
    years = years_of(Corpus.plain(years=range(2014, 2021), decisions=3000, **planted))
    measured = measure_staleness(years, SETTINGS)
    (advice,) = retraining_advice(model_ageing(measured.matrix, years), measured.windows, years, 0.05).values()
    assert expected in advice
    assert unexpected not in advice


@pytest.mark.parametrize(("years", "advice"), [(5, "Retrain every year"), (4, "There are too few years")])
def test_advice_on_retraining_needs_five_years(years, advice):
    ageing = pa.table({"ranker": ["a"], "age": [2], "across_reform": [False], "years": [years], "kept": [0.5]})
    assert retraining_advice(ageing, TRAINING_WINDOWS.schema.empty_table(), [], 0.05)["a"].startswith(advice)


def test_a_renumbering_is_judged_against_models_of_the_same_age():
    kept = {(False, 2): 0.99, (False, 9): 0.6, (True, 2): 0.97, (True, 9): 0.58, (True, 18): 0.3}
    rows = [{"ranker": "a", "across_reform": a, "age": age, "years": 5, "kept": k} for (a, age), k in kept.items()]
    advice = retraining_advice(pa.Table.from_pylist(rows), TRAINING_WINDOWS.schema.empty_table(), [], 0.05)["a"]
    assert "Renumberings cost little: a model 2 years old keeps 97% across one, and 99% otherwise." in advice
