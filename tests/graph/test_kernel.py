import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.graph.plain import above_and_tied, graph_of, ranks_by_weights
from ua_statute_platform.evaluation.scoring import rank_hidden
from ua_statute_platform.ranking import kernel
from ua_statute_platform.ranking.kernel import rank_by_prior, rank_by_weights
from ua_statute_platform.ranking.ranks import rank_cited

WEIGHTS = {
    "whole numbers, so many ties": lambda random, shape: random.poisson(0.4, shape).astype(float),
    "ties that rounding hides": lambda random, shape: random.poisson(0.7, shape) / 10,
    "either sign": lambda random, shape: random.normal(size=shape),
    "all negative": lambda random, shape: -1.0 - random.poisson(1, shape),
    "hubs, so panels are skipped": lambda random, shape: (
        random.poisson(300 / random.permutation(shape[0]).clip(1) ** 1.5, shape) / 3
    ),
    "rows that swamp the others": lambda random, shape: (
        random.poisson(1, shape) * 0.1 * 1e7 ** random.integers(3, size=(shape[0], 1))
    ),
    "all zero": lambda random, shape: np.zeros(shape),
}


def some_sets(random, articles, decisions=12):
    sets = [random.choice(articles, random.integers(1, min(articles, 7) + 1), replace=False) for _ in range(decisions)]
    return [sets[twin].tolist() for twin in random.integers(decisions, size=decisions + 4)]


def pairs(counts):
    return list(zip(*(row.tolist() for row in counts), strict=True))


@pytest.mark.parametrize("kind", WEIGHTS)
@given(seed=st.integers(0, 2**32), articles=st.sampled_from([2, 5, 63, 64, 65, 200]), hidden_votes=st.booleans())
def test_kernel_ranks_as_a_plain_loop(kind, seed, articles, hidden_votes):
    random = np.random.default_rng(seed)
    weights, sets = WEIGHTS[kind](random, (articles, articles)), some_sets(random, articles)
    graph = graph_of(sets, articles)
    found = rank_by_weights(weights, graph.starts, graph.cited, hidden_votes)
    assert pairs(found) == ranks_by_weights(weights, sets, hidden_votes)


def test_a_vocabulary_of_several_bands_split_into_many_tasks(monkeypatch):
    monkeypatch.setattr(kernel, "DECISIONS_PER_TASK", 3)
    random, articles = np.random.default_rng(0), 64 * 64 + 70
    weights = np.outer(random.integers(1, 4, articles), random.poisson(20, articles)).astype(float)
    sets = [*some_sets(random, articles), random.choice(articles, 40, replace=False).tolist()]
    graph = graph_of(sets, articles)
    assert pairs(rank_by_weights(weights, graph.starts, graph.cited, False)) == ranks_by_weights(weights, sets, False)


def test_decisions_that_cite_nothing_give_no_predictions():
    graph = graph_of([[0, 1], [2, 3], [0, 1, 2]], 4)
    weights = np.arange(16.0).reshape(4, 4)
    for kept, sets in [([1, 1, 0, 0, 0, 0, 0], [[0, 1]]), ([0] * 7, [])]:
        thinned = graph.keep_citations(np.array(kept, bool))
        found = rank_by_weights(weights, thinned.starts, thinned.cited, False)
        assert pairs(found) == ranks_by_weights(weights, sets, False)


@given(seed=st.integers(0, 2**32), articles=st.integers(2, 40))
def test_scores_that_ignore_the_context_rank_as_a_plain_loop(seed, articles):
    random = np.random.default_rng(seed)
    sets = some_sets(random, articles)
    graph = graph_of(sets, articles)
    scores = random.choice([-np.inf, 0, 0.3, 0.1 + 0.2, 0.3001, 7, np.inf], (len(sets), articles))

    def plain(rows):
        listed = zip(rows, map(sorted, sets), strict=True)
        return [
            above_and_tied(row[hidden], np.delete(row, cited).tolist()) for row, cited in listed for hidden in cited
        ]

    by_text = rank_cited(scores, graph)
    assert pairs([by_text.above, by_text.tied]) == plain(scores)
    assert pairs(rank_by_prior(scores[0], graph.starts, graph.cited)) == plain([scores[0]] * len(sets))


@pytest.mark.parametrize("as_published", [False, True])
def test_any_ranker_is_ranked_as_a_linear_one(as_published, monkeypatch):
    monkeypatch.setattr("ua_statute_platform.ranking.ranks.SCORES_PER_BATCH", 300)
    random = np.random.default_rng(1)
    weights, sets = random.poisson(0.5, (30, 30)).astype(float), some_sets(random, 30)

    class Summing:
        def score(self, contexts):
            return contexts.matrix() @ weights

    found = rank_hidden(Summing(), graph_of(sets, 30), as_published)
    plain = ranks_by_weights(weights, sets, as_published)
    assert pairs([found.above, found.tied]) == [(a + t, 0) if as_published else (a, t) for a, t in plain]
