"""The portal and the register with the faults that they really have."""

import json
from collections import Counter

import pyarrow.compute as pc
import pytest

import ua_statute_platform as ua
from tests.driving import build, ua_statute
from tests.register.test_fetch_register import cited_ids, decisions, first_by_md5, text_requests
from ua_statute_platform.fetching import sampling
from ua_statute_platform.fetching.record import FetchRecord
from ua_statute_platform.fetching.refresh import refresh_register
from ua_statute_platform.study.year_flags import flagged_years

ALIVE = [each for each in range(1, 601) if each % 3]


@pytest.fixture
def a_third_dead(register, home):
    register.publish(row | {"dead": row["doc_id"] not in ALIVE} for row in decisions(range(1, 601)))
    ua.fetch_register([2020], home)


def searches(server):
    return [seen.path for seen in server.seen if "package_search" in seen.path]


def test_a_dump_is_found_by_its_id_and_only_a_new_year_is_searched_for_once(register, server, home):
    register.publish([*decisions([1]), *decisions([2], 2027)])
    for _ in range(2):
        ua.fetch_register([2020, 2027], home)
    assert len(searches(server)) == 1 and "2027" in searches(server)[0]


def test_an_id_that_the_portal_no_longer_knows_falls_back_on_the_search(register, server, home):
    register.publish(decisions([1]))
    server.plan = lambda path, nth: "404" if "package_show" in path else None
    assert ua.fetch_register([2020], home).added.tolist() == [1]


@pytest.mark.parametrize("refused", ["package_show", ".zip"])
def test_a_portal_that_refuses_us_is_asked_once_and_the_way_by_hand_is_told(register, server, home, refused):
    register.publish(decisions([1]))
    server.plan = lambda path, nth: "403" if refused in path else None
    with pytest.raises(ua.InputError, match=r"(?s)403.*/dataset/83f1292d.*ua-statute ingest edrsr_data_2020\.zip"):
        ua.fetch_register([2020], home)
    assert sum(refused in seen.path for seen in server.seen) == 1


def test_dead_addresses_are_made_up_for_remembered_and_warned_of(a_third_dead, server, store, home, monkeypatch):
    monkeypatch.setattr(sampling, "WINDOW", 70)
    (row,) = ua.fetch_texts(sample=300, home=home).itertuples()
    assert cited_ids(store) == first_by_md5(ALIVE, 300)
    assert (row.chosen, row.dead_share) == (300, pytest.approx(1 / 3, abs=0.05))
    assert len(text_requests(server)) < 300 + 1.5 * row.missing

    server.seen.clear()
    refresh_register(home)
    assert not text_requests(server) and cited_ids(store) == first_by_md5(ALIVE, 300)
    ua.run(home, select="raw_decisions")
    assert "addresses tried in 2020 are dead" in pc.drop_null(ua.status(home)["problems"])[0].as_py()
    assert ua.fetch_texts(sample=300, home=home, retry_dead=True).missing.tolist() == [row.missing]


def test_a_damaged_memory_of_dead_addresses_only_means_trying_them_again(a_third_dead, store, home):
    missing = ua.fetch_texts(home=home).missing.tolist()
    for file in store.home.downloads.rglob("*.parquet"):
        file.write_bytes(b"PAR1")
    assert ua.fetch_texts(home=home).missing.tolist() == missing == [200]


def test_a_republished_decision_gets_another_chance_at_its_new_address(a_third_dead, register, store, home):
    ua.fetch_texts(home=home)
    register.publish([{"doc_id": 3, "dead": False, "date_publ": "2021-01-01"}])
    refresh_register(home)
    assert cited_ids(store) == {3, *ALIVE}


def test_a_year_of_only_dead_addresses_fails_the_command(register, home):
    register.publish(row | {"dead": True} for row in decisions(range(1, 9)))
    ua.fetch_register([2020], home)
    done = ua_statute("fetch", "texts", "--home", home, check=False)
    assert done.returncode == 1 and "no address of 2020 gave a decision" in done.stderr


def test_refused_files_do_not_stop_the_others_even_if_they_come_first(register, store, home):
    refused = first_by_md5(range(1, 41), 3)
    register.publish(row | {"forbidden": row["doc_id"] in refused} for row in decisions(range(1, 41)))
    ua.fetch_register([2020], home)
    assert ua.fetch_texts(home=home)[["downloaded", "missing"]].to_numpy().tolist() == [[37, 3]]


def test_a_client_that_is_refused_from_the_start_marks_nothing_dead(register, server, home):
    register.publish(decisions(range(1, 301)))
    ua.fetch_register([2020], home)
    server.plan = lambda path, nth: "403"
    with pytest.raises(ua.InputError, match="403 Forbidden for every address"):
        ua.fetch_texts(home=home)
    assert len(text_requests(server)) <= 25
    server.plan = lambda path, nth: None
    assert ua.fetch_texts(home=home).downloaded.tolist() == [300]


def test_a_year_of_stragglers_is_left_out_unless_it_is_named(register, store, home):
    late = [row | {"receipt_date": "2020-05-05"} for row in decisions(range(100, 110), 2011)]
    register.publish([*late, *decisions(range(1, 6))])
    ua.fetch_register([2020], home)
    told = []
    assert ua.fetch_texts(home=home, tell=told.append).year.tolist() == [2020]
    assert "stragglers" in told[0] and "2011" in told[0]
    assert refresh_register(home).texts.year.tolist() == [2020]
    assert ua.fetch_texts([2011], home=home).downloaded.tolist() == [10]
    build(store, "year_flags")
    assert flagged_years(store) == {2011}


def test_what_the_stand_in_marks_synthetic_stays_so(register, store, home):
    register.publish(row | {"synthetic": True} for row in decisions([1, 2]))
    ua.fetch_register([2020], home)
    ua.fetch_texts(home=home)
    assert cited_ids(store) == {1, 2} and store.summary("raw_decisions", 2020)["synthetic"]


def test_the_cost_is_told_before_anything_is_downloaded(register, server, home):
    register.publish(decisions(range(1, 501)))
    dumps = ua_statute("fetch", "register", "--years", 2020, "--dry-run", "--home", home)
    assert "about 1 requests" in dumps.stderr and not any(".zip" in seen.path for seen in server.seen)
    ua.fetch_register([2020], home)
    ua.fetch_texts(sample=100, home=home)
    told = []
    ua.fetch_texts(sample=460, home=home, settings={"requests_per_second": 0.1}, dry_run=True, tell=told.append)
    assert told == ["Texts: about 360 requests, 10.8 MB and 1.00 hours."] and len(text_requests(server)) == 100


def test_a_fetch_that_is_cut_short_has_served_every_year(register, server, store, home):
    years = range(2015, 2021)
    register.publish(row for year in years for row in decisions(range(year * 1000, year * 1000 + 200), year))
    ua.fetch_register(years, home)
    server.plan = lambda path, nth: "captcha" if len(text_requests(server)) >= 120 else None
    with pytest.raises(ua.InputError, match="captcha"):
        ua.fetch_texts(sample=150, home=home)
    for year in years:
        assert len(cited_ids(store, year)) == pytest.approx(20, abs=1)
        assert store.summary("raw_decisions", year)["sampling_rate"] == pytest.approx(0.1, abs=0.01)


def test_a_sample_of_usable_decisions_goes_on_until_it_has_them(register, server, store, home):
    usable = set(range(1, 201, 4))
    rows = decisions(range(1, 201))
    register.publish(row | {"text": "Суд: ст. 1, 5, 9 ЦК."} if row["doc_id"] in usable else row for row in rows)
    ua.fetch_register([2020], home)
    ua.fetch_texts(sample=30, home=home)
    assert ua.fetch_texts(usable=20, home=home).chosen.tolist() == [20]
    held = cited_ids(store)
    assert held == first_by_md5(range(1, 201), len(held)) and held & usable == first_by_md5(usable, 20)
    refresh_register(home)
    assert cited_ids(store) == held and set(Counter(seen.path for seen in text_requests(server)).values()) == {1}


def test_dumps_that_were_taken_under_format_1_are_taken_again(register, store, home):
    register.publish(decisions([1, 2]))
    ua.fetch_register([2020], home)
    assert ua.fetch_register([2020], home).dump.tolist() == ["unchanged"]
    record = FetchRecord.file(store.home)
    as_released = json.loads(record.read_text()).items()
    record.write_text(
        json.dumps({name: each for name, each in as_released if name not in ("store_format", "checksum")})
    )
    assert ua.fetch_register([2020], home).dump.tolist() == ["downloaded"]
