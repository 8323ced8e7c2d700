import json

import pytest

from tests.driving import build
from ua_statute_platform.errors import InputError
from ua_statute_platform.qa import tables
from ua_statute_platform.qa.benchmark import qa

ASSETS = "housing_metrics", "housing_answers"


@pytest.fixture(autouse=True)
def _few_states(monkeypatch):
    monkeypatch.setattr(tables, "STATES", ("new york", "ohio", "utah"))


def names(plan):
    return {asset.removeprefix("housing_") for asset in plan}


def test_there_is_no_work_until_a_source_is_named(store):
    assert build(store, *ASSETS) == {}


def test_the_assets_give_what_the_command_gives(store, folder, chat):
    build(store, *ASSETS, housing_source=str(folder), **chat.settings)
    direct = qa(folder, folder, ["bm25", "topical", "transfer"], answers=True, settings=chat.settings)
    assert store.read(tables.HOUSING_METRICS) == direct.metrics
    assert store.read(tables.HOUSING_ANSWERS) == direct.answers
    assert store.read_all(tables.HOUSING_RUNS) == direct.runs
    summary = store.summary("housing_retrieval", "new york")
    assert summary["recall_at_10_upper_with_labels"] == {"transfer": 1, "transfer_unseen": 1}
    assert list(summary["recall_at_10_upper"]) == ["bm25", "topical"]
    assert "no questions" in store.summary("housing_retrieval", "utah")["note"]
    assert not any(folder.parent.name in file.read_text() for file in store.home.receipts.rglob("*.json"))


def test_only_what_changed_is_redone(store, folder, questions):
    quiet = {"language_model": None}
    build(store, *ASSETS, housing_source=str(folder), **quiet)
    assert store.summary("housing_answers")["note"] == "language_model is not set"
    assert build(store, *ASSETS, housing_source=str(folder), **quiet) == build(store, *ASSETS, **quiet) == {}
    assert names(build(store, *ASSETS, answer_passages=1, **quiet)) == {"answers"}
    (folder / "questions.json").write_text(json.dumps(questions[:3]))
    assert names(build(store, *ASSETS, housing_source=str(folder), **quiet)) == {
        "questions",
        "retrieval",
        "metrics",
        "answers",
    }
    assert set(store.read(tables.HOUSING_METRICS)["retriever"].to_pylist()) == {"bm25", "topical"}
    assert "no other state" in store.summary("housing_retrieval", "ohio")["transfer_skipped"]


def test_a_wrong_source_is_named(store, folder, questions):
    with pytest.raises(InputError, match="absent does not exist"):
        build(store, *ASSETS, housing_source="absent")
    (folder / "questions.json").write_text(json.dumps([questions[0] | {"state": "Ontario"}]))
    with pytest.raises(InputError, match="'ontario', which is no US state"):
        build(store, *ASSETS, housing_source=str(folder))
