import csv
import io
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


@pytest.mark.parametrize("width", [1280, 400])
@pytest.mark.parametrize("home", ["decaying", "two_odd_years", "one_real_year", "no_results"])
def test_the_page_fits_and_every_label_can_be_read(visit, request, home, width):
    page = visit(request.getfixturevalue(home), width)
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("figure svg:visible").count() == page.locator("figure").count() > 0
    assert [label for label in page.evaluate(LABELS) if label["size"] < 10.9 or label["cut"] > 1.5] == []
    assert not {"nan", "None", "inf", "<NA>", "nan%"} & set(page.inner_text("main").split())


@pytest.mark.parametrize("width", [1280, 400])
def test_odd_codes_stay_text_in_the_figures_and_the_table(visit, two_odd_years, width):
    page = visit(two_odd_years, width)
    labels = [label["text"] for label in page.evaluate(LABELS)]
    assert {"=1+1", "민사소송법", "ЦК"} <= set(labels)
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
