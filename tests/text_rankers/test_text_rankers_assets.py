import random
import re
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest

from tests.drift.conftest import tiny_model  # noqa: F401
from tests.driving import build
from ua_statute_platform.errors import InputError
from ua_statute_platform.evaluation.queries import as_query
from ua_statute_platform.evaluation.tables import TEXT_METRICS
from ua_statute_platform.extraction.citations import extract_citations
from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.ranking import choosing
from ua_statute_platform.ranking.text_ranker import TextRanker
from ua_statute_platform.store.configuration import load_settings
from ua_statute_platform.suggestion.suggesting import suggest
from ua_statute_platform.synthetic.corpus import Corpus
from ua_statute_platform.synthetic.tables import decisions, edges, statute_articles

YEAR = 2020
CORPUS = Corpus.plain(years=range(YEAR, YEAR + 1), decisions=400, articles=100)
NO_MODEL = "bm25,bm25_paper,similar_decisions,fusion"
SMALL = {"min_citations": 3, "text_sample": 200, "text_rankers": NO_MODEL}


def filled(store, statutes=True):
    ingest(decisions(CORPUS), store.home)
    if statutes:
        ingest(statute_articles(CORPUS), store.home)
    return store


def summary(store, **settings):
    build(store, "text_metrics", **SMALL | settings)
    return store.summary("text_metrics", YEAR)


def rankers(store):
    return set(store.read(TEXT_METRICS, YEAR)["ranker"].to_pylist())


def test_every_ranker_is_scored_and_fusion_adds_to_the_graph(store, tiny_model):  # noqa: F811
    found = summary(filled(store), text_rankers=f"{NO_MODEL},dense", embedding_model=tiny_model, dense_sample=5)
    build(store, "evaluation_metrics", min_citations=3, rankers="degree", protocols="strict")
    popularity = store.summary("evaluation_metrics", YEAR)["strict/degree/mrr"]
    assert all(found[f"strict/{name}/mrr"] > popularity for name in NO_MODEL.split(","))
    assert found["fusion_gain_over_ease"]["ci_low"] > 0
    assert (found["strict/decisions"], found["strict/dense/decisions"], found["coverage/in_force"]) == (200, 5, 1)
    assert "paper/bm25_paper/mrr" in found
    assert rankers(store) == {*NO_MODEL.split(","), "dense"}


def test_without_a_model_the_other_results_stay_and_the_next_run_tries_again(store, tmp_path):
    filled(store)
    (tmp_path / "empty").mkdir()
    for _ in range(2):
        with pytest.raises(InputError, match=r"embedding_model=FOLDER.*--set text_rankers=bm25$"):
            summary(store, text_rankers="bm25,dense", embedding_model=str(tmp_path / "empty"))
        assert rankers(store) == {"bm25"}


def test_without_statute_texts_the_rankers_that_need_none_still_run(store):
    found = summary(filled(store, statutes=False), text_rankers=f"{NO_MODEL},dense")
    assert rankers(store) == {"similar_decisions", "fusion"}
    assert "fetch codes" in found["strict/dense/note"]
    assert found["coverage/none"] == 1
    assert "fetch codes" in summary(store, text_rankers="bm25", text_sample=100)["note"]
    assert "too few decisions" in summary(store, min_decisions=1000)["note"]
    assert not rankers(store)


def test_a_year_of_edges_has_a_note_and_no_model(store):
    ingest(edges(CORPUS), store.home)
    assert "edges only" in summary(store)["note"]
    build(store, "similar_decisions", **SMALL)
    assert "too few" in store.summary("similar_decisions")["note"]


@pytest.mark.parametrize("twins_share_a_case", [True, False])
def test_a_decision_of_the_same_case_is_never_seen(store, twins_share_a_case):
    """Only a decision's twin tells what it cites."""
    rng, rows = random.Random(0), []
    for pair in range(150):
        words = " ".join("".join(rng.choices("бвгджзклмнпрстфх", k=9)) for _ in range(5))
        text = f"{words}. Керуючись ст.ст. {', '.join(map(str, rng.sample(range(100, 160), 3)))} ЦК України"
        for twin in range(2):
            case = f"{pair}/{0 if twins_share_a_case else twin}/20"
            rows.append({"doc_id": len(rows), "adjudication_date": f"{YEAR}-05-05", "cause_num": case, "text": text})
    # A word counts only where two training decisions hold it.
    rows += [row | {"doc_id": row["doc_id"] + len(rows)} for row in rows]
    ingest(pa.Table.from_pylist(rows), store.home)
    found = summary(store, text_rankers="similar_decisions,fusion")
    mrr = [found[f"strict/{name}/mrr"] for name in ("similar_decisions", "fusion")]
    assert max(mrr) < 0.15 if twins_share_a_case else min(mrr) > 0.6


def test_no_cited_number_is_left_in_any_synthetic_query():
    for row in next(decisions(CORPUS)).to_pylist():
        body = re.sub(r"ОСОБА_\d", "", row["text"].partition("ВСТАНОВИВ")[2])
        cited = {each.article for each in extract_citations(body, row["adjudication_date"])}
        assert not cited & set(re.findall(r"\d+(?:-\d+)?", as_query(body)))


def test_a_draft_without_citations_gets_those_of_similar_decisions(store):

    build(filled(store), "similar_decisions", "suggestion_model", **SMALL)
    row = next(decisions(CORPUS)).to_pylist()[0]
    cited = {(each.code, each.article) for each in extract_citations(row["text"], row["adjudication_date"])}
    first = suggest(as_query(row["text"]), date=f"{YEAR}-06-01", home=store.home.root).to_pylist()[0]
    assert (first["code"], first["article"]) in cited
    assert str(row["doc_id"]) in first["because"]
    with pytest.warns(UserWarning, match="no good match"):
        assert not len(suggest("lorem \ud800", home=store.home.root))


@pytest.mark.parametrize("reads_citations", [False, True])
def test_a_new_ranker_needs_only_its_class_and_is_shown_no_answer(store, monkeypatch, reads_citations):
    shown = []

    class Peeking(TextRanker):
        def fit(self, training):
            parts = training.examples.graph, training.citations().decisions
            self.cases = np.concatenate([part.cases for part in parts])
            assert all(training.examples.texts)

        def score(self, queries):
            assert not np.isin(queries.graph.cases, self.cases).any()
            shown.append(len(queries.graph.cited))
            return queries.graph.matrix().toarray()

    Peeking.reads_citations = reads_citations
    monkeypatch.setattr(choosing, "ranker_class", lambda name: Peeking)
    found = summary(filled(store, statutes=False), text_rankers="bm25")
    assert found["strict/bm25/mrr"] < 0.1
    assert any(shown) == reads_citations


def test_loading_settings_checks_rankers_without_importing_them():
    code = """
import sys
from ua_statute_platform.store.configuration import load_settings
load_settings(overrides={"text_rankers": "dense", "study_rankers": "ease", "blend_sample": 5})
sys.exit("numba" in sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)
    with pytest.raises(InputError, match=r"text_rankers.*choose from bm25,"):
        load_settings(overrides={"text_rankers": "bm26"})
