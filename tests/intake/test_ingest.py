"""Each kind of input, from the file to the two stages."""

import gzip
import hashlib
import json
import zipfile
from datetime import date

import pyarrow as pa
import pytest

from tests.driving import build, mark_sampled, ua_statute
from tests.intake.homes import cited, counts, decision, dump_text, every_table, json_lines, listing, table, withdrawal
from ua_statute_platform.errors import InputError
from ua_statute_platform.extraction.tables import CITATIONS
from ua_statute_platform.intake import edge_lists
from ua_statute_platform.intake.ingesting import IncompleteIngestError, ingest
from ua_statute_platform.intake.manifest import Manifest
from ua_statute_platform.sources import tabular
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def edges(*rows, names=("decision_id", "date", "code", "article")):
    return table(*(dict(zip(names, row, strict=True)) for row in rows))


def test_a_dump_and_texts_named_by_id(tmp_path):
    store = Store(Home.create(tmp_path / "дім [1] 'a'"))
    rows = [listing(n, receipt_date="2020-03-04") for n in (1, 2, 3, 4)] + [withdrawal(5), listing(6, day="")]
    dump = zipped(tmp_path / "dump.zip", {"documents.csv": dump_text(*rows), "courts.csv": "court_code\tname\n"})
    rtf = "".join(f"\\'{byte:02x}" for byte in "ст. 11 ЦК України".encode("cp1251"))
    texts = {
        "a/1.rtf": r"{\rtf1\ansi\ansicpg1251 " + rtf + "}",
        "2.RTF": "<html><body>ст. 22 ЦК України</body></html>".encode("cp1251"),
        "../../3.txt": "ст. 33 ЦК України",
        "4.html": "<html>Сервер перевантажений запитами</html>",
        "README.txt": "Texts",
    }
    report = ingest([zipped(tmp_path / "texts.zip", texts), dump], store.home)
    assert counts(report) == {"added": 7, "withdrawn": 1, "rejected": 2}
    aside = [json.loads(line) for line in report.rejected_file.read_text("utf-8").splitlines()]
    assert [(row["file"], row["line"]) for row in aside] == [("texts.zip/4.html", None), ("dump.zip/documents.csv", 7)]
    assert cited(store) == [(2020, "1", "11"), (2020, "2", "22"), (2020, "3", "33")]
    summary = store.summary("raw_decisions", 2020)
    assert (summary["decisions"], summary["listed"], summary["median_lag_days"]) == (3, 4, 3)
    assert not list(tmp_path.parent.rglob("3.txt"))


def test_a_decisions_edges_are_gathered_across_chunks_and_files(store, tmp_path, monkeypatch):
    monkeypatch.setattr(tabular, "CHUNK_ROWS", 2)
    monkeypatch.setattr(edge_lists, "_DECISIONS_PER_READ", 1)
    first = edges(*((doc_id, "2020-01-01", "GG", article) for article in "122" for doc_id in (1, 2)))
    second = edges((1, "2020-01-01", "GG", "3"), (2, "2021-01-01", "GG", "4"))
    assert counts(ingest([first, second], store.home)) == {"added": 2, "replaced": 1}
    assert cited(store) == [(2020, "1", "1"), (2020, "1", "2"), (2020, "1", "3"), (2021, "2", "4")]
    assert store.summary("citations", 2020)["citations_per_decision"] == 3
    assert counts(ingest([first.take([5, 4, 3, 2, 1, 0]), second], store.home)) == {"unchanged": 3}


def test_edges_follow_the_date_that_a_dump_gives_and_never_redate_a_text(store):
    ingest(table(decision(2)), store.home)
    ingest(
        edges((1, 2017, "ЦПК", 88), (2, 2017, "ЦК", 1), names=("decision_id", "year", "code", "article")), store.home
    )
    assert cited(store) == [(2017, "1", "88"), (2020, "2", "1")]
    assert store.read(CITATIONS, 2017)["edition"].to_pylist() == ["2004"]
    ingest(table(listing(1, "2017-12-20")), store.home)
    build(store, "citations")
    assert store.read(CITATIONS, 2017)["edition"].to_pylist() == ["2017"]


def test_a_refresh_extracts_only_what_is_new_and_equals_a_rebuild(store, tmp_path):
    old = table(*(decision(n, f"{2019 + n % 2}-05-05", 1 + n % 50) for n in range(200)))
    new = table(decision(1000, article=7), decision(1001, article=8))
    ingest(old, store.home)
    build(store, "citations")
    ingest(new, store.home)
    assert build(store, "citations") == {"raw_decisions": [2020], "citations": [2020]}
    assert store.summary("citations", 2020)["newly_extracted"] == 2
    rebuilt = Store(Home.create(tmp_path / "rebuilt"))
    ingest([new, old], rebuilt.home)
    build(rebuilt, "citations")
    assert every_table(store) == every_table(rebuilt)


def test_changes_within_a_batch_extract_only_the_decisions_changed(store, tmp_path):
    old = table(*(decision(n, "2017-01-01", text=f"ст. {n} ЦПК України, ст. 5 Абв") for n in range(1, 50)))
    changes = table(withdrawal(1), decision(2, "2017-02-02"), listing(3, "2017-12-20"), listing(4, "2018-01-01"))
    ingest(old, store.home)
    build(store, "citations")
    ingest(changes, store.home)
    build(store, "citations")
    assert [store.summary("citations", year)["newly_extracted"] for year in (2017, 2018)] == [2, 1]
    rebuilt = Store(Home.create(tmp_path / "rebuilt"))
    ingest([old, changes], rebuilt.home)
    build(rebuilt, "citations")
    assert every_table(store) == every_table(rebuilt)


def test_memory_follows_a_batch_and_not_the_stream(store, monkeypatch):
    monkeypatch.setattr("ua_statute_platform.intake.transaction.BATCH_BYTES", 1 << 20)
    held = []

    def batches():
        for number in range(40):
            held.append(pa.total_allocated_bytes())
            yield pa.record_batch(
                {"doc_id": [number], "adjudication_date": [date(2020, 1, 1)], "text": ["a" * (1 << 20)]}
            )

    assert ingest(batches(), store.home).added == 40
    assert held[-1] - held[0] < 30 << 20


def test_a_year_that_loses_its_last_decision_is_removed(store):
    ingest(table(decision(1)), store.home)
    assert cited(store)
    ingest(table(withdrawal(1)), store.home)
    assert cited(store) == []
    assert store.keys(CITATIONS) == [] and store.receipt("raw_decisions", 2020) is None


def test_a_sampled_year_keeps_only_its_sample(store):
    ingest(table(*map(decision, range(10))), store.home)
    order = sorted((hashlib.md5(str(n).encode()).hexdigest(), str(n)) for n in range(10))
    mark_sampled(store.home, 2020, order[2][0])
    assert {doc_id for _, doc_id, _ in cited(store)} == {doc_id for _, doc_id in order[:3]}
    assert store.summary("raw_decisions", 2020)["sampling_rate"] == 0.3
    mark_sampled(store.home, 2020, None)
    assert len(cited(store)) == 10


@pytest.mark.parametrize("real", [table(decision(2)), edges((2, "2020-01-01", "GG", "1"))])
def test_synthetic_and_real_decisions_never_mix(store, real):
    ingest(table(decision(1, synthetic=True)), store.home)
    with pytest.raises(InputError, match="synthetic and real"):
        ingest(real, store.home)
    assert cited(store) == [(2020, "1", "625")]
    assert store.summary("raw_decisions", 2020)["synthetic"] is True


def test_a_damaged_file_is_refused_whole_and_the_others_are_taken(store, tmp_path, monkeypatch):
    monkeypatch.setattr("ua_statute_platform.sources.json_lines.CHUNK_BYTES", 10_000)
    lines = json_lines(tmp_path / "lines", *map(decision, range(10, 3000))).read_bytes()
    (tmp_path / "cut.jsonl.gz").write_bytes(gzip.compress(lines)[:-100])
    with pytest.raises(IncompleteIngestError, match=r"cut\.jsonl\.gz cannot be read") as refusal:
        ingest([tmp_path / "cut.jsonl.gz", json_lines(tmp_path / "good.jsonl", decision(1))], store.home)
    assert counts(refusal.value.report) == {"added": 1}
    assert cited(store) == [(2020, "1", "625")]


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("bomb.zip", "max_expansion"),
        ("bomb.jsonl.gz", "max_expansion"),
        ("1.txt", "max_text_mb"),
        ("row.jsonl", "max_text_mb"),
        ("line.jsonl", "max_text_mb"),
        ("line.csv", "max_text_mb"),
    ],
)
def test_input_past_a_limit_is_refused_by_name(store, tmp_path, name, setting):
    file = tmp_path / name
    makers = {
        "bomb.zip": lambda: zipped(file, {"1.txt": bytes(48 << 20)}),
        "bomb.jsonl.gz": lambda: file.write_bytes(gzip.compress((b" " * 99_999 + b"\n") * 500)),
        "1.txt": lambda: file.write_text("a" * (2 << 20)),
        "row.jsonl": lambda: json_lines(file, decision(1, text="a" * (2 << 20))),
        "line.jsonl": lambda: file.write_text("a" * (5 << 20)),
        "line.csv": lambda: file.write_text("doc_id,text\n1," + "a" * (21 << 20)),
    }
    makers[name]()
    with pytest.raises(InputError, match=f"{name}.*{setting}"):
        ingest(file, store.home, {"max_text_mb": 1})
    assert not Manifest.load(store.home).segments


def test_statute_texts_go_to_their_own_store(store):
    articles = pa.table({"code": ["ЦК"], "article": ["625"], "text": ["Боржник не звільняється."]})
    report = ingest(articles, store.home)
    assert (report.added, report.articles, Manifest.load(store.home).segments) == (1, 1, [])


def test_the_command_reports_counts_and_names_what_it_could_not_read(tmp_path):
    file = json_lines(tmp_path / "a.jsonl", decision(1), decision(2, "2003-01-01"), decision(3, "soon"))
    done = ua_statute("ingest", file, "--home", tmp_path / "home")
    assert done.stdout == "2 added, 0 replaced, 0 unchanged, 0 withdrawn, 1 rejected\n"
    assert "a.jsonl, line 3: adjudication_date 'soon'" in done.stderr
    assert "kept but outside 2007" in done.stderr
    missing = ua_statute("ingest", tmp_path / "none", "--home", tmp_path / "other", check=False)
    assert (missing.returncode, missing.stderr.count("\n"), (tmp_path / "other").exists()) == (1, 1, False)


def test_the_real_files(store, reference_data):
    assert counts(ingest(reference_data / "register", store.home)) == {"added": 11}
    ingest(reference_data / "decisions" / "decisions.jsonl", store.home)
    manifest = Manifest.load(store.home)
    assert sum(year.decisions for year in manifest.years().values()) == 103
    assert (sum(year.listed for year in manifest.years().values()), manifest.undated_texts) == (112, 0)
