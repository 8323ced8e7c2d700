import json
from datetime import date

import pyarrow as pa
import pytest

from tests.driving import build, ua_statute
from ua_statute_platform.errors import InputError
from ua_statute_platform.graph.articles import Article
from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store
from ua_statute_platform.suggestion.naming import listed_articles
from ua_statute_platform.suggestion.suggesting import suggest
from ua_statute_platform.suggestion.tables import SUGGESTION_MODEL

PRACTICE = {
    2016: [["ЦК 526", "ЦК 625", "ЦПК 88"]],
    2024: [["ЦК 526", "ЦК 625", "ЦПК 141"], ["ЦК 526", "ЦК 530", "ГК 193"], ["КК 185", "КК 65"]],
}


def edges(practice):
    return pa.Table.from_pylist(
        [
            {"decision_id": f"{year}-{kind}-{copy}", "year": year, "code": name.split()[0], "article": name.split()[1]}
            for year, kinds in practice.items()
            for kind, names in enumerate(kinds)
            for copy in range(10)
            for name in names
        ]
    )


def names(table):
    return [f"{row['code']} {row['article']}" for row in table.to_pylist()]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    store = Store(Home.create(tmp_path_factory.mktemp("suggest") / "home"))
    ingest(edges(PRACTICE), store.home)
    ingest(
        pa.table({"code": ["ЦПК"], "edition": ["2024-01-01"], "article": ["141"], "title": ["Витрати"], "text": ["…"]}),
        store.home,
    )
    build(store, "suggestion_model", "statute_articles")
    return store.home.root


def test_the_missing_article_comes_first_with_its_title_and_reasons(home):
    found = suggest("Керуючись ст.ст. 526, 625 ЦК України, ст. 65 КК", date="2024-06-01", top=2, home=home).to_pylist()
    assert [(row["article"], row["title"], row["because"]) for row in found] == [
        ("141", "Витрати", ["ЦК/2003 625", "ЦК/2003 526"]),
        ("185", None, ["КК/2001 65"]),
    ]


def test_the_date_picks_the_law_of_its_day(home):
    assert names(suggest(articles="ЦК 526, 625", date=date(2016, 6, 1), home=home)) == ["ЦПК 88"]
    assert "ГК 193" in names(suggest(articles="ЦК 530", date="27.08.2025", home=home))
    assert "ГК 193" not in names(suggest(articles="ЦК 530", date="28.08.2025", home=home))


def test_a_repealed_code_and_an_unknown_article_are_warned_of(home):
    with pytest.warns(UserWarning) as warned:
        found = suggest(articles=["ГК 193", "ЦК 1"], date="2026-01-01", home=home)
    assert [str(warning.message) for warning in warned] == [
        "ГК of 2003 was repealed from 2025-08-28: ГК/2003 193",
        "too rarely cited for the model of 2024 to know: ЦК/2003 1",
    ]
    assert names(found)[0] == "ЦК 530"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("цк 526, 625; ЦПК:141", "ЦК/2003 526|ЦК/2003 625|ЦПК/2017 141"),
        ("ЦК 526, КК ст. 185\nЦПК/2004 88", "ЦК/2003 526|КК/2001 185|ЦПК/2004 88"),
        ("625 ЦК України", "ЦК/2003 625"),
        ("Цивільний кодекс 625", "ЦК/2003 625"),
        ("ч. 2 ст. 625 Цивільного кодексу України", "ЦК/2003 625"),
        ("ст.ст. 526, 625 ЦК", "ЦК/2003 526|ЦК/2003 625"),
        ("ЦПК 263-265", "ЦПК/2017 263|ЦПК/2017 264|ЦПК/2017 265"),
        ("КУпАП 173²", "КУпАП/1984 173-2"),
        ("Art. 20a gg", "GG 20a"),
        ("ЦК 526 ч. 1, ЦК625 п.2", "ЦК/2003 526|ЦК/2003 625"),
        ("Закон «Про судовий збір» ст. 4", "Про судовий збір/2011 4"),
        ("ч. 1 ст. 4 Закону України «Про судовий збір»", "Про судовий збір/2011 4"),
    ],
)
def test_articles_are_read_as_people_list_them(written, meant):
    assert "|".join(map(str, listed_articles([written], date(2024, 1, 1), [Article("GG", "", "20a")]))) == meant


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({}, "give a draft"),
        ({"articles": "625"}, "does not name an article"),
        ({"articles": "ЯЯ 5"}, "no code"),
        ({"articles": "ЦК 526", "date": "soon"}, "not a date"),
        ({"articles": "ЦК 526", "top": 0}, "at least 1"),
        ({"text": "а" * 10_000_001}, "at most"),
    ],
)
def test_a_bad_request_says_why(home, request_, message):
    with pytest.raises(InputError, match=message):
        suggest(home=home, **request_)


def test_what_cannot_be_used_is_named_and_the_rest_is_answered(home):
    told = []
    listed = "ЦК 530; ЦК 99999; ст. 4 Закону України «Про судовий збір»; абв"
    assert names(suggest(articles=listed, date="2024-06-01", home=home, warn=told.append))[0] in ("ГК 193", "ЦК 526")
    for words in (
        "'абв' does not name",
        "no such article, as it ends with 1308: ЦК/2003 99999",
        "no article of this act",
    ):
        assert sum(words in each for each in told) == 1


def test_a_kind_or_a_code_narrows_the_list(home):
    def found(**narrowing):
        return names(suggest(articles="ЦК 526", date="2024-06-01", home=home, **narrowing))

    assert found(kind="procedural") == ["ЦПК 141"]
    assert sorted(found(codes="Цивільний кодекс")) == ["ЦК 530", "ЦК 625"]
    with pytest.warns(UserWarning, match="no procedural article of ЦК"):
        assert found(codes="цк", kind="procedural") == []


def test_only_the_models_whose_years_changed_are_refitted(store):
    with pytest.raises(InputError, match="no model"):
        suggest(articles="ЦК 526", home=store.home.root)
    ingest(edges(PRACTICE), store.home)
    build(store, "suggestion_model")
    before = {file.stat().st_ino for file in store.files(SUGGESTION_MODEL)}
    assert names(suggest(articles="КК 185", date="2024-01-01", home=store.home.root)) == ["КК 65"]
    ingest(edges({2023: [["КК 185", "КК 75"]]}), store.home)
    build(store, "suggestion_model")
    assert [file.name[:4] for file in store.files(SUGGESTION_MODEL) if file.stat().st_ino in before] == ["2016"]
    assert names(suggest(articles="КК 185", date="2024-01-01", home=store.home.root)) == ["КК 65", "КК 75"]


def test_the_command_reads_a_draft_and_loads_nothing_heavy(home, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    (tmp_path / "проєкт.txt").write_text("Відповідно до ст. 193 ГК України", "cp1251")
    done = ua_statute("suggest", tmp_path / "проєкт.txt", "--date", "2026-01-01", "--json", "--home", home)
    answer = json.loads(done.stdout)
    assert answer["suggestions"][0]["article"] == "530"
    assert "repealed" in answer["warnings"][0]
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "pyarrow" in imported
    assert not imported & {"dagster", "numba", "scipy"}
    assert "ЦК/2003 625" in ua_statute("suggest", "-", "--home", home, input="ст. 625 ЦК").stdout
