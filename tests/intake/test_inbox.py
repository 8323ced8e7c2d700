import zipfile

from tests.intake.homes import cited, decision, dump_text, files_holding, json_lines, withdrawal
from ua_statute_platform.intake.inbox import take_inbox

AT_ONCE = {"inbox_quiet_seconds": 0}


def test_files_are_taken_and_a_bad_one_stays_without_holding_up_the_rest(store):
    inbox = store.home.inbox
    (inbox / "bad.parquet").write_text("PAR1")
    (inbox / "notes.pdf").write_text("%PDF")
    json_lines(inbox / "good.jsonl", decision(1), decision(2, "soon"))
    report = take_inbox(store.home, AT_ONCE)
    assert (report.taken, sorted(report.refused)) == (("good.jsonl",), ["bad.parquet", "notes.pdf"])
    assert report.refused["bad.parquet"].startswith("bad.parquet cannot be read")
    assert sorted(file.name for file in inbox.iterdir()) == ["bad.parquet", "notes.pdf"]
    assert cited(store) == [(2020, "1", "625")]
    assert files_holding(store.home, "Справа 2.") == [report.ingested.rejected_file]


def test_a_file_is_left_until_it_is_whole(store, tmp_path):
    inbox = store.home.inbox
    whole = json_lines(tmp_path / "whole.jsonl", decision(1), decision(2)).read_bytes()
    (inbox / "cut.jsonl").write_bytes(whole[:-9])
    (inbox / "other.jsonl.part").write_bytes(whole)
    with (inbox / "open.jsonl").open("wb", buffering=0) as copying:
        copying.write(whole)
        report = take_inbox(store.home, AT_ONCE)
    assert (report.taken, report.waiting) == ((), ("cut.jsonl", "open.jsonl", "other.jsonl.part"))
    assert cited(store) == []
    (inbox / "cut.jsonl").write_bytes(whole)
    assert sorted(take_inbox(store.home, AT_ONCE).taken) == ["cut.jsonl", "open.jsonl"]
    assert len(cited(store)) == 2


def test_nothing_outside_the_inbox_is_deleted(store, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    original = json_lines(tmp_path / "elsewhere" / "a.jsonl", decision(1))
    (store.home.inbox / "folder").symlink_to(original.parent)
    (store.home.inbox / "link.jsonl").symlink_to(original)
    assert take_inbox(store.home, AT_ONCE).taken == ("link.jsonl",)
    assert original.exists()


def test_a_zip_keeps_only_the_members_that_were_not_taken(store):
    inbox = store.home.inbox
    with zipfile.ZipFile(inbox / "texts.zip", "w") as archive:
        archive.writestr("1.txt", decision(1)["text"])
        archive.writestr("2.rtf", r"{\rtf1 cut")
    assert list(take_inbox(store.home, AT_ONCE).refused) == ["texts.zip"]
    with zipfile.ZipFile(inbox / "dump.zip", "w") as archive:
        archive.writestr("documents.csv", dump_text(withdrawal(1)))
        archive.writestr("courts.csv", "court_code\tname\n")
    assert take_inbox(store.home, AT_ONCE).taken == ("dump.zip",)
    assert not files_holding(store.home, "Справа 1.")
    with zipfile.ZipFile(inbox / "texts.zip") as archive:
        assert [(name, archive.read(name)) for name in archive.namelist()] == [("2.rtf", rb"{\rtf1 cut")]
