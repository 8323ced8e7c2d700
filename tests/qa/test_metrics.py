import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import pytrec_eval
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import balanced_accuracy_score

from tests.driving import ua_statute
from ua_statute_platform.evaluation.intervals import estimate_mean
from ua_statute_platform.qa.benchmark import qa
from ua_statute_platform.qa.metrics import CUTOFFS, answer_metrics
from ua_statute_platform.qa.trec import write_trec
from ua_statute_platform.text.english import english_terms


@pytest.fixture(scope="module")
def random_world():
    """Few words, so that ties abound, and more passages than a run holds."""
    random = np.random.default_rng(0)
    texts = [" ".join(f"w{n}" for n in random.zipf(1.5, 6)) for _ in range(1500)]
    questions = [
        {
            "state": "ohio",
            "question": f"{texts[number]} w1",
            "original_question": str(number // 3),
            "statutes": [
                {"statute_idx": idx} for idx in [number, *random.integers(1500, size=number % 3)][number % 2 :]
            ],
        }
        for number in range(60)
    ]
    statutes = pd.DataFrame({"idx": range(1500), "state": "ohio", "text": texts})
    return texts, qa(pa.Table.from_pylist(questions), statutes, ["bm25", "topical"])


def figures(results, retriever):
    return results.metrics.to_pandas().query("retriever == @retriever and group == 'all'").set_index("metric")


@pytest.mark.parametrize("retriever", ["bm25", "topical"])
def test_metrics_agree_with_trec_eval_on_the_written_files(random_world, tmp_path, retriever):
    _, results = random_world
    write_trec(results.questions, results.runs, tmp_path)
    with (tmp_path / "qrels.txt").open() as qrels, (tmp_path / f"{retriever}.run").open() as run:
        judge = pytrec_eval.RelevanceEvaluator(pytrec_eval.parse_qrel(qrels), {"recall.1,10,100,1000", "recip_rank"})
        theirs = pd.DataFrame(judge.evaluate(pytrec_eval.parse_run(run)).values())
    ours = figures(results, retriever)["value"]
    assert len(theirs) == len(results.questions)
    for k in CUTOFFS:
        assert ours[f"recall_at_{k}_upper"] == pytest.approx((theirs[f"recall_{k}"] > 0).mean())
        assert ours[f"recall_at_{k}_lower"] == pytest.approx((theirs[f"recall_{k}"] == 1).mean())
    assert ours["mrr_at_10"] == pytest.approx(theirs["recip_rank"].where(theirs["recip_rank"] >= 0.1, 0).mean())
    assert 0 < ours["recall_at_10_lower"] < ours["recall_at_10_upper"] < 1


def test_intervals_resample_clusters_and_gains_are_paired(random_world):
    _, results = random_world
    ranks = results.ranks.to_pandas().assign(hit=lambda rows: (rows["first_gold_rank"] <= 10).astype(float))
    hits = ranks.pivot(index=["cluster", "question_idx"], columns="retriever", values="hit").reset_index()
    ours = figures(results, "topical")[["value", "ci_low", "ci_high"]]
    for metric, values in {
        "recall_at_10_upper": hits["topical"],
        "gain_over_bm25": hits["topical"] - hits["bm25"],
    }.items():
        assert tuple(ours.loc[metric]) == pytest.approx(estimate_mean(values, hits["cluster"].tolist()))


def test_overlap_is_scikit_learns_tfidf_cosine(random_world):
    texts, results = random_world
    tfidf = TfidfVectorizer(analyzer=english_terms)
    passages = tfidf.fit_transform(texts)
    expected = [
        (passages[q["gold"]] @ tfidf.transform([q["question"]]).T).mean() for q in results.questions.to_pylist()
    ]
    assert results.ranks["question_gold_overlap"].to_pylist()[: len(expected)] == pytest.approx(expected, abs=1e-6)
    bins = results.metrics.to_pandas().query(
        "retriever == 'bm25' and metric == 'mrr_at_10' and group.str.startswith('overlap')"
    )
    assert bins["questions"].sum() == len(expected)


def test_balanced_accuracy_is_scikit_learns_and_needs_both_answers():
    random = np.random.default_rng(0)
    truth, said = random.choice(["Yes", "No"], (2, 50), p=[0.3, 0.7])
    truth[:5] = "No"
    states = ["utah"] * 5 + ["ohio"] * 45
    rows = {"question_idx": range(50), "state": states, "cluster": list(map(str, range(50))), "passages": ["none"] * 50}
    metrics = (
        answer_metrics(pa.table({**rows, "answer": truth, "predicted": said}))
        .to_pandas()
        .set_index(["group", "metric"])
    )
    assert metrics.loc[("all", "balanced_accuracy"), "value"] == pytest.approx(balanced_accuracy_score(truth, said))
    assert ("state=utah", "accuracy") in metrics.index
    assert ("state=utah", "balanced_accuracy") not in metrics.index


def test_the_command_keeps_transfer_apart_and_leaves_no_home(folder, tmp_path):
    printed = ua_statute("qa", folder, folder, "--retriever", "transfer", "bm25", "--trec", tmp_path / "trec").stdout
    zero_shot, labelled = printed.split("With labels")
    assert ("bm25" in zero_shot, "transfer" in zero_shot, "transfer" in labelled) == (True, False, True)
    assert {file.name for file in (tmp_path / "trec").iterdir()} == {
        "qrels.txt",
        "cases.txt",
        "bm25.run",
        "transfer.run",
        "transfer_unseen.run",
    }
    assert not (tmp_path / "default home").exists()


def test_the_stand_in(reference_data):
    data = reference_data / "housing"
    files = [
        data / "questions.json.zip",
        data / "statutes.tsv.zip",
        "--examples",
        data / "questions_48_states.jsonl.gz",
    ]
    report = json.loads(ua_statute("qa", *files, "--retriever", "bm25,topical,transfer", "--json").stdout)
    bm25, topical, transfer, unseen = report["retrievers"].values()
    assert (report["questions"], report["missing_gold"]) == (268, 0)
    assert (bm25["recall_at_10_upper"], bm25["recall_at_10_lower"]) == pytest.approx((0.485, 0.187), abs=0.01)
    assert topical["recall_at_10_upper"] >= 1.25 * bm25["recall_at_10_upper"]
    assert topical["mrr_at_10"] < unseen["mrr_at_10"] < transfer["mrr_at_10"]
    assert transfer["recall_at_10_upper"] >= 1.55 * bm25["recall_at_10_upper"]
