"""A damaged intake is refused by name, nothing is deleted meanwhile, and `repair` saves what can be saved."""

import hashlib
import json
import random
import shutil
from pathlib import Path

import pyarrow as pa
import pytest

import ua_statute_platform as ua
from tests.driving import build, mark_sampled
from tests.intake.homes import cited, counts, decision, files_holding, json_lines, table, withdrawal
from ua_statute_platform.intake import batches, transaction
from ua_statute_platform.intake.damage import DamagedIntakeError
from ua_statute_platform.intake.holdings import listed_decisions, read_texts
from ua_statute_platform.intake.manifest import Manifest
from ua_statute_platform.intake.statute_files import statute_files

STATUTES = pa.table({"code": ["ЦК"], "article": ["625"], "text": ["Боржник не звільняється."]})
OLD = table(decision(1), decision(2), decision(3, "2019-01-01"), decision(4))
CITED = [(2019, "3", "625"), (2020, "1", "625"), (2020, "4", "625"), (2021, "5", "625")]


def cut(file):
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


def alter(file, place=None):
    content = bytearray(file.read_bytes())
    content[len(content) // 3 if place is None else place] ^= 1
    file.write_bytes(content)


HARMS = [cut, alter, Path.unlink]


def contents(home):
    return {file: file.read_bytes() for file in home.intake.rglob("*") if file.is_file()}


def as_release_01_left_it(home):
    """With no checksum, no spare copies and no list of statute files."""
    file = home.intake / "manifest.json"
    stored = json.loads(file.read_bytes())
    file.write_text(
        json.dumps({key: stored[key] for key in ("segments", "batches", "erasure", "synthetic", "samples")})
    )
    shutil.rmtree(home.intake / "spare")


@pytest.fixture
def older(store):
    """Fills the home, and gives the manifest as it was before the last ingest, which only added a year."""
    ua.ingest([OLD, STATUTES], store.home)
    ua.ingest(table(withdrawal(2)), store.home)
    before = (store.home.intake / "manifest.json").read_bytes()
    ua.ingest(table(decision(5, "2021-01-01")), store.home)
    return before


@pytest.mark.parametrize("spare", [True, False])
@pytest.mark.parametrize("harm", [*HARMS, "older", "emptied"])
def test_a_bad_manifest_is_refused_by_name_and_rebuilt(store, older, harm, spare):
    home, file = store.home, store.home.intake / "manifest.json"
    if not spare:
        shutil.rmtree(home.intake / "spare")
    harm(file) if callable(harm) else file.write_bytes(older if harm == "older" else b"{}")
    before = contents(home)
    for command in (
        lambda: ua.ingest(table(decision(6)), home),
        lambda: ua.take_inbox(home),
        lambda: ua.run(home.root),
        lambda: ua.status(home.root),
        lambda: ua.export("metrics", home.root),
    ):
        with pytest.raises(ua.InputError, match=r"manifest\.json.*ua-statute repair"):
            command()
    assert contents(home) == before
    assert "manifest.json" in ua.repair(home).mended[0]
    assert cited(store) == CITED
    assert counts(ua.ingest([OLD, STATUTES], home)) == {"unchanged": 5}
    assert not files_holding(home, "Справа 2.")


@pytest.mark.parametrize("spare", [True, False])
def test_the_synthetic_mark_and_the_samples_outlive_the_manifest(store, spare):
    ua.ingest(table(*(decision(n, synthetic=True) for n in range(10))), store.home)
    mark_sampled(store.home, 2020, sorted(hashlib.md5(str(n).encode()).hexdigest() for n in range(10))[2])
    before = Manifest.load(store.home)
    if not spare:
        build(store, "raw_decisions")
        as_release_01_left_it(store.home)
    (store.home.intake / "manifest.json").unlink()
    assert not ua.repair(store.home).lost
    assert Manifest.load(store.home).state(2020) == before.state(2020)


def test_an_unknown_synthetic_mark_is_reported_and_the_next_ingest_sets_it(store):
    ua.ingest(rows := table(decision(1, synthetic=True)), store.home)
    as_release_01_left_it(store.home)
    (store.home.intake / "manifest.json").unlink()
    assert "synthetic" in ua.repair(store.home).lost[0]
    ua.ingest(rows, store.home)
    assert Manifest.load(store.home).synthetic


def test_files_that_a_crash_left_behind_bring_back_no_old_version(store, tmp_path):
    ua.ingest(OLD, store.home)
    before = shutil.copytree(store.home.intake, tmp_path / "before")
    ua.ingest(table(withdrawal(2, None), decision(1, article=7), decision(4, "2019-05-05")), store.home)
    shutil.copytree(before, store.home.intake, dirs_exist_ok=True)
    as_release_01_left_it(store.home)
    (store.home.intake / "manifest.json").unlink()
    ua.repair(store.home)
    assert cited(store) == [(2019, "3", "625"), (2019, "4", "625"), (2020, "1", "7")]
    assert not files_holding(store.home, "Справа 2.")
    assert [file.parent.name for file in files_holding(store.home, decision(1)["text"])] == ["rejected"]


def test_a_manifest_without_a_checksum_opens_but_an_altered_one_does_not(store, older):
    as_release_01_left_it(store.home)
    assert cited(store) == CITED
    file = store.home.intake / "manifest.json"
    sound = file.read_text()
    for old, new in [('"batches": 2', '"batches": 1'), ('"high": 4', '"high": 3'), ('"year": 2019', '"year": 2018')]:
        file.write_text(sound.replace(old, new))
        with pytest.raises(DamagedIntakeError, match="manifest"):
            ua.ingest(OLD, store.home)
    file.write_text(sound)
    assert counts(ua.ingest([OLD, STATUTES], store.home)) == {"unchanged": 5}
    assert Manifest.load(store.home).commit


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("pattern", ["ledger/2020-*", "ledger/undated-*", "statutes/*"])
def test_a_damaged_segment_or_statute_file_is_named_and_restored(store, older, harm, pattern):
    (file,) = store.home.intake.glob(pattern)
    harm(file)
    with pytest.raises(DamagedIntakeError, match=file.name):
        ua.ingest([OLD, STATUTES], store.home)
    if "undated" not in pattern:
        with pytest.raises(DamagedIntakeError, match=file.name):
            build(store, "citations", "statute_articles")
    report = ua.repair(store.home)
    assert (report.mended, report.lost) == ([f"{file} was restored from its spare copy"], [])
    assert counts(ua.ingest([OLD, STATUTES], store.home)) == {"unchanged": 5}
    assert cited(store) == CITED


@pytest.mark.parametrize("released", [True, False])
def test_texts_outlive_both_copies_of_their_segment(store, older, released):
    ua.ingest(table({"decision_id": 7, "year": 2020, "code": "ЦК", "article": "16"}), store.home)
    if released:
        as_release_01_left_it(store.home)
    for file in [*store.home.intake.glob("*/2020-*"), *store.home.intake.glob("*/*_undated*")]:
        cut(file)
    lost = "\n".join(ua.repair(store.home).lost)
    assert all(words in lost for words in ("ledger/2020-", "statute texts", "the dates of 3 decisions"))
    assert (Manifest.load(store.home).losses, statute_files(store.home)) == (1, [])
    ua.ingest(table(*({"doc_id": n, "adjudication_date": "2020-03-01"} for n in (1, 2, 4, 7))), store.home)
    assert cited(store) == sorted([*CITED, (2020, "7", "16")])


@pytest.mark.parametrize("harm", HARMS)
def test_a_damaged_batch_is_named_blocks_no_ingest_and_its_source_restores_it(store, older, harm):
    harm(store.home.intake / "batches" / "00000000.parquet")
    with pytest.raises(DamagedIntakeError, match=r"00000000\.parquet"):
        cited(store)
    assert counts(ua.ingest(table(withdrawal(4), decision(6)), store.home)) == {"added": 1, "withdrawn": 1}
    ua.ingest(OLD, store.home)
    assert cited(store) == [(2019, "3", "625"), (2020, "1", "625"), (2020, "6", "625"), (2021, "5", "625")]
    assert ua.repair(store.home).mended == []


def test_a_restored_text_counts_as_added(store):
    ua.ingest(OLD, store.home)
    cut(store.home.intake / "batches" / "00000000.parquet")
    assert counts(ua.ingest(OLD, store.home)) == {"added": 4}
    assert [file.name for file in (store.home.intake / "batches").iterdir()] == ["00000001.parquet"]


def test_repair_saves_the_texts_before_a_cut_and_lists_the_rest_as_needed(store, monkeypatch):
    monkeypatch.setattr(batches, "_GROUP_BYTES", 10_000)
    noise = random.Random(0)
    rows = table(*(decision(n, text=noise.randbytes(500).hex(), date_publ="2020-04-01") for n in range(1000, 1100)))
    ua.ingest(rows, store.home)
    cut(store.home.intake / "batches" / "00000000.parquet")
    lost = ua.repair(store.home).lost_ids
    assert 40 < len(lost) < 60
    assert read_texts(store, 2020, rows["doc_id"])["text"].to_pylist() == rows["text"].to_pylist()[: -len(lost)]
    assert [row["doc_id"] for row in next(listed_decisions(store.home, 2020)).to_pylist() if row["needs_text"]] == lost
    assert counts(ua.ingest(rows, store.home)) == {"added": len(lost), "unchanged": 100 - len(lost)}


def test_whichever_byte_of_a_batch_is_altered_no_wrong_text_is_read(store):
    ua.ingest(OLD, store.home)
    file = store.home.intake / "batches" / "00000000.parquet"
    sound, (rows, _) = file.read_bytes(), batches.sound_rows(file)
    wholly_saved = 0
    for place in range(len(sound)):
        file.write_bytes(sound)
        alter(file, place)
        saved = batches.sound_rows(file)[0].to_pylist()
        assert all(row in rows.to_pylist() for row in saved)
        wholly_saved += len(saved) == len(rows)
        try:
            assert batches.read_batch(file, rows["digest"].to_numpy()) == rows
        except DamagedIntakeError as error:
            assert file.name in str(error)
    assert wholly_saved > len(sound) / 2


@pytest.mark.parametrize("harm", HARMS)
def test_a_withdrawal_whose_erasure_list_is_damaged_is_finished_by_repair(store, monkeypatch, harm):
    ua.ingest(OLD, store.home)
    with monkeypatch.context() as patch:
        patch.setattr(transaction, "collect_garbage", Manifest.load)
        ua.ingest(table(withdrawal(2), decision(1, article=7)), store.home)
    harm(next(store.home.intake.glob("ledger/erase-*")))
    with pytest.raises(DamagedIntakeError, match="erase-"):
        ua.ingest(OLD, store.home)
    assert not ua.repair(store.home).lost
    assert not files_holding(store.home, "Справа 2.") + files_holding(store.home, decision(1)["text"])


def test_an_interrupted_first_ingest_needs_no_repair(store, monkeypatch):
    def stream():
        yield OLD
        shutil.copytree(store.home.root, store.home.root.with_name("killed"))

    monkeypatch.setattr(transaction, "BATCH_BYTES", 1)
    monkeypatch.setattr(transaction.ThreadPoolExecutor, "submit", _at_once(transaction.ThreadPoolExecutor.submit))
    ua.ingest(stream(), store.home)
    killed = store.home.root.with_name("killed")
    assert list(killed.glob("intake/batches/*.parquet"))
    assert counts(ua.ingest(OLD, killed)) == {"added": 4}


def _at_once(submit):
    def submitted(*arguments):
        (future := submit(*arguments)).result()
        return future

    return submitted


def test_a_cut_file_of_rejected_rows_holds_up_no_withdrawal(store, tmp_path):
    file = ua.ingest(json_lines(tmp_path / "a.jsonl", decision(1), decision(2, "soon")), store.home).rejected_file
    file.write_bytes(file.read_bytes()[:-20])
    assert file.name in ua.repair(store.home).lost[0]
    ua.ingest(table(withdrawal(2)), store.home)
    assert not files_holding(store.home, "Справа 2.")
