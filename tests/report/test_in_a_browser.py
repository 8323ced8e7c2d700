import csv
import io
import re
import shutil
from xml.etree import ElementTree

import pytest

from tests.report.homes import ODD_CODES

LABELS = """() => [...document.querySelectorAll("figure svg")].filter(svg => svg.checkVisibility()).flatMap(svg => {
  const frame = svg.getBoundingClientRect(), scale = frame.width / svg.viewBox.baseVal.width;
  return [...svg.querySelectorAll("text")].map(text => {
    const box = text.getBoundingClientRect();
    return {
      text: text.textContent,
      size: scale * parseFloat(getComputedStyle(text).fontSize),
      cut: Math.max(frame.left - box.left, box.right - frame.right, frame.top - box.top, box.bottom - frame.bottom),
    };
  });
})"""


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a copy of the page alone, offline. Any message, dialog or request for another file fails the test."""
    context, trouble = browser.new_context(offline=True), []

    def visit(store, width=1280):
        address = shutil.copy(store.home.report, tmp_path / "alone.html").as_uri()
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 900})
        for event in ("console", "pageerror"):
            page.on(event, lambda what: trouble.append(str(what)))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith((address, "data:", "blob:")) or trouble.append(sent.url))
        page.goto(address)
        return page

    yield visit
    context.close()
    assert trouble == []


def saved(page, figure, link):
    with page.expect_download() as download:
        page.locator(f"#figure-{figure}").get_by_text(link).click()
    return download.value.path().read_text("utf-8")


def words_of(svg):
    return " ".join(text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text"))


@pytest.mark.parametrize("width", [1280, 390])
@pytest.mark.parametrize("home", ["decaying", "two_odd_years", "one_real_year", "no_results"])
def test_the_page_fits_and_every_label_can_be_read(visit, request, home, width):
    page = visit(request.getfixturevalue(home), width)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("figure svg:visible").count() == page.locator("figure").count() > 0
    assert [label for label in page.evaluate(LABELS) if label["size"] < 10.9 or label["cut"] > 1.5] == []
    page.emulate_media(media="print")
    assert page.locator("details table:visible").count() == page.locator("details").count()
    page.emulate_media(media="screen")
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert width > 390 or page.evaluate(
        "[...document.querySelectorAll('.scroll')].every(each => each.scrollWidth <= each.clientWidth)"
    )
    targets = page.evaluate("[...document.querySelectorAll('a[href^=\"#\"]')].map(link => link.hash.slice(1))")
    assert all(each.startswith("article=") or page.locator(f"[id='{each}']").count() == 1 for each in set(targets))
    assert not {"nan", "None", "inf", "<NA>", "nan%"} & set(page.inner_text("main").split())


@pytest.mark.parametrize("width", [1280, 390])
def test_odd_codes_stay_text_in_the_figures_and_the_table(visit, two_odd_years, width):
    page = visit(two_odd_years, width)
    labels = [label["text"] for label in page.evaluate(LABELS)]
    assert {"=1+1", "민사소송법", "ЦК: Civil Code"} <= set(labels)
    assert any(label.startswith("<script>") for label in labels)
    for code in ODD_CODES[:4]:
        page.get_by_role("searchbox").fill(code)
        names = page.locator("#articles tbody td:first-child").all_inner_texts()
        assert names and all(name.startswith(code) for name in names)


def test_odd_codes_stay_text_in_what_is_saved(visit, two_odd_years):
    page = visit(two_odd_years)
    codes = {row["code"] for row in csv.DictReader(io.StringIO(saved(page, "by_code", "Data as CSV")))}
    assert {"'=1+1", ODD_CODES[0], "민사소송법", "ЦК"} <= codes
    assert "민사소송법" in words_of(saved(page, "by_code", "Save as SVG"))


def test_every_saved_figure_carries_its_marks(visit, decaying):
    page = visit(decaying, 400)
    figures = [each.get_attribute("id").removeprefix("figure-") for each in page.locator("figure").all()]
    assert {"decay", "controls", "protocols", "by_code", "by_frequency", "staleness", "quality"} < set(figures)
    for figure in figures:
        page.wait_for_timeout(120)  # Chromium drops downloads beyond ten a second
        words = words_of(saved(page, figure, "Save as SVG"))
        assert "Synthetic data" in words
        assert ("Sampled data" in words) == (figure not in ("cocitation", "by_article"))
        assert ("Flagged as atypical: 2016" in words) == (figure not in ("cocitation", "by_article", "waterfall"))
        assert ("for comparison with published figures only" in words) == (figure in ("protocols", "fixed_sets"))


def test_the_articles_can_be_searched_and_sorted(visit, decaying):
    page = visit(decaying)
    first = page.locator("#articles tbody td").first
    name = page.locator("#articles tbody tr").last.inner_text().split("\n")[0]
    page.get_by_role("searchbox").fill(name.upper())
    assert first.inner_text().split("\n")[0] == name
    page.get_by_role("searchbox").fill("no such article")
    assert page.inner_text("#articles output").startswith("0 of ")
    page.get_by_role("searchbox").fill("")
    page.get_by_role("button", name="MRR").click()
    page.get_by_role("button", name="Show more").click()
    values = [float(text) for text in page.locator("#articles tbody td:nth-child(3)").all_inner_texts()]
    assert len(values) == 60 and values == sorted(values, reverse=True)


def test_the_search_takes_what_lawyers_type_and_says_why_it_finds_nothing(visit, decaying):
    page = visit(decaying)

    def found(query):
        page.get_by_role("searchbox").fill(query)
        return page.locator("#articles tbody a").all_inner_texts()

    for query in (
        "ст. 625 ЦК",
        "ч. 2 ст. 625 ЦК України",
        "ЦК625",
        "частина друга статті 625 Цивільного кодексу України",
    ):
        assert found(query) == ["ЦК 625"]
    assert found("KK 185") == ["КК 185"]
    assert {name.split()[0] for name in found("Цивільний кодекс")} == {"ЦК"}
    assert found("ЦПК 141") == ["ЦПК 141"] * 2 and found("ЦПК/2004 141") == ["ЦПК 141"]
    for query, why in {"ЦК 62": "article 62 of the Civil Code", "ЦК 20": "article 20", "ПК": "of the Tax Code"}.items():
        assert not found(query) and why in page.inner_text("#articles output")


def test_an_article_has_a_page_and_back_leads_to_the_same_search(visit, decaying):
    page = visit(decaying, 390)
    page.get_by_role("searchbox").fill("ст. 141 ЦПК/2017")
    page.locator("#articles tbody a").click()
    page.wait_for_selector("article h2")
    words = page.inner_text("article")
    for part in (
        "Article 141 of the Code of Civil Procedure",
        "Replaced",
        "95% interval",
        "Cited together",
        "Not measured",
    ):
        assert part in words
    assert not {"undefined", "NaN", "null"} & set(words.split())
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.go_back()
    page.goto("data:text/html,elsewhere")
    page.go_back()
    page.wait_for_timeout(200)
    assert page.inner_text("#articles output").startswith("1 of") == bool(page.get_by_role("searchbox").input_value())


def test_the_first_screen_is_in_plain_words(visit, decaying):
    page = visit(decaying, 390)
    words = page.inner_text("#summary")
    assert "harder to find" in words and not re.search(r"_|MRR|\bp\s[<=]|strict", words)
    box = page.locator("#summary").bounding_box()
    assert box["y"] + box["height"] < 900
    assert "2016 has" in page.inner_text("#atypical")
