from typing import get_args

import numpy as np
import pyarrow as pa
import pytest

from ua_statute_platform.errors import InputError
from ua_statute_platform.qa import scoring
from ua_statute_platform.qa.benchmark import qa
from ua_statute_platform.qa.retrievers import RETRIEVERS
from ua_statute_platform.qa.settings import HousingSettings, RetrieverName
from ua_statute_platform.qa.state_index import StateIndex
from ua_statute_platform.text.encoder import Encoder

table = pa.Table.from_pylist


def found(results, retriever, question):
    runs = results.runs.to_pandas().query("retriever == @retriever and question_idx == @question")
    return runs["statute_idx"].tolist()


def overall(results, metric):
    rows = results.metrics.to_pandas().query("group == 'all' and metric == @metric")
    return dict(zip(rows["retriever"], rows["value"], strict=True))


def test_the_settings_know_every_retriever(folder):
    assert get_args(RetrieverName) == tuple(RETRIEVERS)
    with pytest.raises(InputError, match=r"unknown retriever 'bm26'.*bm25, headings, topical"):
        qa(folder, folder, ["bm26"])


def test_only_matching_passages_of_the_own_state_are_found(folder):
    results = qa(folder, folder, ["bm25", "headings"])
    assert found(results, "bm25", 200) == [202, 203]
    assert found(results, "bm25", 202) == []
    assert found(results, "headings", 200) == [202, 203, 204]


def test_sections_are_read_in_the_codes_order():
    paths = ["Title 10 > § 2", "Title 9 > § 10", "Title 9 > § 9.10", "Title 9 > § 9.2"]
    corpus = StateIndex(pa.table({"path": paths, "citation": [""] * 4}), HousingSettings())
    assert corpus.reading_order.tolist() == [3, 2, 1, 0]


def test_transfer_bridges_a_question_that_shares_no_word_with_its_gold(folder):
    assert found(qa(folder, folder, ["transfer"]), "transfer", 102)[0] == 104


@pytest.mark.parametrize("examples_apart", [False, True])
def test_transfer_never_reads_its_own_states_gold(questions, statutes, examples_apart):
    def ohio_runs(misled_state):
        lie = [{"statute_idx": 105, "excerpt": "A tax is levied on retail sales of goods."}]
        told = [
            q | {"statutes": lie, "state": f" {q['state'].upper()}"} if q["state"] == misled_state else q
            for q in questions
        ]
        asked, examples = (table(questions), table(told)) if examples_apart else (table(told), None)
        return qa(asked, statutes[statutes["state"] == "ohio"], ["transfer"], examples=examples).runs

    assert ohio_runs("Ohio") == ohio_runs(None)
    assert ohio_runs("New York") != ohio_runs(None)


def test_transfer_without_other_states_says_so(questions, statutes):
    with pytest.raises(InputError, match="other states than ohio"):
        qa(table(questions[:3]), statutes, ["transfer"])


def test_zero_shot_retrievers_read_no_gold(questions, statutes):
    relabelled = [q | {"answer": "No", "statutes": [{"statute_idx": q["idx"], "excerpt": "net"}]} for q in questions]
    names = ["bm25", "headings", "topical"]
    assert qa(table(relabelled), statutes, names).runs == qa(table(questions), statutes, names).runs


def test_a_question_is_answered_as_if_it_were_the_only_one(questions, statutes):
    names = ["bm25", "headings", "topical", "transfer"]
    together = qa(table(questions), statutes, names).runs.to_pandas()
    for question in questions[:3]:
        alone = qa(table([question]), statutes, names, examples=table(questions)).runs.to_pandas()
        own = together[together["question_idx"] == question["idx"]]
        assert (
            alone[["retriever", "statute_idx"]].to_numpy().tolist()
            == own[["retriever", "statute_idx"]].to_numpy().tolist()
        )


@pytest.mark.parametrize("reworded", [False, True])
def test_transfer_unseen_reads_no_example_of_the_same_original_question(questions, statutes, reworded):
    asked = questions[0] | {"original_question": "What about deposits?"}

    def runs(excerpt):
        twin = asked | {"state": "Utah", "statutes": [{"statute_idx": 1, "excerpt": excerpt}]}
        twin |= {"question": f"{asked['question']} Truly?"} if reworded else {"original_question": "Another"}
        others = [each for each in questions if each["question"] != asked["question"]]
        results = qa(table([asked]), statutes, ["transfer"], examples=table([twin, *others]))
        return [found(results, name, asked["idx"]) for name in ("transfer", "transfer_unseen")]

    (seen, unseen), (misled, unmoved) = (runs(text) for text in statutes["text"][[2, 5]])
    assert unseen == unmoved and seen != misled


def test_the_subject_can_be_left_out(folder):
    results = qa(folder, folder, ["headings", "topical"], settings={"housing_subject": ""})
    assert found(results, "topical", 200) == found(results, "headings", 200)


def test_batching_changes_no_ranking(folder, monkeypatch):
    names = ["bm25", "topical", "transfer"]
    whole = qa(folder, folder, names).runs
    monkeypatch.setattr(scoring, "ROWS_PER_STEP", 1)
    assert qa(folder, folder, names).runs.drop_columns("score") == whole.drop_columns("score")


def test_a_state_with_no_terms_is_searched(questions, statutes):
    results = qa(
        table(questions), statutes[statutes["idx"] == 102].assign(text="The.", path=""), ["bm25", "topical", "transfer"]
    )
    assert set(overall(results, "recall_at_1000_upper").values()) == {0}


def test_expansion_adds_the_models_words(folder, chat):
    chat.reply = lambda prompt: "The sheriff executes the writ." if "police" in prompt else ""
    results = qa(folder, folder, ["bm25", "expansion"], settings=chat.settings)
    assert found(results, "expansion", 102) == [104]
    assert found(results, "expansion", 100) == found(results, "bm25", 100)


def test_neural_retrievers_with_the_real_models(folder, statutes):
    try:
        results = qa(folder, folder, ["topical", "dense", "hybrid", "rerank"], settings={"rerank_depth": 3})
    except InputError as error:
        if "cannot be downloaded" not in str(error):
            raise
        pytest.skip(str(error))
    encoder = Encoder("intfloat/e5-small-v2", query_prefix="query: ", passage_prefix="passage: ")
    cosines = (
        encoder.passages(statutes["text"][:6].tolist()) @ encoder.queries(["Must a landlord return the deposit?"])[0]
    )
    assert found(results, "dense", 100) == (100 + np.argsort(-cosines)).tolist()
    assert found(results, "hybrid", 100)[:2] == [102, 103]
    assert found(results, "hybrid", 102) == found(results, "dense", 102)  # BM25 finds nothing
    for question in (100, 101, 102):
        first, second = found(results, "topical", question), found(results, "rerank", question)
        assert (set(second[:3]), second[3:]) == (set(first[:3]), first[3:])
    assert found(results, "rerank", 100)[0] == 102
