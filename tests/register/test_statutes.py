import re
from datetime import date, timedelta

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.driving import build
from tests.stand_in.formats import as_act
from ua_statute_platform.codes.names import find_edition
from ua_statute_platform.errors import InputError
from ua_statute_platform.intake.article_texts import ArticleTexts
from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.intake.tables import STATUTE_ARTICLES
from ua_statute_platform.sources.act_articles import split_articles
from ua_statute_platform.sources.acts import read_act
from ua_statute_platform.sources.decoding import decode
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store

ACT = """КОДЕКС УКРАЇНИ
ПРО АДМІНІСТРАТИВНІ ПРАВОПОРУШЕННЯ
{Із змінами, внесеними згідно із Законом
№ 1-IX від 05.03.2020}
Глава 14
Стаття 172. Перша назва,
яку перенесено
Перший текст. {Частина змінена}
Глава 3 цього Кодексу застосовується.
Стаття 5 цього Кодексу не застосовується.
Стаття 1721. Виключена.
Стаття 1729. Друга
Другий текст.
Стаття 17291. Третя
Третій текст.
Стаття 17210. Четверта
Четвертий текст.
{Статтю 173 виключено на підставі Закону № 2-IX від 01.02.2019}
Г л а в а 15
НАЗВА ГЛАВИ
Стаття 1731. П'ята
П'ятий текст.
ПРИКІНЦЕВІ ПОЛОЖЕННЯ
1. Цей Кодекс набирає чинності.
"""
WORDINGS = [
    ("ЦК", "2012-07-01", "625", "a"),
    ("цк", "01.03.2013", "625", "b"),
    ("Цивільний кодекс України", "2016-07", "Стаття 625", "b"),
    ("ЦК", "2020-07-01", "625", "c"),
    ("ЦК-1963", "final", "214", "soviet"),
    ("ЦПК", "2017-07-01", "88", "old"),
    ("ЦПК", "2017-12-15", "88", "new"),
    ("ЦПК", "2004", "60", "named"),
    ("КУпАП", None, "173²", "undated"),
    ("GG", "2010-01-01", "20a", "foreign"),
]


def table(rows):
    return pd.DataFrame(rows, columns=["code", "edition", "article", "text"])


def published(store, source):
    ingest(source, store.home.root)
    build(store, "statute_articles")
    return store.read(STATUTE_ARTICLES).to_pandas()


@pytest.fixture(scope="module")
def real_articles(reference_data):
    return pd.read_parquet(reference_data / "statutes/articles.parquet")


@pytest.fixture(scope="module")
def texts(tmp_path_factory):
    store = Store(Home.create(tmp_path_factory.mktemp("home")))
    published(store, table(WORDINGS))
    return ArticleTexts.stored(store)


@pytest.mark.parametrize("suffix", ["txt", "html"])
def test_the_radas_constitution_has_the_tables_articles(store, reference_data, real_articles, suffix):
    def letters(texts):
        return ["".join(filter(str.isalnum, text)) for text in texts]

    read = published(store, [reference_data / f"statutes/rada_constitution.{suffix}"])
    expected = real_articles[real_articles.code == "Конституція"]
    assert read.article.tolist() == expected.article.tolist()
    assert len(read) == 166 and "129-1" in set(read.article)
    assert letters(read.text) == letters(expected.text)
    assert set(zip(read.code, read.edition, read.title, strict=True)) == {("Конституція", "1996", "")}


def test_flattened_numbers_of_every_real_act_are_restored_from_their_order_alone(real_articles):
    for (code, _), act in real_articles.groupby(["code", "rada_id"]):
        text = as_act(code, ((number, "Назва", "Текст.") for number in act.article)).decode()
        read = split_articles(text, find_edition(code, date.max).highest)
        assert [article.number for article in read] == act.article.tolist()


def test_an_acts_layout():
    read = read_act(ACT, "act.txt").to_pandas()
    assert read.article.tolist() == ["172", "172-9", "172-9-1", "172-10", "173-1"]
    assert read.title[0] == "Перша назва, яку перенесено"
    assert (
        read.text[0]
        == "Перший текст.\nГлава 3 цього Кодексу застосовується.\nСтаття 5 цього Кодексу не застосовується."
    )
    assert read.text.tolist()[3:] == ["Четвертий текст.", "П'ятий текст."]
    assert (read.code[0], read.valid_from[0]) == ("КУпАП", date(2020, 3, 5))


@pytest.mark.parametrize(
    ("name", "highest", "edition"),
    [
        ("a.txt", 502, "2017"),
        ("a.txt", 419, "2004"),
        ("1618-15_ed20160101.txt", 502, "2004"),
        ("1501-06.txt", 9, "1963"),
    ],
)
def test_an_acts_edition_follows_from_its_file_name_else_its_length(name, highest, edition):
    articles = [(str(number), "Назва", "Текст. {Закон від 03.10.2017}") for number in range(1, highest + 1)]
    assert (
        read_act(decode(as_act("Цивільний процесуальний кодекс України", articles)), name)["edition"][0].as_py()
        == edition
    )


def test_a_decision_that_quotes_an_article_is_no_act_and_a_law_is_refused():
    assert read_act("РІШЕННЯ\nСуд керується таким.\nСтаття 625. Відповідальність\nТекст.", "1.txt") is None
    with pytest.raises(InputError, match="no code"):
        read_act(decode(as_act("Закон України про судовий збір", [("1", "Назва", "Текст.")])), "law.txt")


@pytest.mark.parametrize(
    ("key", "day", "text", "in_force"),
    [
        (("ЦК", "2003", "625"), "2008-01-01", "a", False),
        (("ЦК", "2003", "625"), "2013-02-28", "a", True),
        (("ЦК", "2003", "625"), "2013-03-01", "b", True),
        (("ЦК", "2003", "625"), "2015-06-01", "b", True),
        (("ЦК", "2003", "625"), "2018-01-01", "b", False),
        (("ЦК", "2003", "625"), "2020-01-01", "c", False),
        (("ЦК", "1963", "214"), "2003-12-31", "soviet", True),
        (("ЦПК", "2004", "88"), "2017-12-15", "old", False),
        (("ЦПК", None, "88"), "2017-12-14", "old", True),
        (("ЦПК", "", "88"), "2017-12-15", "new", True),
        (("ЦПК", "2004", "60"), "2010-01-01", "named", False),
        (("КУпАП", "1984", "173-2"), "2024-01-01", "undated", False),
        (("GG", "", "20a"), "2010-05-05", "foreign", True),
    ],
)
def test_the_text_in_force_else_the_nearest(texts, key, day, text, in_force):
    assert texts.find(*key, date.fromisoformat(day)) == ("", text, in_force)


def test_another_editions_text_is_never_given(texts):
    assert texts.find("ЦПК", "1963", "88", date(2005, 1, 1)) is None


@given(st.dates(date(2011, 1, 1), date(2022, 1, 1)), st.integers(0, 900))
def test_during_agrees_with_a_lookup_on_every_day(texts, first, length):
    days = [first + timedelta(days=step) for step in range(length + 1)]
    answers = [texts.find("ЦК", "2003", "625", day) for day in days]
    changes = [(day, new) for day, new, old in zip(days, answers, [None, *answers], strict=False) if new != old]
    assert texts.during("ЦК", "2003", "625", days[0], days[-1]) == changes


def test_the_order_of_ingestion_is_immaterial_and_a_repeat_changes_nothing(store, tmp_path):
    other = Store(Home.create(tmp_path / "other"))
    for row in reversed(WORDINGS):
        ingest(table([row]), other.home.root)
    pd.testing.assert_frame_equal(published(store, table(WORDINGS)), published(other, table(WORDINGS[:1])))
    ingest(table(WORDINGS), store.home.root)
    assert not build(store, "statute_articles")


def test_a_correction_replaces_and_a_bad_row_is_counted(store):
    ingest(table(WORDINGS[:1]), store.home.root)
    bad = [("ЦК", "soon", "1", "x"), ("ЦК", "2012-07-01", None, "x"), ("ЦК", "2012-07-01", "2", " ")]
    assert ingest(table([("ЦК", "2012-07-01", "625", "mended"), *bad]), store.home.root).rejected == 3
    build(store, "statute_articles")
    assert store.read(STATUTE_ARTICLES)["text"].to_pylist() == ["mended"]


def test_an_old_edition_loses_its_notes_in_round_brackets_and_keeps_a_heading_with_no_stop(reference_data):
    text = (reference_data / "rada" / "80731-10_2008.txt").read_text("utf-8")
    articles = {row["article"]: row for row in read_act(text, "80731-10_2008.txt").to_pylist()}
    assert [
        number for number, row in articles.items() if re.search(r"\bN \d|\( \d+-\d+ \)", row["text"] + row["title"])
    ] == []
    assert articles["51-2"]["title"] == "Порушення прав на об'єкт права інтелектуальної власності"
    assert "інтелектуальної" not in articles["51-1"]["text"] and "3" not in articles
    assert "(літературного чи художнього твору" in articles["51-2"]["text"]


def test_brackets_and_sentences_that_only_look_like_notes_and_headings_stay():
    kept = "Текст (Особа, визначена згідно із законом).\nСтаття 2 Закону України діє.\nСтаття 90 Діє."
    note = "( Частина друга статті 1 в редакції Закону\nN 55/97-ВР ( 55/97-вр ) від 07.02.97 )"
    first, second = split_articles(f"Стаття 1. Назва\n{kept}\n{note}\nСтаття 2 Інша назва\nТекст.", 100)
    assert (first.text, second.title) == (kept, "Інша назва")
