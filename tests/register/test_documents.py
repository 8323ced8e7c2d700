import json
import shutil
import subprocess
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from striprtf.striprtf import rtf_to_text

from tests.stand_in.formats import as_html, as_rtf, error_page
from ua_statute_platform.errors import InputError
from ua_statute_platform.extraction.citations import extract_citations
from ua_statute_platform.extraction.readability import ERROR_PHRASES
from ua_statute_platform.sources.documents import decision_text
from ua_statute_platform.sources.rtf import rtf_text

HEAD = r"{\rtf1\ansi\ansicpg1251{\fonttbl{\f0\fcharset204 Times;}{\f1\fcharset0 Arial;}}"
SENTENCE = "Суд, керуючись ст. 625 ЦК України, — вирішив стягнути «борг» з ОСОБА_1, об’єкт № 5; ґанок, їжа."


def articles(text):
    return [f"{each.code} {each.article}" for each in extract_citations(text, date(2024, 6, 1))]


@pytest.fixture(scope="module")
def real_texts(reference_data):
    rows = map(json.loads, (reference_data / "decisions/decisions.jsonl").read_bytes().splitlines())
    return {str(row["doc_id"]): row["text"] for row in rows}


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (r"173{\super 2} x", "173² x"),
        (r"173\super 2\nosupersub , 5", "173², 5"),
        (r"111{\up6 28}\up0 1", "111²⁸1"),
        (r"172{\super 9-1}", "172⁹⁻¹"),
        (r"1\super 2\plain 3", "1²3"),
        (r"2{\super \'e9}", "2й"),
        (r"\u1089?\u1090\'3f.\~5\_1", "ст.\xa05\u20111"),
        (r"\uc0\u1089 \u1090 .{\uc2\u1089\'3f\'3f}", "ст.с"),
        (r"\u-10179?\u-8704?\u-10179?", "😀\ufffd"),
        (r"\f1\'e9\f0\'e9{\f1}\'E9", "éйй"),
        ("ст. 5 = 5", "ст. 5 = 5"),
        (r"a\\'41\{\}", "a\\'41{}"),
        (r"{\field{\*\fldinst HYPERLINK http://x/625}{\fldrslt 5}}", "5"),
        (r"a{\pict\bin4 }}{\}b", "ab"),
        (r"1\cell 2\cell\row", "1\t2\t\n"),
        (r"ко\-декс", "кодекс"),
        (r"a}ignored{", "a"),
    ],
)
def test_rtf_forms(body, text):
    assert decision_text(f"{HEAD}{body}}}".encode("cp1251")) == text


PIECES = st.sampled_from(
    [
        *("word", " ", "12", "=", "?", "\r\n", r"\'e0", r"\'bf\'b2", r"\~", r"\_", r"\\", r"\{", r"\}", r"\u1089?"),
        *(r"\u1090\'3f", r"\u-3913?", r"\par ", r"\tab ", r"\line ", r"\emdash ", r"\b ", r"\b0 ", r"\fs24 ", r"\ul "),
        *(r"\f0 ", r"\f1 ", r"{\*\unknown {x\}}y}", r"{\info{\title x}}", r"{\uc0\u1089 }", r"{\uc2\u1089??}"),
    ]
)


@given(st.lists(st.recursive(PIECES, lambda inner: st.lists(inner).map(lambda group: "{" + "".join(group) + "}"))))
def test_rtf_reads_as_striprtf_does(pieces):
    document = HEAD + "".join(pieces) + "}"
    assert rtf_text(document.encode()) == rtf_to_text(document)


@given(st.lists(st.sampled_from([b"{", b"}", b"\\", b"\\u", b"\\'", b"\\bin", b"\\uc", b"9", b"-"]) | st.binary()))
def test_damaged_rtf_gives_text_or_a_reason(pieces):
    try:
        text = decision_text(HEAD.encode() + b"".join(pieces) + b"}")
    except InputError as error:
        assert str(error)
    else:
        assert text.encode()


@pytest.mark.parametrize("unicode_escapes", [False, True])
def test_real_texts_survive_rtf(real_texts, unicode_escapes):
    for text in real_texts.values():
        assert decision_text(as_rtf(text, unicode_escapes=unicode_escapes)) == text.replace("\r", "").rstrip("\0")


def test_real_texts_survive_html(real_texts):
    for text in real_texts.values():
        assert decision_text(as_html(text)).split() == text.replace("\0", "").split()


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_rtf_written_by_libreoffice(tmp_path):
    (tmp_path / "1.html").write_text(f"<meta charset=utf-8><p>{SENTENCE}<p>за ст. 173<sup>2</sup> КУпАП", "utf-8")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "rtf:Rich Text Format", "1.html"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    text = decision_text((tmp_path / "1.rtf").read_bytes())
    assert text == f"{SENTENCE}\nза ст. 173² КУпАП\n"
    assert articles(text) == ["ЦК 625", "КУпАП 173-2"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
@pytest.mark.parametrize("layout", ["{}", "\r\n<HTML><BODY><P>{}</BODY>"])
def test_text_and_html_in_any_encoding(layout, encoding):
    assert decision_text(layout.format(SENTENCE).encode(encoding)) == SENTENCE


def test_html_keeps_lines_and_superscripts():
    page = "<title>x</title><p>ст.\n17<b>3</b><sup><i>2</i></sup>&nbsp;КУпАП<br>1<table><td>2<td>3</table><script>4"
    assert decision_text(page.encode()) == "ст. 173² КУпАП\n1\n2\n3"


@pytest.mark.parametrize("raised", [r"173{\super 2}", r"173{\super -2}", r"173-{\super 2}", r"173{\super -}{\super 2}"])
def test_a_raised_number_is_extracted_as_an_inserted_article(raised):
    assert articles(decision_text(f"{HEAD}за ст. {raised} КУпАП}}".encode("cp1251"))) == ["КУпАП 173-2"]


def test_saved_pages_give_the_decision_without_the_sites_header(reference_data, real_texts):
    pages = sorted((reference_data / "register").glob("*.html"))
    assert pages
    for page in pages:
        assert decision_text(page.read_bytes()).split() == real_texts[page.stem].split()


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        *((error_page(phrase, encoding), phrase) for phrase in ERROR_PHRASES for encoding in ("utf-8", "cp1251")),
        (as_rtf(SENTENCE)[:-20], "cut short"),
        (HEAD.encode() + b"{" * 5000, "deep"),
        (b"PK\3\4\0\0\0\0 not text", "no Word document"),
        (b"\1\2\0\0\0\0\0\3 not text", "not RTF"),
        (b"", "no text"),
        (as_html(" "), "no text"),
    ],
)
def test_what_is_no_decision_is_refused(data, reason):
    with pytest.raises(InputError, match=reason):
        decision_text(data)


def test_a_decision_may_quote_an_error_page():
    text = f"{SENTENCE * 40} Сайт відповів: «{ERROR_PHRASES[0]}»."
    assert decision_text(as_html(text)) == text
