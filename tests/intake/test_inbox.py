import zipfile

from tests.intake.homes import cited, decision, dump_text, files_holding, json_lines, table, withdrawal
from ua_statute_platform.intake.inbox import take_inbox
from ua_statute_platform.intake.ingesting import ingest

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


def test_a_table_whose_texts_are_in_an_unknown_column_stays(store):
    file = store.home.inbox / "content_column.csv"
    file.write_text("doc_id,adjudication_date,content\n1,2020-03-01,Суд керується ст. 625 ЦК України.\n", "utf-8")
    assert "text" in take_inbox(store.home, AT_ONCE).refused[file.name]
    assert file.exists()


def test_a_text_that_loses_to_another_version_is_kept_until_its_decision_is_withdrawn(store):
    ingest(table(decision(1, date_publ="2021-01-01"), withdrawal(3)), store.home)
    rows = decision(1, article=111), decision(2, article=222), decision(2), decision(3)
    json_lines(store.home.inbox / "late.jsonl", *rows)
    report = take_inbox(store.home, AT_ONCE)
    assert (report.taken, report.ingested.rejected) == (("late.jsonl",), 2)
    assert (
        files_holding(store.home, "ст. 111") == files_holding(store.home, "ст. 222") == [report.ingested.rejected_file]
    )
    ingest(table(withdrawal(1, "2022-01-01")), store.home)
    assert not files_holding(store.home, "Справа 1.") + files_holding(store.home, "Справа 3.")
    assert files_holding(store.home, "ст. 222")


def test_a_hidden_member_of_a_zip_stays_and_a_linked_zip_is_not_copied(store, tmp_path):
    for file, members in [
        (store.home.inbox / "a.zip", (".old/2.txt", "__MACOSX/._1.txt")),
        (tmp_path / "b.zip", ["x.bin"]),
    ]:
        with zipfile.ZipFile(file, "w") as archive:
            for name in ("1.txt", *members):
                archive.writestr(name, decision(1)["text"])
    (store.home.inbox / "b.zip").symlink_to(tmp_path / "b.zip")
    (store.home.inbox / "loop.csv").symlink_to(store.home.inbox / "loop.csv")
    assert sorted(take_inbox(store.home, AT_ONCE).refused) == ["a.zip", "b.zip"]
    with zipfile.ZipFile(store.home.inbox / "a.zip") as archive:
        assert archive.namelist() == [".old/2.txt"]
    assert (store.home.inbox / "b.zip").is_symlink()


def test_real_texts_stay_in_the_inbox_of_a_synthetic_home(store):
    ingest(table(decision(1, synthetic=True)), store.home)
    (store.home.inbox / "2.txt").write_text(decision(2)["text"], "utf-8")
    assert "synthetic" in take_inbox(store.home, AT_ONCE).refused["2.txt"]
