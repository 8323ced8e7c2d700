from datetime import date

import pyarrow as pa
import pytest

from tests.driving import build
from ua_statute_platform import ingest
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store

# Our own paraphrases, not the law's words.
LAW = {
    "СК 112": ("Розірвання шлюбу судом", "Суд розриває шлюб, якщо подружжя не може жити разом."),
    "СК 181": (
        "Аліменти на дитину",
        "1. Батьки домовляються самі.\n2. Аліменти на дитину стягує суд у частці від доходу.",
    ),
    "КК 185": ("Крадіжка", "Таємне викрадення чужого майна карається."),
    "КК 186": ("Грабіж", "Відкрите викрадення чужого майна карається."),
    "КК 205": ("Фіктивне підприємництво", "Створення підприємства для прикриття незаконної діяльності карається."),
    "ЦК 526": ("Виконання зобов'язання", "Зобов'язання виконують належним чином."),
    "ЦК 625": ("Прострочений борг", "Боржник сплачує борг з інфляцією та процентами."),
    "ЦПК 141": ("Судові витрати", "Судовий збір платить той, хто програв."),
    "ЦПК 175": ("Позовна заява", "У позовній заяві викладають вимоги."),
}
TEXTS = {
    "Таємне викрадення чужого майна, крадіжка з крамниці. Керуючись ст. 185, 205 КК України": range(30),
    "Стягнення боргу за договором позики. Керуючись ст. 526, 625 ЦК України, ст. 141, 175 ЦПК": range(30, 60),
}


def statutes():
    """КК 205 is in the text of 2018 alone, and КК 185 reads otherwise in that of 2020."""
    return pa.Table.from_pylist(
        [
            {"code": name.split()[0], "article": name.split()[1], "valid_from": date(year, 7, 1), "title": title}
            | {"text": text + " Суворо." * (name == "КК 185" and year > 2018)}
            for year in (2018, 2020)
            for name, (title, text) in LAW.items()
            if name != "КК 205" or year == 2018
        ]
    )


def decisions():
    return pa.Table.from_pylist(
        [
            {
                "doc_id": 9000 + 100 * (year - 2018) + number,
                "adjudication_date": date(year, 1 + number % 3, 1),
                "text": text,
            }
            for year in (2018, 2019)
            for text, numbers in TEXTS.items()
            for number in numbers
        ]
    )


def filled(path, *tables):
    home = Home.create(path)
    home.settings_file.write_text(
        'first_year = 2018\nmin_citations = 2\nmin_cited = 2\nmin_rivals = 1\nprotocols = ["strict"]\n'
    )
    for table in tables:
        ingest(table, home)
    build(Store(home), "statute_index", "similar_decisions", "suggestion_quality", "evaluation_metrics")


@pytest.fixture(scope="session")
def codes_only(made_once):
    return made_once("codes only", lambda path: filled(path, statutes())).home


@pytest.fixture
def with_decisions(made_once):
    return made_once("with decisions", lambda path: filled(path, statutes(), decisions())).home
