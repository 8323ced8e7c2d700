import pickle
from dataclasses import replace

import numpy as np
import pytest

from tests.graph.plain import edge_table, random_rows
from ua_statute_platform.evaluation import running, scoring
from ua_statute_platform.evaluation.edge_list import evaluate
from ua_statute_platform.evaluation.protocols import FORWARD, PAPER_SPLIT, STRICT
from ua_statute_platform.evaluation.scoring import rank_hidden
from ua_statute_platform.evaluation.settings import EvaluationSettings
from ua_statute_platform.graph.edges import graph_from_edges
from ua_statute_platform.ranking.blend.neighbours import NEAREST, TIME_SCALE, Neighbours
from ua_statute_platform.ranking.blend.network import Network
from ua_statute_platform.ranking.blend.ranker import Blend
from ua_statute_platform.ranking.catalogue import GRAPH_RANKERS
from ua_statute_platform.ranking.ease import Ease, ease_weights
from ua_statute_platform.ranking.ranker import Training

GRAPH = graph_from_edges(edge_table(random_rows(0)))
SETTINGS = EvaluationSettings(min_citations=4)


def test_ease_is_each_article_s_ridge_regression_on_the_others():
    matrix = GRAPH.matrix().toarray()
    weights = ease_weights(Training.of(GRAPH).counts, 7.0)
    for article in range(matrix.shape[1]):
        others = np.delete(matrix, article, axis=1)
        ridge = np.linalg.solve(others.T @ others + 7 * np.eye(others.shape[1]), others.T @ matrix[:, article])
        assert weights[:, article] == pytest.approx(np.insert(ridge, article, 0))


def test_ease_fits_from_weighted_counts_alone():
    ease = Ease()
    ease.fit(Training(GRAPH.articles, Training.of(GRAPH).counts * 0.3))
    assert rank_hidden(ease, GRAPH).reciprocal().mean() > 0.4


@pytest.mark.parametrize("protocol", [STRICT, FORWARD, PAPER_SPLIT], ids=lambda protocol: protocol.name)
def test_changing_the_scored_decisions_changes_no_fitted_model(protocol, monkeypatch):
    def models_of_first_split(snapshot):
        models = {}

        def recording(ranker, *arguments):
            models[type(ranker).__name__] = pickle.dumps(ranker)
            return rank_hidden(ranker, *arguments)

        monkeypatch.setattr(scoring, "rank_hidden", recording)
        running.run_protocol(snapshot, replace(protocol, splits=lambda _: [split]), list(GRAPH_RANKERS), SETTINGS)
        assert len(models) == len(GRAPH_RANKERS)
        return models

    def citing_otherwise(which):
        shifted = snapshot.renumbered(np.roll(np.arange(len(snapshot.articles), dtype=np.int32), 3), snapshot.articles)
        return replace(snapshot, cited=np.where(np.repeat(which, snapshot.sizes), shifted.cited, snapshot.cited))

    snapshot = protocol.snapshot(GRAPH, SETTINGS)
    split = protocol.splits(snapshot)[0]
    models = models_of_first_split(snapshot)
    assert models_of_first_split(citing_otherwise(split.scored)) == models
    retrained = models_of_first_split(citing_otherwise(split.trained))
    assert [name for name in models if retrained[name] == models[name]] == ["Random"]


@pytest.mark.parametrize(("graph", "min_citations", "times"), [("korea", 10, 1.75), ("germany", 5, 1)])
def test_blend_leads_on_real_graphs(reference_data, graph, min_citations, times):
    rankers = ["adamic_adar", "adamic_adar_candidate", "ease", "blend"]
    table = evaluate(reference_data / f"graphs/{graph}.parquet", "forward", rankers, {"min_citations": min_citations})
    *adamic_adars, ease, blend = (row["value"] for row in table.to_pylist() if row["metric"] == "mrr")
    assert blend >= times * max(adamic_adars)
    assert blend >= ease > max(adamic_adars)


@pytest.mark.parametrize("decisions", [1, 2, 5])
@pytest.mark.parametrize("looks_ahead", [False, True])
def test_blend_ranks_from_next_to_no_training(decisions, looks_ahead):
    blend = Blend()
    blend.fit(Training.of(GRAPH.take(np.arange(decisions)), looks_ahead))
    assert len(rank_hidden(blend, GRAPH)) == len(GRAPH.cited)


def test_neighbours_vote_by_cosine_and_nearness_in_time():
    known = GRAPH.take(np.arange(NEAREST - 1))
    neighbours, contexts = Neighbours.among(known), GRAPH.take(np.array([3, 70]))
    matrix, rarities, dates = neighbours.decisions.matrix().toarray(), neighbours.rarities, neighbours.decisions.dates
    votes = neighbours.votes(contexts)
    for row, (context, day) in enumerate(zip(contexts.matrix().toarray(), contexts.dates, strict=True)):
        squared = (matrix @ (context * rarities)) ** 2 / (matrix @ rarities) / (context @ rarities)
        moment = ((dates < day).sum() + (dates <= day).sum()) // 2
        timely = np.exp(-np.abs(np.arange(len(known)) - moment) / (TIME_SCALE * len(known) + 1))
        assert votes[:2, row] == pytest.approx(np.stack([squared, squared * timely]) @ matrix, rel=1e-4)


def test_the_network_s_gradients_match_finite_differences():
    random = np.random.default_rng(0)
    features, right = random.normal(size=(6, 4, 3)), np.eye(4, dtype=bool)[random.integers(4, size=6)]
    weights = [random.normal(size=shape) for shape in [(3, 5), (5, 4), (4, 1)]]
    network = Network(np.zeros(3), np.ones(3), weights, [random.normal(size=size) for size in (5, 4, 1)])
    loss = -network.log_chances(features)[right].mean()
    for parameter, gradient in zip(network.weights + network.biases, network.gradients(features, right), strict=True):
        for at in np.ndindex(parameter.shape):
            parameter[at] += 1e-7
            assert (-network.log_chances(features)[right].mean() - loss) / 1e-7 == pytest.approx(gradient[at], abs=1e-4)
            parameter[at] -= 1e-7
