import hashlib
import json
from datetime import date

import pyarrow as pa
import pytest

from tests.driving import build, ua_statute
from tests.stand_in.server import BLOCKS, FAULTS, Reply, Server
from ua_statute_platform.cli.years import parse_years
from ua_statute_platform.errors import InputError
from ua_statute_platform.extraction.tables import CITATIONS
from ua_statute_platform.fetching import record
from ua_statute_platform.fetching.dumps import fetch_register
from ua_statute_platform.fetching.refresh import refresh_register
from ua_statute_platform.fetching.settings import FetchSettings
from ua_statute_platform.fetching.texts import fetch_texts
from ua_statute_platform.intake.holdings import read_texts
from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.intake.repairing import repair
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store


def decisions(ids, year=2020):
    return [
        {"doc_id": each, "adjudication_date": f"{year}-03-01", "text": f"Суд у справі {each} застосував ст. 625 ЦК."}
        for each in ids
    ]


def cited_ids(store, year=2020):
    build(store, "citations")
    return {int(each) for each in store.read(CITATIONS, year)["doc_id"].to_pylist()}


def first_by_md5(ids, size):
    return set(sorted(ids, key=lambda each: hashlib.md5(str(each).encode()).digest())[:size])


def text_requests(server):
    return [seen for seen in server.seen if seen.path.startswith("/files")]


@pytest.fixture
def listed(register, home):
    register.publish(decisions(range(1, 41)))
    fetch_register([2020], home)


def test_a_misbehaving_register_gives_the_citations_of_direct_ingestion(
    reference_data, register, server, store, home, tmp_path
):
    source = reference_data / "decisions/decisions.jsonl"
    register.publish(map(json.loads, source.read_bytes().splitlines()))
    years = sorted({row["adjudication_date"][:4] for row in register.decisions.values()})
    faulty = server.plan = register.misbehaving()

    ua_statute("fetch", "register", "--years", ",".join(years), "--home", home)
    for block, after in zip(BLOCKS, (30, 90), strict=True):
        server.plan = lambda *request, b=block, n=after: b if len(text_requests(server)) >= n else faulty(*request)
        with pytest.raises(InputError, match=block):
            fetch_texts(home=home, settings={"first_year": 2006})
    server.plan = faulty
    ua_statute("fetch", "texts", "--home", home, "--set", "first_year=2006")
    assert {seen.fault for seen in text_requests(server)} == {None, *FAULTS, *BLOCKS}

    direct = Store(Home.create(tmp_path / "direct"))
    ingest([source], direct.home)
    citations = []
    for each in (store, direct):
        build(each, "citations", first_year=2006)
        # Offsets may differ, since HTML does not keep runs of blanks.
        table = each.read_all(CITATIONS).sort_by([("doc_id", "ascending"), ("start", "ascending")])
        citations.append(table.drop_columns(["start", "end"]).to_pylist())
    assert len(citations[1]) > 1000
    assert citations[0] == citations[1]
    assert [path.name for path in store.home.downloads.rglob("*")] == ["register.json"]


def test_a_dump_goes_on_from_where_it_was_cut_within_a_call_and_across_calls(register, server, store, home):
    register.publish(decisions(range(1, 2000)))
    server.plan = lambda path, nth: ("cut" if nth == 0 else "500") if path.endswith(".zip") else None
    with pytest.raises(InputError, match=r"download edrsr_data_2020\.zip yourself"):
        fetch_register([2020], home)
    server.seen.clear()
    server.plan = lambda path, nth: "cut" if path.endswith(".zip") and len(server.seen) < 9 else None
    assert fetch_register([2020], home).added.tolist() == [1999]
    starts = [int(seen.headers["Range"][6:-1]) for seen in server.seen[1:]]
    assert len(starts) > store.home.settings().of(FetchSettings).fetch_attempts and starts == sorted(set(starts))
    assert fetch_register([2020], home).dump.tolist() == ["unchanged"]


@pytest.mark.parametrize("fault", FAULTS)
def test_the_portal_may_fail_in_any_way_once(register, server, home, fault):
    register.publish(decisions([1]))
    server.plan = lambda path, nth: None if nth else fault
    assert fetch_register([2020], home).added.tolist() == [1]


def test_a_missing_or_oversized_dump_is_named(register, home):
    register.publish(decisions([1]))
    with pytest.raises(InputError, match="limit"):
        fetch_register([2020], home, {"max_download_mb": 1e-4})
    with pytest.raises(InputError, match="no dump for 2019; the other years were taken"):
        fetch_register([2019, 2020], home)


def test_texts_need_a_dump_and_a_sample_that_is_one(home):
    with pytest.raises(InputError, match="at least one"):
        fetch_texts(sample=0, home=home)
    with pytest.raises(InputError, match="fetch register"):
        fetch_texts(home=home)


def test_a_sample_is_reproducible_and_grows_without_downloading_again(listed, register, server, store, home):
    assert fetch_texts(sample=10, home=home).downloaded.tolist() == [10]
    assert cited_ids(store) == first_by_md5(range(1, 41), 10)
    assert store.summary("raw_decisions", 2020)["sampling_rate"] == 0.25
    assert fetch_texts(sample=15, home=home).downloaded.tolist() == [5]

    register.publish(decisions(range(41, 81)))
    refresh_register(home)
    assert cited_ids(store) == first_by_md5(range(1, 81), 15)

    fetch_texts(home=home)
    assert len(cited_ids(store)) == len(text_requests(server)) == 80
    assert store.summary("raw_decisions", 2020)["sampling_rate"] == 1


def test_the_sample_is_by_year_of_adjudication_among_decisions_with_an_address(register, store, home):
    late = [row | {"receipt_date": "2020-05-05"} for row in decisions(range(100, 110), 2011)]
    register.publish([*late, *decisions(range(1, 6)), *(row | {"doc_url": ""} for row in decisions(range(6, 40)))])
    fetch_register([2020], home)
    assert fetch_texts([2011, 2020], 4, home)[["year", "downloaded"]].to_numpy().tolist() == [[2011, 4], [2020, 4]]


@pytest.mark.parametrize("block", BLOCKS)
def test_a_block_stops_at_once_and_what_arrived_is_kept_as_a_sample(listed, server, store, home, block):
    server.plan = lambda path, nth: block if len(text_requests(server)) >= 10 else None
    with pytest.raises(InputError, match=block):
        fetch_texts(home=home)
    assert len(text_requests(server)) <= 10 + 2 * store.home.settings().of(FetchSettings).fetch_connections
    assert len(cited_ids(store)) == 10
    assert store.summary("raw_decisions", 2020)["sampling_rate"] == 0.25
    server.plan = lambda path, nth: None
    assert fetch_texts(home=home).downloaded.tolist() == [30]


def test_lasting_faults_are_reported_and_nothing_of_them_is_stored(listed, register, server, store, home):
    lasting = ["stale link", "unknown page", "404", "overloaded", lambda good: Reply(b"x" * 1_100_000)]
    faults = {register.path(register.decisions[str(index + 1)]): fault for index, fault in enumerate(lasting)}
    server.plan = lambda path, nth: faults.get(path)
    done = ua_statute("fetch", "texts", "--home", home, "--set", "max_text_mb=1", check=False)
    assert done.stdout.splitlines()[1].split()[:6] == ["2020", "40", "40", "35", "4", "1"]
    assert done.returncode == 1 and "run the command again" in done.stderr
    assert cited_ids(store) == set(range(6, 41))


def test_a_register_that_is_down_is_not_asked_for_every_text(register, server, home):
    register.publish(decisions(range(1, 1000)))
    fetch_register([2020], home)
    server.plan = lambda path, nth: "500"
    with pytest.raises(InputError, match="in a row"):
        fetch_texts(home=home, settings={"fetch_attempts": 2, "fetch_backoff_seconds": 0.02})
    assert len(text_requests(server)) < 500


def test_a_row_cannot_send_us_to_another_host(register, store, home):
    with Server(lambda path, headers: Reply("Суд".encode())) as other:
        register.publish([row | {"doc_url": f"{other.url}/files/1.rtf"} for row in decisions([1])])
        fetch_register([2020], home)
        assert fetch_texts(home=home).missing.tolist() == [1]
        assert not other.seen


def test_refresh_does_nothing_until_the_user_has_fetched(server, home, tmp_path):
    ingest(pa.Table.from_pylist(decisions([1])), home)
    assert refresh_register(home) is None and refresh_register(tmp_path / "none") is None
    assert not server.seen and not (tmp_path / "none").exists()


def test_refresh_takes_no_texts_unless_they_were_asked_for(listed, register, server, home):
    register.publish(decisions([41]))
    assert refresh_register(home).dumps.added.tolist() == [1]
    assert not text_requests(server)


def test_refresh_applies_withdrawals_and_republications(listed, register, server, store, home):
    fetch_texts(home=home)
    server.seen.clear()
    later = {"date_publ": date(2021, 1, 1)}
    register.publish([{"doc_id": 1, "status": 0, **later}, {"doc_id": 2, "text": "Суд: ОСОБА_1.", **later}])
    refresh_register(home)
    assert read_texts(store, 2020, ["1", "2"]).to_pylist() == [{"doc_id": "2", "text": "Суд: ОСОБА_1."}]
    assert len(text_requests(server)) == 1


@pytest.mark.parametrize(("asked_in", "followed"), [(2020, True), (2021, False)])
def test_a_new_year_is_followed_if_the_request_reached_the_running_one(
    register, store, home, monkeypatch, asked_in, followed
):
    register.publish(decisions(range(1, 9)))
    monkeypatch.setattr(record, "running_year", lambda: asked_in)
    fetch_register([2020], home)
    fetch_texts([2020], 3, home)
    register.publish(decisions(range(11, 19), 2021))
    monkeypatch.setattr(record, "running_year", lambda: 2022)
    refresh_register(home)
    assert len(cited_ids(store, 2021)) == (3 if followed else 0)


def test_refresh_keeps_to_the_address_that_the_user_gave(register, server, store, monkeypatch):
    register.publish(decisions([1]))
    fetch_register([2020], store.home.root, {"portal_url": server.url})
    monkeypatch.setattr("ua_statute_platform.fetching.refresh.take_dumps", lambda *given: given[2].portal_url)
    assert refresh_register(store.home.root).dumps == server.url


def test_one_fetch_at_a_time(listed, store, home):
    with record.fetching(store.home):
        with pytest.raises(InputError, match="another fetch"):
            fetch_texts(home=home)
        assert refresh_register(home) is None


def test_years_as_users_write_them():
    assert parse_years("2012–2014, 2020,2013") == [2012, 2013, 2014, 2020]
    for written in ("2024-2012", "24", ""):
        with pytest.raises(InputError, match="--years"):
            parse_years(written)


def test_a_damaged_intake_stops_a_fetch_before_any_request(listed, server, store, home):
    (store.home.intake / "manifest.json").unlink()
    asked = len(server.seen)
    for fetch in (fetch_register, fetch_texts):
        with pytest.raises(InputError, match=r"manifest\.json.*repair"):
            fetch([2020], home=home)
    assert len(server.seen) == asked


def test_what_a_repair_could_not_save_is_fetched_again(listed, store, home):
    fetch_texts([2020], home=home)
    for file in [*store.home.intake.glob("*/2020-*"), *store.home.intake.glob("batches/*")]:
        file.unlink()
    assert repair(home).lost
    refresh_register(home)
    assert cited_ids(store) == set(range(1, 41))


@pytest.mark.parametrize("harm", [lambda text: text[:50], lambda text: text.replace("2020", "2021")])
def test_a_damaged_record_of_fetches_is_named(listed, store, home, harm):
    file = store.home.downloads / "register.json"
    file.write_text(harm(file.read_text()))
    with pytest.raises(InputError, match=r"register\.json is damaged: delete it"):
        refresh_register(home)
