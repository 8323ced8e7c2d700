"""`evaluate` with texts: in other languages, and on real Korean decisions."""

import random

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import ua_statute_platform as ua
from tests.drift.conftest import tiny_model  # noqa: F401
from tests.graph.plain import graph_of
from ua_statute_platform.evaluation.queries import as_query
from ua_statute_platform.ranking import similar_decisions as similar
from ua_statute_platform.ranking.similarity import SimilarityIndex
from ua_statute_platform.store.home import HOME_VARIABLE

SCRIPTS = {
    "Italian": "abcdeilmnorst",
    "Greek": "αβγδεζηθικλμ",
    "Chinese": "合同侵权责任婚姻继承刑事",
    "Thai": "กขคงจฉิีุ่้า",
}
SMALL = {"min_citations": 2}


def corpus(letters, gap=" "):
    """Each article has a word of its own, and a decision holds the words of those that it cites."""
    rng = random.Random(0)
    words = ["".join(rng.choices(letters, k=7)) for _ in range(60)]
    cited = [rng.sample(range(60), 4) for _ in range(300)]
    edges = [(place, 2000 + place // 30, "Act", number + 1) for place, own in enumerate(cited) for number in own]
    texts = [gap.join(words[number] for number in own) for own in cited]
    return (
        pd.DataFrame(edges, columns=["decision_id", "year", "code", "article"]),
        pd.DataFrame({"doc_id": range(300), "text": texts}),
        pd.DataFrame({"code": "Act", "article": range(1, 61), "text": words}),
    )


def mrr(table):
    return {row["ranker"]: row["value"] for row in table.to_pylist() if row["metric"] == "mrr"}


@pytest.mark.parametrize(("language", "protocol"), list(zip(SCRIPTS, ["strict", "forward"] * 2, strict=True)))
def test_the_text_finds_what_the_citations_cannot(language, protocol):
    edges, texts, _ = corpus(SCRIPTS[language], " " if language in ("Italian", "Greek") else "")
    found = mrr(ua.evaluate(edges, protocol, None, SMALL, texts=texts))
    assert found["ease"] < 0.15 and min(found["similar_decisions"], found["fusion"]) > 0.7


def test_blend_reads_the_texts_that_it_is_given():
    edges, texts, _ = corpus(SCRIPTS["Italian"])
    without, given = (mrr(ua.evaluate(edges, "forward", ["blend"], SMALL, texts=each)) for each in (None, texts))
    assert without["blend"] < 0.15 and given["blend"] > 0.7


def test_a_foreign_citation_loses_its_number():
    assert as_query("ex art. 2043 c.c. del 1942, 제750조", ["2043", "750-2"]) == "ex art. c.c. del 1942, 제 조"


def test_a_ranker_that_reads_the_answer_off_the_text_finds_none():
    class Reading(ua.TextRanker):
        def fit(self, training):
            self.numbers = [article.number for article in training.statutes.articles]

        def score(self, queries):
            return [[number in text.split() for number in self.numbers] for text in queries.texts]

    edges, texts, _ = corpus(SCRIPTS["Italian"])
    texts["text"] += edges.groupby("decision_id")["article"].agg(lambda own: "".join(f" art. {each}" for each in own))
    found = mrr(ua.evaluate(edges, "strict", [Reading, "random"], SMALL, texts=texts))
    assert found["Reading"] == pytest.approx(found["random"])


def test_the_centroid_ranker_is_its_plain_definition(tiny_model, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setenv(HOME_VARIABLE, str(tmp_path))
    edges, _, statutes = corpus("абвгдеклмнопрст")
    settings = SMALL | {"embedding_model": tiny_model, "exact_embeddings": True}
    found = ua.evaluate(edges, "strict", ["centroid"], settings, statutes=statutes, predictions=True).to_pandas()
    vectors = ua.Encoder(tiny_model, exact=True).passages([f"\n{text}" for text in statutes["text"]])
    cited = edges.groupby("decision_id")["article"].agg(lambda own: [each - 1 for each in own])
    agree = []
    for row in found.itertuples():
        own, hidden = cited[int(row.doc_id)], int(row.article) - 1
        scores = vectors @ vectors[[each for each in own if each != hidden]].mean(axis=0)
        agree.append(abs(np.sum(np.delete(scores, own) > scores[hidden]) - row.above) <= row.tied + 1)
    assert np.mean(agree) > 0.98 and found["above"].nunique() > 20


def test_the_text_model_equals_its_plain_definition():
    rng = np.random.default_rng(0)
    known = graph_of([sorted(rng.choice(12, 3, replace=False)) for _ in range(40)], 12)
    counts, asked = (sparse.csr_array(rng.poisson(0.5, (rows, 30)).astype("f4")) for rows in (40, 5))
    index = SimilarityIndex.fit(counts)
    vectors, queries, cited = index.vectors.toarray(), index.queries(asked).toarray(), known.matrix().toarray()
    weights = (queries @ vectors.T) ** 3
    voted = weights / weights.sum(axis=1, keepdims=True) @ cited
    centroids = queries @ (vectors.T @ cited / np.linalg.norm(vectors.T @ cited, axis=0))
    ridge = queries @ np.linalg.solve(vectors.T @ vectors + np.eye(vectors.shape[1]), vectors.T @ cited)
    plain = similar.LOG_VOTE_WEIGHT * np.log(voted + similar.VOTE_FLOOR) + similar.VOTE_WEIGHT * voted
    plain += similar.CENTROID_WEIGHT * centroids / centroids.max(axis=1, keepdims=True)
    plain += similar.RIDGE_WEIGHT * np.arcsinh(30 * ridge)
    assert similar.TextModel(known, counts, False).scores(asked) == pytest.approx(plain, abs=2e-3)


def test_texts_of_other_decisions_are_refused():
    edges, texts, _ = corpus(SCRIPTS["Italian"])
    with pytest.raises(ua.InputError, match="no text is of a decision of the snapshot"):
        ua.evaluate(edges, "strict", ["fusion"], SMALL, texts=texts.assign(doc_id=texts["doc_id"] + 1000))


def test_on_real_korean_decisions_the_text_alone_beats_adamic_adar(reference_data):
    edges, texts = (reference_data / f"graphs/{name}.parquet" for name in ("korea", "korea_texts"))
    found = mrr(ua.evaluate(edges, "forward", ["adamic_adar", "similar_decisions"], {"min_citations": 10}, texts=texts))
    assert found["similar_decisions"] > 0.26 > found["adamic_adar"]
