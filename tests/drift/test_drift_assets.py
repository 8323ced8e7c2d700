import shutil

import numpy as np
import pyarrow as pa
import pytest

from tests.driving import build
from ua_statute_platform.drift.comparison import IDENTITY, measure_drift
from ua_statute_platform.drift.tables import DRIFT_EMBEDDINGS, EMBEDDING_DRIFT, GROUP_DRIFT
from ua_statute_platform.errors import InputError
from ua_statute_platform.evaluation.tables import ARTICLE_METRICS
from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.orchestration import executing
from ua_statute_platform.orchestration.running import run
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store
from ua_statute_platform.synthetic.corpus import Corpus
from ua_statute_platform.synthetic.tables import decisions, edges, reworded_articles
from ua_statute_platform.text import inference, models

CORPUS = Corpus.plain(decisions=200, articles=100, reworded=3)
CHEAP = {"min_citations": 5, "protocols": "strict", "rankers": "degree,adamic_adar_candidate"}


@pytest.fixture(scope="module")
def small(tiny_model):
    return CHEAP | {"embedding_model": tiny_model, "drift_articles": 16, "drift_snippets": 6, "snippet_characters": 60}


@pytest.fixture(scope="module")
def original(tmp_path_factory, small):
    """Texts in 2010, 2015 and 2022, and only edges in 2024."""
    store = Store(Home.create(tmp_path_factory.mktemp("drift") / "home"))
    ingest(decisions(CORPUS, [2010, 2015, 2022]), store.home.root)
    ingest(edges(CORPUS, [2024]), store.home.root)
    build(store, "embedding_drift", **small)
    return store


@pytest.fixture
def built(original, tmp_path):
    return Store(Home.existing(shutil.copytree(original.home.root, tmp_path / "copy")))


def cached_bytes(store):
    return b"".join(file.read_bytes() for file in (store.home.cache / "embeddings").iterdir())


def test_the_real_model_finds_the_reworded_articles_within_its_error_rate(store, minilm):
    ingest(decisions(CORPUS, [2012, 2024]), store.home.root)
    build(store, "embedding_drift", **CHEAP, drift_articles=36, drift_snippets=10, snippet_characters=200)
    articles = store.read(EMBEDDING_DRIFT).to_pandas().set_index(IDENTITY)
    planted = articles.index.isin(reworded_articles(CORPUS))
    assert planted.sum() >= 2
    assert (~planted).sum() >= 20
    for flags in (articles.drifted, articles.net_drifted):
        assert flags[planted].all()
        assert flags[~planted].mean() <= 0.05
    assert (
        articles.words_from[planted].str.len().min() > 0
        and articles.words_to[~articles.drifted & ~articles.net_drifted].isna().all()
    )
    assert (articles.drift[planted] > articles.detectable_drift[planted]).all()
    assert 0 < store.summary("embedding_drift")["detectable_share"] < 1


def test_the_years_nearest_the_papers_stand_in_for_them(original):
    summary = original.summary("embedding_drift")
    assert (summary["year_from"], summary["year_to"]) == (2010, 2022)
    assert original.summary("drift_embeddings", 2010)["snippets"] == 16 * 6
    assert "edges" in original.summary("drift_embeddings", 2024)["note"]


def test_articles_carry_their_mrr_and_codes_add_up(original):
    articles = original.read(EMBEDDING_DRIFT).to_pandas().set_index(IDENTITY)
    metrics = original.read(ARTICLE_METRICS, 2022).to_pandas().query("ranker == 'adamic_adar_candidate'")
    assert list(articles.mrr_to) == list(metrics.set_index(IDENTITY).mrr[articles.index])
    whole, *codes = original.read(GROUP_DRIFT).to_pylist()
    assert whole["articles"] == whole["mrr_articles"] == len(articles) == sum(code["articles"] for code in codes)
    assert whole["mean_drift"] == pytest.approx(articles.drift.mean())


def test_any_two_years_can_be_compared_without_embedding(built, small):
    assert list(build(built, "embedding_drift", **small, drift_from=2015, drift_to=2010)) == ["embedding_drift"]
    found = measure_drift(2015, 2010, built.home.root)
    assert found.articles.equals(built.read(EMBEDDING_DRIFT))
    assert found.articles["drift"].to_pylist() == pytest.approx(
        measure_drift(2010, 2015, built.home.root).articles["drift"].to_pylist()
    )
    assert measure_drift(home=built.home.root, settings={"drift_ranker": "degree"}).mrr_source == "strict/degree"


def test_a_year_asked_for_is_never_swapped_for_another(built, small):
    build(built, "embedding_drift", **small, drift_to=2024)
    assert "2024 cannot be compared" in built.summary("embedding_drift")["note"]
    assert not built.read(EMBEDDING_DRIFT).num_rows
    with pytest.raises(InputError, match="2011 cannot be compared"):
        measure_drift(2011, 2022, built.home.root)


def test_one_embedded_year_is_a_note(built, small):
    build(built, "embedding_drift", **small, drift_years="2015")
    assert built.keys(DRIFT_EMBEDDINGS) == [2015]
    assert "at both ends" in built.summary("embedding_drift")["note"]


def test_years_embedded_differently_are_not_compared(built, small):
    run(built.home.root, [2022], "drift_embeddings", small | {"snippet": "opening"})
    with pytest.raises(InputError, match="different settings"):
        measure_drift(2010, 2022, built.home.root)


def test_years_embedded_in_different_arithmetic_are_not_compared(built, small, monkeypatch):
    monkeypatch.setattr(inference, "arithmetic", lambda *model: "cuda-float32")
    run(built.home.root, [2022], "drift_embeddings", small, force=True)
    with pytest.raises(InputError, match="run --force --select drift_embeddings"):
        measure_drift(2010, 2022, built.home.root)


def test_the_run_that_downloads_the_model_leaves_nothing_to_do(store, small, download, monkeypatch):
    monkeypatch.setattr(models, "_reach_hub", lambda name: download("a" * 40))
    monkeypatch.setattr(executing, "_parallel_years", lambda *arguments: 1)
    ingest([*edges(CORPUS, [2010]), *decisions(CORPUS, [2015])], store.home.root)
    settings = small | {"embedding_model": "some/model"}
    assert run(store.home.root, None, "drift_embeddings", settings).num_rows
    assert not run(store.home.root, None, "drift_embeddings", settings).num_rows


def test_a_withdrawn_decision_leaves_the_sample_and_only_its_successors_are_embedded(built, small, embedded):
    rows = built.read(DRIFT_EMBEDDINGS, 2010)
    sampled = rows["doc_id"].to_pylist()
    own = [np.float32(row["vector"]).tobytes() for row in rows.to_pylist() if row["doc_id"] == sampled[0]]
    assert all(vector in cached_bytes(built) for vector in own)
    withdrawal = {"doc_id": [sampled[0]], "status": [0], "date_publ": ["2025-01-01"], "synthetic": [True]}
    ingest(pa.table(withdrawal), built.home.root)
    assert not any(vector in cached_bytes(built) for vector in own)
    build(built, "drift_embeddings", **small)
    assert sampled[0] not in built.read(DRIFT_EMBEDDINGS, 2010)["doc_id"].to_pylist()
    assert len(embedded) < 16


def test_edges_alone_need_no_model(store):
    ingest(edges(CORPUS, [2012, 2024]), store.home.root)
    build(store, "embedding_drift", **CHEAP, embedding_model="/no such/folder")
    assert "note" in store.summary("embedding_drift")
