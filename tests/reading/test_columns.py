"""What a table's columns mean: which rows withdraw, where the texts are, and how values are spelt."""

import json

import pandas as pd
import pyarrow as pa
import pytest
from typer.testing import CliRunner

from tests.intake.homes import DUMP_COLUMNS, table
from ua_statute_platform.cli import app
from ua_statute_platform.codes.catalogue import CODES
from ua_statute_platform.errors import InputError
from ua_statute_platform.sources.article_numbers import article_number
from ua_statute_platform.sources.inputs import Skipped, UnreadableFile, read_inputs
from ua_statute_platform.sources.reading import read_decisions, read_edges
from ua_statute_platform.sources.settings import InputSettings

DAY, TEXT = "2024-01-31", "ст. 625 ЦК України"
LISTED = {"doc_id": 1, "adjudication_date": DAY}
DUMP_ROW = dict.fromkeys(DUMP_COLUMNS, DAY) | {"doc_id": 1, "court_code": 814, "judge": "ОСОБА_1", "status": 0}
SAVERS = {
    "csv": lambda frame, path: frame.to_csv(path),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
}


@pytest.fixture(params=[*SAVERS, "frame"])
def read(request, tmp_path):
    """Reads rows after they were saved in each format."""

    def item(rows, *columns):
        source = pd.DataFrame(rows)
        if request.param in SAVERS:
            SAVERS[request.param](source, source := tmp_path / f"rows.{request.param}")
        (only,) = read_inputs(source, InputSettings(columns=columns))
        return only

    return item


WITHDRAWING = {
    "only an id and status": [{"decision_id": 1, "status": 0}],
    "and the day": [{"doc_id": 1, "status": 0, "date_publ": DAY}],
    "the dump": [DUMP_ROW, DUMP_ROW | {"doc_id": 2, "status": 1}],
    "the dump with a new column": [DUMP_ROW | {"region": "Київ"}],
    "some of the dump's columns": [LISTED | {"status": 0, "date_publ": DAY}],
    "a bare row among decisions": [{"doc_id": 1, "status": 0}, LISTED | {"doc_id": 2, "text": TEXT}],
}
NOT_WITHDRAWING = {
    "a text": [LISTED | {"text": TEXT, "status": 0, "date_publ": DAY}],
    "a text that failed to come": [LISTED | {"text": None, "status": 0}],
    "a bare row beside texts that came": [{"doc_id": 1, "status": 0}, {"doc_id": 2, "text": TEXT, "status": 1}],
    "a user's listing": [LISTED | {"cause_num": "1/2/24", "status": 0}],
    "a user's listing with the day of publication": [LISTED | {"date_publ": DAY, "checked_by": "a", "status": 0}],
    "a user's labels": [{"doc_id": 1, "status": 0, "checked_by": "a"}],
    "a status with more values": [{"doc_id": 1, "status": 0}, {"doc_id": 2, "status": 2}],
}


@pytest.mark.parametrize("case", WITHDRAWING)
def test_a_row_that_can_only_be_a_withdrawal_withdraws(read, case):
    chunk = read(WITHDRAWING[case]).chunk
    assert (chunk.rows.filter(chunk.rows["withdrawn"])["doc_id"].to_pylist(), chunk.notices) == (["1"], [])


@pytest.mark.parametrize("case", NOT_WITHDRAWING)
def test_any_other_status_0_only_gets_a_message(read, case):
    chunk = read(NOT_WITHDRAWING[case]).chunk
    assert not any(chunk.rows["withdrawn"].to_pylist())
    assert "to withdraw decisions" in chunk.notices[0]


def test_some_other_list_with_a_status_is_passed_over_in_a_folder(tmp_path):
    (tmp_path / "tasks.csv").write_text("id,status,owner\n1,0,a\n")
    (item,) = read_inputs(tmp_path, InputSettings())
    assert isinstance(item, Skipped) and "to withdraw decisions" in item.message


def test_a_status_in_words_costs_no_row(read):
    assert read([LISTED | {"text": TEXT, "status": "перевірено"}]).chunk.rows["text"].to_pylist() == [TEXT]


@pytest.mark.parametrize(
    ("name", "text"), [("body", "а"), ("zmist", TEXT), ("Рішення суду", "Суд вирішив стягнути борг."), ("x", "я" * 400)]
)
def test_texts_under_any_name_are_never_dropped(read, name, text):
    rows = [LISTED, LISTED | {"doc_id": 2, name: text}]
    refusal = read(rows)
    assert isinstance(refusal, UnreadableFile) and f"text={name}" in refusal.message
    assert read(rows, f"text={name}").chunk.rows["text"].to_pylist() == [None, text]
    assert read(rows, "text=").chunk.rows.num_rows == 2


def test_a_second_column_of_texts_counts_only_where_the_first_is_empty(read):
    both = LISTED | {"text": TEXT, "content": "стисло"}
    assert read([both, LISTED | {"text": None}]).chunk.rows.num_rows == 2
    assert "rows with no text, but content" in read([both, LISTED | {"content": TEXT}]).message


def test_a_listing_may_have_any_other_metadata(read):
    more = {"court": "Печерський районний суд міста Києва", "суддя": "Зеліско Р. Й.", "category": "Крадіжка (ст. 185)"}
    assert read([LISTED | more | {"pages": 3}]).chunk.rows["doc_id"].to_pylist() == ["1"]


def test_json_records_with_texts_under_two_names_are_refused(tmp_path):
    (tmp_path / "a.jsonl").write_text(f"{json.dumps(LISTED | {'text': TEXT})}\n{json.dumps(LISTED | {'body': TEXT})}")
    with pytest.raises(InputError, match="--column text=body"):
        list(read_decisions(tmp_path / "a.jsonl"))


def test_a_named_column_displaces_one_with_our_name(read):
    rows = [{"№": 1, "Дата": DAY, "text": "стисло", "Повний текст": TEXT}]
    (row,) = read(rows, "doc_id=№", "date=дата", "text=Повний текст").chunk.rows.to_pylist()
    assert (row["doc_id"], str(row["adjudication_date"]), row["text"]) == ("1", DAY, TEXT)


@pytest.mark.parametrize("name", ["list.txt", "20240131.txt"])
def test_a_table_with_unknown_names_is_not_taken_for_a_decision(tmp_path, name):
    (tmp_path / name).write_text(f"Номер\tДата\tТекст\n1\t{DAY}\t{TEXT}\n2\t{DAY}\t{TEXT}\n", "utf-16")
    with pytest.raises(InputError, match=r"no column doc_id or text \(it has Номер, Дата, Текст\)"):
        list(read_decisions(tmp_path / name))


def test_the_option_names_columns(tmp_path):
    (tmp_path / "a.csv").write_text(f"n,content\n1,{TEXT}\n", "utf-8")
    command = ["extract", str(tmp_path / "a.csv"), "--column", "doc_id=n", "--column"]
    assert json.loads(CliRunner().invoke(app, [*command, "text=content"]).stdout)["article"] == "625"
    assert "NAME is one of" in str(CliRunner().invoke(app, [*command, "content=text"]).exception)


def test_ids_and_kinds_of_justice_as_people_write_them():
    ids = ["116075808,00", "116075808.0", "116\xa0075\xa0808", "116,075,808", "116 075 808,00"]
    kinds = ["Цивільне", "кримінальна справа", "3E+00", "Адміністративне", "Про адміністративні правопорушення"]
    (rows,) = read_decisions(pa.table({"doc_id": ids, "justice_kind": kinds, "text": [TEXT] * 5}))
    assert (set(rows["doc_id"].to_pylist()), rows["justice_kind"].to_pylist()) == ({"116075808"}, [1, 2, 3, 4, 5])


@pytest.mark.parametrize(
    ("code", "written", "article"),
    [
        *(("ЦК", each, "625") for each in ("статті 625", "Стаття 625.", "п. 1 ч. 2 ст.625", "625 ч. 2", "625,00")),
        *(("ЦК", each, "625") for each in ("ст. 625 ЦК України", "частини другої статті 625", "статтею 625")),
        *(("КУпАП", each, "173-2") for each in ("1732", "ст. 173²", "173 – 2", "173.2", "ч. 1 ст. 1732", "1732,0")),
        *(("ЦК", each, "1054") for each in ("1 054", "1.054", "1,054", "1.054E+03", "１０５４", "1054\0")),
        ("ЦК", "1051", "1051"),  # 105-1 exists, but so does 1051
        ("КК", "9999", "9999"),
        ("ПК", "14.1.175", "14"),
        ("Конституція", "Преамбула", "Преамбула"),
    ],
)
def test_spellings_of_an_article_in_edges_and_statutes(code, written, article):
    row = {"code": code, "article": written}
    assert read_edges(table(row | {"decision_id": 1, "year": 2024}))["article"].to_pylist() == [article]
    (statutes,) = read_inputs(table(row | {"text": "Текст."}), InputSettings())
    assert statutes.chunk.rows["article"].to_pylist() == [article]


@pytest.mark.parametrize(
    ("changed", "reason"),
    [
        ({"article": "526, 625"}, "several articles"),
        ({"article": "ст.ст. 526 та 625"}, "several articles"),
        ({"article": "#DIV/0!"}, "a spreadsheet's error"),
        ({"date": "45322"}, "a spreadsheet's day number"),
    ],
)
def test_an_edge_that_names_no_one_article_or_day_is_rejected(changed, reason):
    edge, rejected = {"id": 1, "date": DAY, "code": "ЦК", "article": "5"}, []
    edges = read_edges(table(edge | changed, edge | {"code": "GG", "article": "1, 2"}), on_rejected=rejected.append)
    assert (edges["article"].to_pylist(), [reason in each.reason for each in rejected]) == (["1, 2"], [True])


def test_each_edge_is_read_by_its_own_editions_numbers():
    editions = [edition for code in CODES.values() for edition in code.editions]
    written = ["625", "491", "1051", "1732", "3811", "ч. 1 ст. 5", "12-14", "1-2-3-4", "007"]
    rows = [{"id": 1, "code": e.code, "edition": e.name, "article": each} for e in editions for each in written]
    foreign = [{"id": 1, "code": "GG", "article": each} for each in written]
    expected = [article_number(each, edition) for edition in editions for each in written] + written
    assert read_edges(table(*rows, *foreign))["article"].to_pylist() == expected


@pytest.mark.parametrize("name", ["korea", "italy", "germany"])
def test_foreign_graphs_keep_their_names(reference_data, name):
    given = pd.read_parquet(reference_data / "graphs" / f"{name}.parquet")
    edges = read_edges(reference_data / "graphs" / f"{name}.parquet")
    for ours, theirs in [("doc_id", "decision_id"), ("code", "code"), ("article", "article")]:
        assert list(map(str, edges[ours].to_pylist())) == [" ".join(str(each).split()) for each in given[theirs]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"doc_id,date,text\n7,{DAY},Суд\nпозивач ОСОБА_1\n8,{DAY},а\n"),
        ("a.csv", f"doc_id,date,text\n7,{DAY},Суд\nпозивач, ОСОБА_1, просить\n8,{DAY},а\n"),
        ("a.csv", f'doc_id,date,text\n6,{DAY},а\n7.0,{DAY},"Суд\n625, ОСОБА_1\n'),
        ("a.jsonl", '{"doc_id": 6, "text": "а"}\n{"doc_id": 7, "text": "Суд\nОСОБА_1"}\n'),
    ],
)
def test_a_rejected_line_of_a_text_bears_its_decisions_id(tmp_path, name, content):
    (tmp_path / name).write_text(content, "utf-8")
    rejected = []
    list(read_decisions(tmp_path / name, on_rejected=rejected.append))
    assert [each.doc_id for each in rejected if "ОСОБА_1" in each.row] == ["7"]


def test_stray_quotes_in_a_table_without_dates_are_named(tmp_path):
    (tmp_path / "a.tsv").write_text('doc_id\ttext\n1\t"Суд\n2\tст. 5 ЦК\n3\tТОВ «Луч"\n', "utf-8")
    with pytest.raises(InputError, match="line 2: a quote opens here"):
        list(read_decisions(tmp_path / "a.tsv"))
