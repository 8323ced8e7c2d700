from datetime import date

import pytest

from tests.driving import build, ua_statute
from tests.stand_in.formats import as_act
from ua_statute_platform.errors import InputError
from ua_statute_platform.fetching.codes import fetch_codes
from ua_statute_platform.intake.article_texts import ArticleTexts
from ua_statute_platform.intake.repairing import repair

DAYS = ["19911106", "20160301", "20160901", "20170301", "20171215", "20230101", "29990101"]


@pytest.fixture(autouse=True)
def acts(rada):
    def editions(name, days):
        return {day: as_act(name, [("4", "Назва", day), ("4-1", "Інша", "Текст.")]) for day in days}

    rada.acts["1798-12"] = editions("Господарський процесуальний кодекс України", DAYS)
    rada.acts["254к/96-вр"] = editions("Конституція України", ["19960628"])


def looked_up(store, edition, day):
    build(store, "statute_articles")
    return ArticleTexts(store).find("ГПК", edition, "4", day)[1:]


def test_each_years_text_is_taken_through_faults_and_only_once(store, home, server):
    server.plan = lambda path, nth: ["overloaded", "cut", "503", None][min(nth, 3)]
    report = fetch_codes([2016, 2017], ["гпк", "Конституція"], home)
    assert report[["code", "downloaded", "problem"]].to_numpy().tolist() == [["ГПК", 4, ""], ["Конституція", 1, ""]]
    assert looked_up(store, "1991", date(2016, 8, 31)) == ("20160301", True)
    assert looked_up(store, "1991", date(2016, 9, 1)) == ("20160301", False)
    assert looked_up(store, "2017", date(2022, 12, 31)) == ("20171215", True)
    assert looked_up(store, "2017", date.today()) == ("20230101", True)
    assert ("ГПК", "1991", "4-1") in ArticleTexts(store).keys
    assert fetch_codes([2016, 2017], ["ГПК"], home).downloaded.sum() == 0

    fetch_codes([2016], ["ГПК"], home, every_amendment=True)
    assert looked_up(store, "1991", date(2016, 9, 1)) == ("20160901", True)
    assert looked_up(store, "1991", date(2016, 1, 1)) == ("19911106", True)


def test_without_a_token_todays_text_is_still_taken(store, home, server):
    server.plan = lambda path, nth: "404" if "token" in path else None
    done = ua_statute("fetch", "codes", "--code", "ГПК", "--home", home, check=False)
    assert done.returncode == 1 and "no list of editions" in done.stdout and "incomplete" in done.stderr
    assert looked_up(store, "2017", date.today()) == ("20230101", True)


def test_a_service_that_is_down_ends_the_call(home, server):
    server.plan = lambda path, nth: "502"
    with pytest.raises(InputError, match="502"):
        fetch_codes(home=home, settings={"fetch_attempts": 1})
    assert len(server.seen) == 2


def test_an_unknown_code_is_named(home):
    with pytest.raises(InputError, match="'ЦЦК' is none of the codes"):
        fetch_codes(codes=["ЦЦК"], home=home)


def test_a_lost_text_or_a_damaged_record_only_means_downloading_again(store, home):
    texts = fetch_codes([2016], ["ГПК"], home).downloaded.sum()
    for file in list(store.home.intake.glob("*/*_2023-01-01.*")):
        file.unlink()
    assert repair(home).lost
    assert fetch_codes([2016], ["ГПК"], home).downloaded.sum() == 1
    (store.home.downloads / "codes.json").write_text("{")
    assert fetch_codes([2016], ["ГПК"], home).downloaded.sum() == texts
