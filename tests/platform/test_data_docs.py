"""The Data Docs in a real browser with no network."""

import re

import pyarrow as pa

from ua_statute_platform.orchestration.expectations import Expectation, ExpectedRows, validate
from ua_statute_platform.reporting.data_docs import write_data_docs
from ua_statute_platform.store.check_results import CheckResult, saved_results

MARKUP = "<img src=x onerror=alert(1)>"


def test_they_are_whole_offline_and_name_the_asset_and_year(built, browser, tmp_path):
    allowed = Expectation("expect_column_values_to_be_in_set", {"column": "code", "value_set": ["ЦК"]}, "known codes")
    validation, problems = validate("odd.codes", [ExpectedRows(pa.table({"code": [MARKUP]}), [allowed])])
    odd = CheckResult("odd", "new york", "codes", True, problems, validation)
    site = tmp_path / "data_docs"
    write_data_docs(site, [*(each for each in saved_results(built.home) if each.key in (None, 2019, 2020)), odd])
    (tmp_path / "index.html").touch()
    for file in site.rglob("*.html"):
        links = re.findall(r'(?:href|src)="(?!data:|#)([^"]*)"', file.read_text("utf-8"))
        assert links and all((file.parent / link).is_file() for link in links)

    page, trouble = browser.new_context(offline=True).new_page(), []
    for event in ("console", "pageerror"):
        page.on(event, lambda what: trouble.append(str(what)))
    page.on("request", lambda sent: sent.is_navigation_request() or trouble.append(sent.url))
    page.goto((site / "index.html").as_uri())
    page.get_by_role("link", name="citations 2019: year_is_typical").click()
    assert page.title() == "citations 2019: year_is_typical"
    assert "reached the register a median of" in page.inner_text("p.warning")
    assert (
        page.get_by_role("row").filter(has_text="median_lag_days should be").locator(".text-danger").first.is_visible()
    )
    page.get_by_role("link", name="citations.year_is_typical").click()
    page.get_by_role("link", name="2020").click()
    assert page.title() == "citations 2020: year_is_typical" and "Passed" in page.inner_text("body")
    page.get_by_role("link", name="Data Docs").click()
    page.get_by_role("link", name="odd new york: codes").click()
    assert MARKUP in page.inner_text("body") and page.locator("img").count() == 0
    assert trouble == []
