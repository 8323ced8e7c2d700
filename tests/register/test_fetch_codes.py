import time
from datetime import date
from functools import partial

import httpx
import pytest

from tests.driving import build, ua_statute
from tests.stand_in.formats import as_act
from ua_statute_platform.codes.catalogue import CODES
from ua_statute_platform.errors import InputError
from ua_statute_platform.fetching.codes import fetch_codes
from ua_statute_platform.fetching.refresh import finish_codes
from ua_statute_platform.fetching.settings import FetchSettings
from ua_statute_platform.intake.article_texts import ArticleTexts
from ua_statute_platform.intake.repairing import repair
from ua_statute_platform.orchestration.running import run
from ua_statute_platform.store.check_results import saved_result

DAYS = ["19911106", "20160301", "20160901", "20170301", "20171215", "20230101", "29990101"]


@pytest.fixture(autouse=True)
def acts(rada):
    def editions(name, days):
        return {day: as_act(name, [("4", "Назва", day), ("4-1", "Інша", "Текст.")]) for day in days}

    rada.acts["1798-12"] = editions("Господарський процесуальний кодекс України", DAYS)
    rada.acts["254к/96-вр"] = editions("Конституція України", ["19960628"])


def looked_up(store, edition, day):
    build(store, "statute_articles")
    return ArticleTexts.stored(store).find("ГПК", edition, "4", day)[1:]


def test_each_years_text_is_taken_through_faults_and_only_once(store, home, server):
    server.plan = lambda path, nth: ["overloaded", "cut", "503", None][min(nth, 3)]
    report = fetch_codes([2016, 2017], ["гпк", "Конституція"], home)
    assert report[["code", "downloaded", "problem"]].to_numpy().tolist() == [["ГПК", 4, ""], ["Конституція", 1, ""]]
    assert looked_up(store, "1991", date(2016, 8, 31)) == ("20160301", True)
    assert looked_up(store, "1991", date(2016, 9, 1)) == ("20160301", False)
    assert looked_up(store, "2017", date(2022, 12, 31)) == ("20171215", True)
    assert looked_up(store, "2017", date.today()) == ("20230101", True)
    assert ("ГПК", "1991", "4-1") in ArticleTexts.stored(store).keys
    assert fetch_codes([2016, 2017], ["ГПК"], home).downloaded.sum() == 0

    fetch_codes([2016], ["ГПК"], home, every_amendment=True)
    assert looked_up(store, "1991", date(2016, 9, 1)) == ("20160901", True)
    assert looked_up(store, "1991", date(2016, 1, 1)) == ("19911106", True)


def test_without_its_list_of_editions_todays_text_is_still_taken(store, home, server):
    server.plan = lambda path, nth: "404" if "card" in path else None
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


def texts_asked(server):
    return [seen.path for seen in server.seen if "/show/" in seen.path]


def test_the_code_of_offences_goes_on_under_its_merged_id(rada, store, home):
    def editions(article, *days):
        return {day: as_act("КУпАП", [(article, "Назва", day)]) for day in days}

    rada.acts["80731-10"], rada.acts["80732-10"] = (editions(each, "19841207", "20170501") for each in ("130", "283"))
    rada.acts["8073-10"] = editions("130", "19841207", "20170609", "20240101")
    told = []
    fetch_codes([2016, 2018, 2024], ["КУпАП"], home, tell=told.append)
    build(store, "statute_articles")
    found = [
        ArticleTexts.stored(store).find("КУпАП", "1984", "130", date(*day))[1:]
        for day in [(2017, 6, 8), (2018, 7, 1), (2025, 1, 1)]
    ]
    assert found == [("20170501", True), ("20170609", True), ("20240101", True)]
    assert not any("years old" in sentence for sentence in told)


def test_a_code_whose_newest_text_is_years_old_is_noticed(rada, store, home):
    rada.acts["2947-14"] = {"20170501": as_act("Сімейний кодекс України", [("1", "Назва", "Текст.")])}
    assert "newest text of СК is of 2017-05-01" in ua_statute("fetch", "codes", "--code", "СК", "--home", home).stderr
    run(home, select="statute_articles")
    assert "СК (2017-05-01)" in saved_result(store.home, "statute_articles", None, "texts_are_recent").reason


def test_the_limits_hold_across_calls_and_the_refresh_finishes_the_job(rada, server, store, home, monkeypatch):
    def yearly(name):
        return {f"{year}0101": as_act(name, [("1", "Назва", f"{year} {'я' * 50_000}")]) for year in range(2016, 2025)}

    rada.acts |= {
        "435-15": yearly("ЦК"),
        "1540-06": {"19630718": as_act("ЦК", [("1", "Назва", "Текст.")])},
        "213/95-вр": yearly("ВК"),
    }
    rada.bytes_a_day, rada.seconds_between = 1e6, 0.02
    haste = store.home.settings_file.read_text().replace("minute = 1e6", "minute = 400")
    store.home.settings_file.write_text(f"{haste}rada_mb_per_day = 0.98\n")
    told = []
    report = fetch_codes(range(2016, 2025), ["ВК", "ЦК"], home, tell=told.append)
    assert "about 19 requests, 1.8 MB" in told[1] and "go on after" in told[-1]
    assert 0 < report.waiting.sum() == 19 - report.downloaded.sum()
    first = ["435-15", "1540-06/ed19630718", "213/95-вр", "435-15/ed20160101", "435-15/ed20210101"]
    assert texts_asked(server)[:5] == [f"/laws/show/{each}.txt" for each in first]
    assert finish_codes(home).downloaded.sum() == 0

    for day in (1, 2):
        monkeypatch.setattr(time, "time", lambda day=day: time.time_ns() / 1e9 + day * 25 * 3600)
        finish_codes(home)
    assert len(texts_asked(server)) == len(set(texts_asked(server))) == 19
    assert rada.blocked is None and finish_codes(home) is None


def test_by_default_the_rada_is_asked_as_it_wishes():
    assert 5 <= 60 / FetchSettings().rada_requests_per_minute <= 7 and FetchSettings().rada_mb_per_day <= 200


def test_an_address_that_is_blocked_stops_asking(rada, server, home):
    rada.blocked = "for some reason"
    with pytest.raises(InputError, match="403"):
        fetch_codes(home=home)
    assert len(server.seen) == 2


def test_a_text_that_has_only_stayed_in_force_is_not_downloaded_again(rada, server, store, home):
    fetch_codes([2024], ["ГПК"], home)
    rada.acts["1798-12"]["20260101"] = as_act("ГПК", [("4", "Назва", "нова")])
    assert fetch_codes([2024], ["ГПК"], home).downloaded.sum() == 1
    assert looked_up(store, "2017", date(2025, 12, 31)) == ("20230101", True)
    assert looked_up(store, "2017", date.today()) == ("нова", True)


def test_most_of_the_housing_code_has_lost_force(rada, store, home):
    articles = [(number, "Назва", "Текст.") for number in ("30", "31", "71", "109")]
    rada.acts["5464-10"] = dict.fromkeys(["20200101", "20260215"], as_act("Житловий кодекс України", articles))
    fetch_codes([2024], ["ЖК"], home)
    build(store, "statute_articles")
    for day, in_force in ((date(2026, 2, 14), "30 31 71 109"), (date(2026, 2, 15), "31 71")):
        held = [
            number for number, *_ in articles if ArticleTexts.stored(store).find("ЖК", "1983", number, day).in_force
        ]
        assert (
            held
            == in_force.split()
            == [number for number, *_ in articles if CODES["ЖК"].editions[0].in_force(day, number)]
        )


@pytest.mark.parametrize(
    ("host", "followed"),
    [("zakon.rada.test", True), ("rada.test", True), ("rada.test.example", False), ("notrada.test", False)],
)
def test_a_redirect_is_followed_only_among_the_radas_own_hosts(store, monkeypatch, host, followed):
    """The names are served by a mock transport, so nothing is looked up or sent."""
    asked = []

    def answer(request):
        asked.append(request.url.host)
        if request.url.host == "data.rada.test":
            return httpx.Response(302, headers={"Location": str(request.url.copy_with(host=host))})
        return httpx.Response(
            200, content=as_act("СК", [("1", "Назва", "Текст.")]) if "show" in request.url.path else b"{}"
        )

    monkeypatch.setattr(httpx, "Client", partial(httpx.Client, transport=httpx.MockTransport(answer)))
    settings = {"rada_url": "https://data.rada.test", "rada_requests_per_minute": 1e6}
    assert fetch_codes([2024], ["СК"], store.home.root, settings).downloaded.sum() == followed == (host in asked)
