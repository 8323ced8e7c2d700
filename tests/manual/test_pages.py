"""The manual as text."""

import re
from pathlib import Path

import pytest

from docs.reference import pages
from ua_statute_platform.orchestration.pipeline import load_pipeline, suites_of
from ua_statute_platform.store.configuration import setting_fields

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_reference_pages_follow_the_declarations():
    assert [file.name for file, text in pages().items() if file.read_text() != text] == [], "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_settings_and_benchmarks_exist(page):
    text = page.read_text()
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
    assert set(re.findall(r"--set ([a-z_0-9]+)=", text)) <= set(setting_fields())
    assert all((ROOT / "benchmarks" / f"{name}.py").exists() for name in re.findall(r"-m benchmarks\.(\w+)", text))


def test_the_readme_lists_every_page():
    assert all(f"(docs/{page.name}" in PAGES[0].read_text() for page in PAGES[1:])


def test_every_check_is_described():
    suites = [suite for recipe in load_pipeline().values() for suite in suites_of(recipe)]
    assert all(f"`{suite.name}`" in (ROOT / "docs" / "checks.md").read_text() for suite in suites)
