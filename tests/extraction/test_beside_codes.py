# ruff: noqa: E501
"""Laws, the Convention, parts and cited cases."""

import json
import random

import pyarrow as pa
import pytest

import ua_statute_platform as ua
from benchmarks.laws import labelled_and_found
from tests.driving import build, ua_statute

LAWS = """
ст. 4 ЗУ «Про судовий збір», ст. 5 Закону №3674-VІ, ст. 6 Закону про судовий збір | Про судовий збір 4, 5, 6
ст. 4 ЗАКОНУ УКРАЇНИ "ПРО СУДОВИЙ ЗБІР"; ст. 5 Закону України „Про судовій збир” | Про судовий збір 4, 5
ст. 7 Закону України «Про бджільництво» від 22.02.2000 № 1492-ІІІ, ст. 8 Закону № 1492 і ст. 9 цього Закону | Про бджільництво 7, 8, 9
ст. 3 Закону № 9999-ІХ | № 9999-IX 3
ст. 3 Закону № 2262-IV | № 2262-IV 3
Закон України «Про іпотеку» (далі - Закон) і Закон України «Про заставу». За ст. 33 Закону | Про іпотеку 33
Закон України «Про іпотеку» (далі - Закон про іпотечні справи). За ст. 33 Закону про іпотечні справи | Про іпотеку 33
ст. 5 Закону «Про іпотеку» в редакції Закону № 800-VI. За ст. 6 вказаного Закону | Про іпотеку 5, 6
Законом України «Про іпотеку» у статті 33 встановлено | Про іпотеку 33
ст. 1 Закону України «Про Державний бюджет України на 2008 рік», ст. 2 Закону України «Про Державний бюджет України на 2009 рік» | Про Державний бюджет України на 2008 рік 1; Про Державний бюджет України на 2009 рік 2
п. 1 ст. 6 Конвенції про захист прав людини і основоположних свобод, ст. 8 ЄКПЛ, ст. 13 Конвенції | ЄКПЛ 6, 8, 13
ст. 1 Першого протоколу до Конвенції, ст. 2 Протоколу № 1 до Європейської конвенції з прав людини | ЄКПЛ Протокол 1 1, 2
ст. 2 Закону «Про внесення змін до Закону «Про іпотеку» щодо строків» | Про внесення змін до Закону «Про іпотеку» щодо строків 2
ст. 4 Протоколу № 7 до Конвенції | ЄКПЛ Протокол 7 4
ст. 3 Конвенції про права дитини. За ст. 9 Конвенції |
ст. 5 Закону Російської Федерації «Про поліцію», ст. 2 договору, ст. 3 цього Закону |
"""
CASES = """
у постанові Великої Палати Верховного Суду від 28.03.2018 у справі № 444/9519/12 (провадження № 14-10цс18) | 444/9519/12
висновки ВСУ у справах № 6-75цс13, № 3-28гс15 та 21-329а13 | 6-75цс13 3-28гс15 21-329а13
у постанові від 04.10.2019 у справі N 904/9713/17 Верховний Суд зазначив | 904/9713/17
постанова Верховного Суду по справі №2а-1234/11/2670 | 2а-1234/11/2670
(постанова КЦС ВС від 18.05.2020 № 530/1731/16-ц) | 530/1731/16-ц
Верховний Суд зазначив, що постанова апеляційного суду у справі № 910/1/18 законна |
Справа № 755/1/22. Постановою Верховного Суду у справі № 755/1/22 рішення скасовано |
рішення Конституційного Суду України у справі № 1-7/99 |
"""
PARTS = """
ч. 2 ст. 625 ЦК | 625: ч. 2
пунктом 4 частини першої статті 257 ЦПК | 257: ч. 1 п. 4
ч.ч. 1, 3 ст. 12, ст. 13, частинами другою - четвертою ст. 81 ЦПК | 12: ч. 1, 3; 13: None; 81: ч. 2-4
ст. 15 ч. 2, 185 ч. 3, 186 КК | 15: ч. 2; 185: ч. 3; 186: None
ч. 2 ст. 15 ч. 3 ст. 185 КК | 15: ч. 2; 185: ч. 3
ст. 40 п. 1, ч. 2 ст. 235 КЗпП | 40: п. 1; 235: ч. 2
п. «в» ч. 1 ст. 141 ЗК | 141: ч. 1 п. в
пп. 14.1.54 п. 14.1 ст. 14, п. 56.18 ПК | 14: п. 14.1 пп. 14.1.54; 56: п. 56.18
абзацу другого частини двадцять першої ст. 28 Закону «Про іпотеку» | 28: ч. 21 абз. 2
частину боргу 5 за ст. 625 ЦК | 625: None
"""


def rows(table):
    return [[*map(str.strip, row.split("|"))] for row in table.strip().splitlines()]


def extracted(text, day="2024-06-15"):
    return ua.extract(pa.table({"doc_id": [1], "date": [day], "text": [text]}), include="laws,cases").to_pylist()


@pytest.mark.parametrize(("text", "expected"), rows(LAWS))
def test_a_law_has_one_identity_however_it_is_named(text, expected):
    laws = {}
    for row in extracted(text):
        laws.setdefault(row["code"], []).append(row["article"])
    assert "; ".join(f"{title} {', '.join(articles)}" for title, articles in laws.items()) == expected


def test_two_laws_of_one_title_are_editions():
    text = "ст. 26 Закону «Про виконавче провадження»"
    asked = ((text, "2012-01-01"), (text, "2020-01-01"), (f"{text} № 606-XIV", "2020-01-01"))
    assert [extracted(*each)[0]["edition"] for each in asked] == ["1999", "2016", "1999"]


@pytest.mark.parametrize(("text", "expected"), rows(CASES))
def test_only_the_supreme_courts_other_cases_are_authority(text, expected):
    assert [row["case"] for row in extracted(text)] == expected.split()


@pytest.mark.parametrize(("text", "expected"), rows(PARTS))
def test_parts_go_to_their_own_article(text, expected):
    assert "; ".join(f"{row['article']}: {row['part']}" for row in extracted(text)) == expected


def test_masking_hides_them_all():
    text = "За ч. 2 ст. 4 Закону України № 3674-VI «Про судовий збір» і висновком ВСУ у справі № 6-75цс13 так"
    assert " ".join(ua.mask_citations(text).split()) == "За і висновком ВСУ у справі № так"


def test_the_command_includes_what_it_is_asked_to_in_the_texts_order(tmp_path):
    (tmp_path / "7.txt").write_text("ст. 4 Закону «Про судовий збір», ст. 5 ЦК, висновок ВСУ у справі № 6-75цс13")

    def kinds(*options):
        return [json.loads(line)["kind"] for line in ua_statute("extract", tmp_path, *options).stdout.splitlines()]

    assert (kinds(), kinds("--include", "laws,cases")) == (["code"], ["law", "code", "case"])
    with pytest.raises(ua.InputError, match="'decrees' cannot be included"):
        ua.extract(tmp_path, include="decrees")


def test_laws_and_cases_are_stored_and_laws_enter_the_snapshot_on_request(store):
    text = "ст. 4 Закону «Про судовий збір», ст. 5, 6 ЦК, висновок ВСУ у справі № 6-75цс13"
    ua.ingest(pa.table({"doc_id": [1], "date": ["2024-01-01"], "text": [text]}), store.home)
    for include, codes in ((False, ["ЦК", "ЦК"]), (True, ["Про судовий збір", "ЦК", "ЦК"])):
        build(store, "snapshot", include_laws=include)
        assert ua.export("cited_articles", store.home)["code"].to_pylist() == codes
    assert ua.export("case_citations", store.home)["case"].to_pylist() == ["6-75цс13"]


def test_fragments_in_any_order_give_sound_rows():
    words = " ".join(row[0] for table in (LAWS, CASES, PARTS) for row in rows(table)).split()
    rng = random.Random(0)
    starts = (rng.choices(range(len(words)), k=8) for _ in range(1500))
    texts = [" ".join(word for at in own for word in words[at : at + rng.randint(1, 6)]) for own in starts]
    found = ua.extract(pa.table({"doc_id": range(len(texts)), "text": texts}), include="laws,cases").to_pylist()
    assert {row["kind"] for row in found} == {"code", "law", "case"}
    assert all(0 <= row["start"] < row["end"] <= len(texts[int(row["doc_id"])]) for row in found)
    assert [len(ua.mask_citations(text)) for text in texts] == list(map(len, texts))


@pytest.mark.parametrize(
    "piece",
    [
        "ст. 1 цього Закону ",
        "ст. {0} Закону № {0} ",
        "ст. 1 Закону «Про щось {0}» (далі - Закон {0}) ",
        "ст. 1 Конвенції ",
        "висновок ВСУ у справі № 1/{0}/12, ",
        "ст. 5 КПК 1960 року (далі - КПК) ",
        "судимий ст. 5 КК ",
        "У редакції ст. 5 ЦПК ",
        "ч. 1, ",
    ],
)
def test_long_repeats_end(piece):
    """At this length a quadratic step would take a minute."""
    assert extracted("".join(map(piece.format, range(4000))) + " ст. 7 ЦК")[-1]["article"] == "7"


@pytest.mark.parametrize("held_out", [False, True])
def test_real_decisions(reference_data, held_out):
    for wanted, found in labelled_and_found(reference_data / "decisions", held_out).values():
        assert len(wanted & found) >= 0.95 * max(len(wanted), len(found))
