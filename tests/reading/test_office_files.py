"""Workbooks, Word documents, PDFs and encodings give the same result as a clean file, or a reason."""

import io
import json
import zipfile
from datetime import date, datetime

import docx
import matplotlib
import openpyxl
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from tests.intake.homes import counts
from ua_statute_platform import extract, ingest
from ua_statute_platform.errors import InputError
from ua_statute_platform.extraction.readability import is_misdecoded
from ua_statute_platform.sources import pdf_documents
from ua_statute_platform.sources.decoding import decode
from ua_statute_platform.sources.documents import decision_text
from ua_statute_platform.sources.reading import read_decisions, read_edges
from ua_statute_platform.sources.settings import ReadingSettings

SENTENCE = "Суд стягує борг за ст. 625 ЦК України. Решту вимог відхилено."
HEADER = ["doc_id", "date", "text"]
SCAN = None


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def saved(document):
    document.save(file := io.BytesIO())
    return file.getvalue()


def pdf(*pages):
    with matplotlib.rc_context({"pdf.fonttype": 42}), PdfPages(file := io.BytesIO()) as document:
        for text in pages:
            figure = Figure()
            figure.figimage([[0, 1]]) if text is SCAN else figure.text(0, 0.5, text)
            document.savefig(figure)
    return file.getvalue()


def test_a_workbooks_table_may_have_a_title_and_several_sheets(tmp_path, caplog):
    first = [
        ["Рішення"],
        [],
        HEADER,
        [7, datetime(2024, 1, 31), "а_x000D_\nб"],
        [],
        [9, date(2024, 1, 1), "я" * 32_767],
    ]
    file = workbook(
        tmp_path / "a.xlsx", notes=[["Зібрано у січні"]], one=first, two=[HEADER[::-1], ["в", "1.2.24", 8.0]]
    )
    rejected = []
    parts = read_decisions(file, on_rejected=rejected.append)
    rows = [(row["doc_id"], row["adjudication_date"], row["text"]) for part in parts for row in part.to_pylist()]
    assert rows == [("7", date(2024, 1, 31), "а\r\nб"), ("8", date(2024, 2, 1), "в")]
    assert [(each.line, each.doc_id, "Excel has cut" in each.reason) for each in rejected] == [(6, "9", True)]
    assert "the sheet notes was not read" in caplog.text


def test_a_second_table_in_a_workbook_is_not_passed_over(tmp_path):
    file = workbook(tmp_path / "a.xlsx", one=[HEADER, [7, "2024-01-31", "а"]], two=[["doc_id", "date", "body"]])
    with pytest.raises(InputError, match="another table on the sheet two"):
        list(read_decisions(file))


def test_a_date_cell_is_no_article(tmp_path):
    file = workbook(tmp_path / "a.xlsx", one=[["id", "year", "code", "article"], [1, 2024, "КЗпП", date(2024, 1, 12)]])
    with pytest.raises(InputError, match=r"line 2: .* a spreadsheet made dates"):
        read_edges(file)


def test_a_word_document_gives_what_its_reader_sees():
    document = docx.Document()
    paragraph = document.add_paragraph("за ст. 173")
    paragraph.add_run("2").font.superscript = True
    paragraph.add_run(" ст. 1 КК").font.hidden = True
    for change, text in [("del", "<w:delText> ст. 2</w:delText>"), ("ins", '<w:t xml:space="preserve"> КУпАП</w:t>')]:
        paragraph._p.append(parse_xml(f"<w:{change} {nsdecls('w')}><w:r>{text}</w:r></w:{change}>"))
    document.add_table(1, 1).cell(0, 0).text = "ст. 625 ЦК"
    note = "<w:footnote><w:p><w:r><w:t>ст. 526 ЦК</w:t></w:r></w:p></w:footnote>"
    notes = f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>"
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes.encode(), document.part.package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    assert decision_text(saved(document)) == "за ст. 173² КУпАП\nст. 625 ЦК\nст. 526 ЦК"


def test_documents_in_a_folder_are_decisions_and_a_readme_is_not(tmp_path, store):
    (folder := tmp_path / "texts").mkdir()
    document = docx.Document()
    document.add_paragraph(SENTENCE)
    (folder / "1.docx").write_bytes(saved(document))
    (folder / "2.pdf").write_bytes(pdf("Суд керується статтею\n526 Цивільного", "кодексу України."))
    (folder / "readme.pdf").write_bytes(b"%PDF-1.4 cut")
    assert extract(folder)["article"].to_pylist() == ["625", "526"]
    assert counts(ingest(folder, store.home)) == {"added": 2}


@pytest.mark.parametrize(
    ("pages", "reason"),
    [([SCAN], "no text layer"), ([""], "no text layer"), (["Суд", SCAN], "no text layer on page 2")],
)
def test_a_scan_is_refused_by_name(tmp_path, pages, reason):
    (tmp_path / "1.pdf").write_bytes(pdf(*pages))
    with pytest.raises(InputError, match=rf"1\.pdf: is a PDF with {reason}"):
        extract(tmp_path / "1.pdf")


@pytest.mark.parametrize(("name", "setting"), [("1.docx", "max_text_mb"), ("1.xlsx", "max_expansion")])
def test_a_package_that_unpacks_past_the_limit_is_refused(tmp_path, name, setting):
    with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        package.writestr("content.xml", bytes(33 << 20))
    with pytest.raises(InputError, match=setting):
        list(read_decisions(tmp_path / name, ReadingSettings(max_text_mb=1, max_expansion=1)))


def test_a_pdf_past_the_limit_or_cut_is_refused(monkeypatch):
    data = pdf("а", "б")
    with pytest.raises(InputError, match="PDF that cannot be read"):
        decision_text(data[:200])
    monkeypatch.setattr(pdf_documents, "MOST_PAGES", 1)
    with pytest.raises(InputError, match="more than 1 pages"):
        decision_text(data)


@given(st.integers(0, len(SENTENCE.encode())), st.integers(0x80, 0xFF))
def test_a_stray_byte_never_garbles_a_text(place, byte):
    data = SENTENCE.encode()
    with pytest.raises(InputError, match="no part of a letter"):
        decode(data[:place] + bytes([byte]) + data[place:])


def test_western_letters_are_not_taken_for_cyrillic(tmp_path):
    (tmp_path / "a.csv").write_text("id,year,code,article\n1,2024,Bürgerliches Gesetzbuch,5\n", "cp1252")
    with pytest.raises(InputError, match="save the file as CSV in UTF-8"):
        read_edges(tmp_path / "a.csv")


def test_real_texts_in_every_encoding(reference_data):
    for line in (reference_data / "decisions/decisions.jsonl").read_bytes().splitlines():
        text = json.loads(line)["text"].encode("cp1251", "ignore").decode("cp1251")
        assert {decode(text.encode(each)) for each in ("utf-8", "utf-8-sig", "utf-16", "cp1251")} == {text}
        assert not is_misdecoded(text.replace("і", "i")) and is_misdecoded(text.encode().decode("cp1251", "replace"))
