import gzip
import hashlib
import json
import zipfile

import pandas as pd
import pyarrow as pa
import pytest

from ua_statute_platform.errors import InputError
from ua_statute_platform.qa.benchmark import qa
from ua_statute_platform.qa.questions import read_questions
from ua_statute_platform.qa.settings import HousingSettings


def lines(questions):
    return "\n\n".join(map(json.dumps, questions))


def shouted(questions):
    return [
        {key.upper(): value.upper() if key in ("state", "answer") else value for key, value in q.items()}
        for q in questions
    ]


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("q.jsonl", lambda path, questions: path.write_text(lines(questions))),
        ("q.jsonl.gz", lambda path, questions: path.write_bytes(gzip.compress(lines(questions).encode()))),
        ("q.json", lambda path, questions: path.write_text(json.dumps(questions[::-1], indent=2), "utf-8-sig")),
        ("q.json", lambda path, questions: path.write_text(json.dumps(shouted(questions)))),
        ("q.parquet", lambda path, questions: pd.DataFrame(questions).to_parquet(path)),
    ],
)
def test_questions_read_alike_however_saved(tmp_path, questions, name, save):
    save(tmp_path / name, questions)
    read = read_questions(tmp_path / name, HousingSettings())
    assert read == read_questions(pd.DataFrame(questions), HousingSettings())
    assert read.to_pylist()[1].items() >= {"state": "ohio", "answer": "Yes", "gold": [103, 104]}.items()


def test_statutes_read_alike_in_any_order_and_form(folder, questions, statutes):
    expected = qa(folder, folder, ["bm25", "topical"])
    shuffled = statutes.sample(frac=1, random_state=0).replace({"new york": "New-York"})
    shuffled.rename(columns=str.title).to_csv(folder / "other.csv", sep=";", index=False)
    with zipfile.ZipFile(folder / "both.zip", "w") as archive:
        archive.writestr("data/questions.json", json.dumps(questions))
        archive.writestr("data/statutes.tsv", statutes.to_csv(sep="\t"))
        archive.writestr("README.md", "Housing")
    for asked, searched in [
        (folder, folder / "other.csv"),
        (folder / "both.zip",) * 2,
        (pd.DataFrame(questions), shuffled),
    ]:
        assert qa(asked, searched, ["bm25", "topical"]) == expected


def test_a_passage_past_pythons_csv_limit_is_read(folder, statutes):
    statutes.loc[4, "text"] += " whereas" * 30_000 + " night"
    statutes.to_csv(folder / "long.tsv", sep="\t", index=False)
    assert qa(folder, folder / "long.tsv").ranks.sort_by("question_idx")["first_gold_rank"][2].as_py() == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"question": None}, "question 2 has no question"),
        ({"answer": "Maybe"}, "question 2: answer cannot be 'Maybe'"),
        ({"idx": 100}, "2 questions with idx 100"),
        ({"statutes": [{"statute_idx": 1.5}]}, "statutes.0.statute_idx cannot be '1.5'"),
    ],
)
def test_a_bad_question_is_named(folder, questions, change, message):
    questions[1] |= change
    (folder / "questions.json").write_text(json.dumps(questions))
    with pytest.raises(InputError, match=message):
        qa(folder, folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows.drop(columns="text"), "no column text"),
        (lambda rows: rows.assign(idx=rows["idx"].astype(str).replace("103", "x")), "line 4: idx 'x'"),
        (lambda rows: rows.replace({"idx": {101: 100}}), "two statutes of ohio have idx 100"),
        (lambda rows: rows.assign(text=None), "no statute of new york has a text"),
        (lambda rows: rows.assign(state="utah"), "none of the questions' states"),
        (lambda rows: rows.assign(idx=rows["idx"] + 50), "do not belong together"),
    ],
)
def test_bad_statutes_are_named(folder, statutes, change, message):
    with pytest.raises(InputError, match=message):
        qa(folder, change(statutes))


def test_swapped_files_are_refused(folder):
    with pytest.raises(InputError, match="does not hold questions"):
        qa(folder / "statutes.tsv.zip", folder / "questions.json")


def test_what_cannot_be_scored_is_counted(questions, statutes):
    questions[0]["statutes"].append({"statute_idx": 202})  # of another state
    questions[1]["statutes"].append({"statute_idx": None})
    results = qa(pa.Table.from_pylist(questions), statutes[statutes["state"] == "ohio"])
    assert results.left_out == 4
    assert (
        results.ranks.to_pylist()[0].items()
        >= {"missing_gold": 1, "first_gold_rank": 1, "last_gold_rank": None}.items()
    )


def test_the_hub_is_downloaded_from_once(folder, server, tmp_path):
    with zipfile.ZipFile(folder / "questions.json.zip", "w") as archive:
        archive.write(folder / "questions.json", "questions.json")

    def answer(request):
        name = request.path.removeprefix("/datasets/lab/housing/resolve/main/data/")
        if name == request.path:
            return 404, b"", {"X-Error-Code": "RepoNotFound"}
        return (
            200,
            (folder / name).read_bytes(),
            {"ETag": hashlib.sha256(name.encode()).hexdigest(), "X-Repo-Commit": "0" * 40},
        )

    server.answer = answer
    options = {"home": tmp_path / "home", "settings": {"hub_url": server.url}}
    for _ in range(2):
        assert qa(*["hf://datasets/lab/housing"] * 2, **options) == qa(folder, folder)
    assert sum(request.command == "GET" and "/resolve/" in request.path for request in server.seen) == 2
    with pytest.raises(InputError, match="cannot be downloaded"):
        qa(*["hf://datasets/lab/absent"] * 2, **options)
