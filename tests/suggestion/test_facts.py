import json

import pyarrow as pa
import pytest

import ua_statute_platform as ua
from tests.driving import build, ua_statute
from tests.suggestion.conftest import statutes

ALIMONY = "Чоловік пішов із сім'ї і не дає грошей на доньку. Прошу стягнути аліменти."
BORSCHT = "Зваріть буряк із капустою та квасолею, подавайте зі сметаною."


def names(table):
    return [f"{row['code']} {row['article']}" for row in table.to_pylist()]


def test_a_home_with_only_the_codes_answers_with_reason_passage_and_link(codes_only):
    first = ua.suggest(ALIMONY, date="2021-03-01", home=codes_only).to_pylist()[0]
    assert (first["article"], first["basis"], first["kind"]) == ("181", "statutes", "substantive")
    assert "«аліменти»" in first["reason"] and first["passage"].startswith("2. Аліменти")
    assert first["url"].startswith("https://zakon.rada.gov.ua/laws/show/2947-14/ed20210301#")
    assert names(ua.suggest(articles="КК 185", home=codes_only))[0] == "КК 186"


def test_meaning_finds_what_shares_no_word(codes_only):
    assert (
        names(ua.suggest("Хочу розлучитися з дружиною, ми не живемо однією родиною.", home=codes_only))[0] == "СК 112"
    )


@pytest.mark.parametrize("text", [BORSCHT, "йцукен фіва ячсм", "12345 !!!"])
def test_nonsense_gets_no_good_match(codes_only, text):
    with pytest.warns(UserWarning, match="no good match"):
        assert not len(ua.suggest(text, home=codes_only))


def test_facts_count_beside_a_citation(with_decisions):
    assert {"СК 181", "ЦПК 141"} < set(names(ua.suggest(f"{ALIMONY} ст. 175 ЦПК", top=4, home=with_decisions)))
    with pytest.warns(UserWarning, match="no good match"):
        assert ua.suggest(f"{BORSCHT} ст. 175 ЦПК", home=with_decisions) == ua.suggest(
            "ст. 175 ЦПК", home=with_decisions
        )


def test_an_article_that_the_texts_have_ended_is_not_suggested(with_decisions):
    assert names(ua.suggest(articles="КК 185", date="2019-01-01", home=with_decisions)) == ["КК 205"]
    assert "КК 205" not in names(
        ua.suggest("Створив фіктивне підприємство. ст. 185 КК", date="2022-01-01", home=with_decisions)
    )
    with pytest.warns(UserWarning, match="no longer have it: КК/2001 205"):
        ua.suggest(articles="КК 205", date="2022-01-01", home=with_decisions)


def test_similar_decisions_are_examples_until_they_are_withdrawn(with_decisions):
    def examples():
        found = ua.suggest("Стягнення боргу за договором позики", codes="ЦПК", home=with_decisions).to_pylist()[0]
        assert found["basis"] == "similar_decisions"
        return found["because"]

    before = examples()
    assert len(before) == 3 and all(int(doc_id) % 100 >= 30 for doc_id in before)
    ua.ingest(pa.table({"doc_id": before[:1], "status": [0]}), with_decisions)
    assert before[0] not in examples()


def test_without_the_embedding_model_words_still_answer(store, tmp_path):
    ua.ingest(statutes(), store.home)
    with pytest.raises(ua.InputError, match="suggest_by_meaning=false"):
        build(store, "statute_index", embedding_model=str(tmp_path / "no model"))
    assert names(ua.suggest(ALIMONY, home=store.home))[0] == "СК 181"


def test_a_table_of_drafts_gets_an_answer_each(with_decisions, tmp_path):
    (tmp_path / "drafts.csv").write_text("doc_id;text\n1;ст. 185 КК\n2;ст. 526 ЦК\n", "cp1251")
    asked = ["suggest", tmp_path / "drafts.csv", "--date", "2019-01-01", "--home", with_decisions.root]
    answers = list(map(json.loads, ua_statute(*asked, "--json").stdout.splitlines()))
    assert [(each["doc_id"], len(each["suggestions"]), each["date"]) for each in answers] == [
        ("1", 1, "2019-01-01"),
        ("2", 3, "2019-01-01"),
    ]
    assert ua.suggest_many(tmp_path / "drafts.csv", "2019-01-01", home=with_decisions)["doc_id"].to_pylist() == list(
        "1222"
    )
    printed = ua_statute(*asked).stdout.partition("2: The law of 2019-01-01")[2]
    assert (
        printed.index("Substantive law")
        < printed.index("ЦК 625")
        < printed.index("Procedure")
        < printed.index("ЦПК 141")
    )


def test_an_article_has_its_history_its_company_and_its_decisions(with_decisions):
    (found,) = ua.article("ч. 1 ст. 185 КК України", home=with_decisions, decisions=2).to_pylist()
    assert (found["title"], list(map(str, found["amended"])), found["drift"]["status"]) == (
        "Крадіжка",
        ["2020-07-01"],
        "not measured",
    )
    assert [(each["year"], each["citations"], each["share"]) for each in found["years"]] == [
        (2018, 30, 0.5),
        (2019, 30, 0.5),
    ]
    assert all(0.8 < each["ci_low"] < each["mrr"] == 1 for each in found["years"])
    assert [(each["article"], each["shares"]) for each in found["companions"]] == [("205", [1, 1])]
    first, _ = found["decisions"]
    assert first["passage"] == ua.decision_text(first["doc_id"], with_decisions)
    assert first["passage"] in ua_statute("article", "КК 185", "--home", with_decisions.root).stdout

    ua.ingest(pa.table({"doc_id": [first["doc_id"]], "status": [0]}), with_decisions)
    assert first["doc_id"] not in str(ua.article("КК 185", home=with_decisions)["decisions"])
    with pytest.raises(ua.InputError, match="was withdrawn"):
        ua.decision_text(first["doc_id"], with_decisions)
