from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cosine

from ua_statute_platform.drift.findings import find_drift
from ua_statute_platform.drift.permutation import Samples, detectable_drift, permute_articles, permute_group
from ua_statute_platform.evaluation.intervals import holm

DIMENSIONS = 16


def direction(rng, length=1.0):
    vector = rng.normal(size=DIMENSIONS)
    return length * vector / np.linalg.norm(vector)


def draw(rng, shift=0, sizes=(15, 15)):
    """An article's vectors around a topic of its own, the later ones shifted."""
    topic = direction(rng, 4)
    before, after = (topic + rng.normal(size=(size, DIMENSIONS)) / 4 for size in sizes)
    return Samples(before, after + shift, [str(doc_id) for doc_id in rng.integers(10**12, size=sum(sizes))])


def findings(samples, mrr=(), codes=("ЦК",)):
    articles = [(codes[place % len(codes)], "2003", str(place)) for place in range(len(samples))]
    found = find_drift(dict(zip(articles, samples, strict=True)), (2012, 2024), 0.05, dict(zip(articles, mrr)))  # noqa: B905
    return found.articles.to_pandas(), found.groups.to_pandas().set_index("group")


@pytest.mark.parametrize("seed", range(5))
def test_shuffling_agrees_with_trying_every_split(seed):
    rng = np.random.default_rng(seed)
    samples = draw(rng, direction(rng, seed / 5), sizes=(4, 6))
    pooled = np.concatenate([samples.before, samples.after])
    splits = [list(first) for first in combinations(range(10), 4)]
    drifts = np.array([cosine(pooled[first].mean(0), np.delete(pooled, first, 0).mean(0)) for first in splits])
    (result,) = permute_articles([samples], error_rate=0.001)
    assert result.drift == pytest.approx(drifts[0])
    assert result.noise_floor == pytest.approx(drifts.mean(), rel=0.05)
    assert result.p_value == pytest.approx(np.mean(drifts >= drifts[0]), rel=0.35)


def test_p_values_of_unchanged_articles_are_uniform_and_their_drift_is_the_floor():
    rng = np.random.default_rng(0)
    drifts, floors, p_values = np.transpose(permute_articles([draw(rng, sizes=(10, 20)) for _ in range(1000)], 0.05))
    for level in (0.05, 0.5):
        assert np.mean(p_values <= level) == pytest.approx(level, abs=3 * (level * (1 - level) / 1000) ** 0.5)
    assert drifts.mean() == pytest.approx(floors.mean(), rel=0.05)


def test_one_changed_article_among_500_survives_the_correction():
    rng = np.random.default_rng(1)
    articles, _ = findings([draw(rng, direction(rng, 1.5))] + [draw(rng) for _ in range(499)])
    assert list(articles.index[articles.drifted]) == [0]


def test_boilerplate_does_not_drift():
    same = np.tile(direction(np.random.default_rng(0)), (12, 1))
    articles, groups = findings([Samples(same, same, [f"{place} {row}" for row in range(24)]) for place in range(6)])
    assert list(articles.p_value) == list(articles.net_p_value) == [1] * 6
    assert groups.p_value["all"] == 1


def test_a_change_of_style_is_the_corpus_drift_and_net_drift_sees_past_it():
    rng = np.random.default_rng(2)
    style = direction(rng, 1.5)
    own = [direction(rng, 1.5) for _ in range(8)] + [0] * 32
    articles, groups = findings([draw(rng, style + shift) for shift in own])
    assert articles.drifted.all()
    assert list(articles.index[articles.net_drifted]) == list(range(8))
    assert groups.p_value["all"] < 0.001
    assert groups.drift["all"] > 20 * groups.noise_floor["all"]


def test_a_style_that_moves_articles_unequally_is_no_drift_of_their_own():
    rng = np.random.default_rng(6)
    style = direction(rng, 2)
    own = [direction(rng, 3) for _ in range(4)] + [0] * 56
    articles, _ = findings([draw(rng, style + rng.normal(size=DIMENSIONS) / 8 + shift) for shift in own])
    assert list(articles.index[articles.net_drifted]) == list(range(4))


def test_a_code_that_moves_is_told_from_one_that_does_not():
    rng = np.random.default_rng(3)
    shift = direction(rng, 0.5)
    _, groups = findings([draw(rng, shift * (place % 2)) for place in range(20)], codes=("КК", "ЦК"))
    assert groups.p_value["code=ЦК"] < 0.05 < groups.p_value["code=КК"]
    assert list(groups.articles) == [20, 10, 10]


def test_articles_that_share_their_decisions_do_not_fake_a_corpus_drift():
    rng = np.random.default_rng(4)
    results = [permute_group([draw(rng)] * 10) for _ in range(100)]
    assert sum(result.p_value <= 0.05 for result in results) <= 10
    drift, floor, _ = np.mean(results, axis=0)
    assert drift == pytest.approx(floor, rel=0.15)


def test_the_link_to_mrr_is_found_where_there_is_one():
    rng = np.random.default_rng(5)
    sizes = np.linspace(0, 2, 30)
    samples = [draw(rng, direction(rng, size)) for size in sizes]
    linked = findings(samples, [(0.5, 0.5 - size / 10) for size in sizes])[1].loc["all"]
    unlinked = findings(samples, [(0.5, later) for later in rng.random(30)])[1].loc["all"]
    too_few = findings(samples, [(0.5, later) for later in rng.random(9)])[1].loc["all"]
    assert linked.mrr_ci_low < linked.mrr_correlation < linked.mrr_ci_high < -0.8
    assert linked.mrr_p_value < 0.001
    assert unlinked.mrr_ci_low < 0 < unlinked.mrr_ci_high
    assert too_few.mrr_articles == 9
    assert np.isnan(too_few.mrr_correlation)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=20))
def test_holm_rejects_what_stepping_down_rejects(p_values):
    rejected = []
    for rank, p_value in enumerate(sorted(p_values)):
        if p_value * (len(p_values) - rank) > 0.3:
            break
        rejected.append(p_value)
    assert sorted(np.array(p_values)[holm(p_values) <= 0.3]) == rejected


@pytest.mark.parametrize(("snippets", "dimensions"), [(30, 40), (15, 10)])
def test_the_stated_least_drift_is_found_about_four_times_in_five(snippets, dimensions):
    rng, middle = np.random.default_rng(0), np.eye(dimensions)[0]

    def samples(drift):
        moved = middle * (1 - drift) + np.eye(dimensions)[1] * np.sqrt(1 - (1 - drift) ** 2)
        return Samples(
            *(each + rng.normal(0, 0.6 / dimensions**0.5, (snippets, dimensions)) for each in (middle, moved))
        )

    least = np.median([detectable_drift(samples(0), 0.005) for _ in range(5)])
    found = [
        np.mean([each.p_value <= 0.005 for each in permute_articles([samples(drift) for _ in range(60)], 0.3)])
        for drift in (least / 3, least)
    ]
    assert found[0] < 0.4 and 0.65 < found[1] < 0.97
