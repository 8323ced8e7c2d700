"""The manual's commands and snippets as written, in one folder, from the README's downloads on.

The downloads come from a stand-in on loopback. Commands run in this process, which saves their start-up.
"""

import json
import re
import shlex
import subprocess
import tomllib
import zipfile
from dataclasses import replace
from datetime import date
from itertools import cycle
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from typer.testing import CliRunner

from tests.stand_in.__main__ import synthetic_acts
from tests.stand_in.formats import as_rtf
from tests.stand_in.rada import Rada
from tests.stand_in.register import Register
from tests.stand_in.server import Server
from ua_statute_platform import export
from ua_statute_platform.cli import app
from ua_statute_platform.fetching.settings import FetchSettings
from ua_statute_platform.store.configuration import Settings
from ua_statute_platform.store.home import HOME_VARIABLE, Home
from ua_statute_platform.synthetic.corpus import Corpus
from ua_statute_platform.synthetic.tables import decisions, write_decisions, write_edges

ROOT = Path(__file__).parents[2]
CORPUS = Corpus(decisions=150, articles=100, import_year=None, dip_year=None)
SMALL = {
    "min_citations": 5,
    "drift_articles": 30,
    "drift_snippets": 5,
    "snippet_characters": 100,
    "text_sample": 40,
    "dense_sample": 2,
    "dense_passages": 1,
    "language_model": "google/flan-t5-small",
    "parallel_years": 1,
    "requests_per_second": 1e4,
    "rada_requests_per_minute": 1e6,
}
ELSEWHERE = re.compile(
    r"^(make|source|export|celery) |benchmarks\.|ua-statute ui"  # set-up, benchmarks, servers
    r"|language_model_url"  # an endpoint, for which tests/qa has a stand-in
)
PAGES = ["README.md", *(f"docs/{page.name}" for page in sorted((ROOT / "docs").glob("*.md")))]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    rows = [row for table in decisions(CORPUS, [2012, 2024]) for row in table.to_pylist()]
    # Only two years are built, but the README asks for the dump of every year.
    received = (
        row | {"receipt_date": date(year, 12, 31), "synthetic": False} for row, year in zip(rows, cycle(CORPUS.years))
    )
    register, rada = Register(received), Rada(synthetic_acts())
    with (
        Server(lambda *request: register.answer(*request) or rada.answer(*request)) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        register.url = server.url
        patch.chdir(folder)
        patch.delenv(HOME_VARIABLE, raising=False)
        settings = SMALL | {f"{name}_url": server.url for name in ("portal", "register", "rada")}
        Home.create().settings_file.write_text(
            "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
        )
        write_examples(folder, rows[0], register)
        yield folder


def write_examples(folder, decision, register):
    """The files that the pages name."""
    year = replace(CORPUS, years=range(2024, 2025), decisions=600)
    write_edges(year, folder / "edges.parquet")
    write_decisions(year, folder / "texts.parquet")
    (folder / "draft.rtf").write_bytes(as_rtf(decision["text"]))
    (folder / "texts").mkdir()
    (folder / "texts" / f"{decision['doc_id']}.txt").write_text(decision["text"])
    given = {name: decision[name] for name in ("doc_id", "adjudication_date", "text")}
    (folder / "decisions.jsonl").write_text(json.dumps(given, default=str))
    (folder / "edrsr_data_2024.zip").write_bytes(register.answer("/dataset/new/edrsr_data_2024.zip", {}).body)
    for module, page in (("recent.py", "docs/rankers.md"), ("words.py", "docs/text-rankers.md")):
        (folder / module).write_text(next(code for kind, code in blocks(page) if kind == "python"))

    rule = "The landlord shall return the security deposit within thirty days."
    asked = {
        "question": "Must a deposit be returned?",
        "answer": "Yes",
        "statutes": [{"statute_idx": 1, "excerpt": rule}],
    }
    statutes = pd.DataFrame(
        {"citation": "§", "path": "Leases", "state": "ohio", "text": [rule, "Nets."], "idx": [1, 2]}
    )
    (folder / "FOLDER").mkdir()
    for place in (folder, folder / "FOLDER"):
        with zipfile.ZipFile(place / "questions.json.zip", "w") as archive:
            archive.writestr("questions.json", json.dumps([asked | {"state": state} for state in ("Ohio", "Utah")]))
        statutes.to_csv(place / "statutes.tsv.zip", sep="\t", index=False)
    pd.DataFrame([asked | {"state": "Utah"}]).to_json(folder / "other_questions.jsonl.gz", orient="records", lines=True)


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text(), re.S | re.M)


def carry_out(line):
    words = shlex.split(re.sub(r"hf://\S+", "FOLDER", line), comments=True)
    if words[0] != "ua-statute":
        return subprocess.run(line, shell=True, check=True, capture_output=True, text=True).stdout
    if words[1] == "fetch":
        settings = Home.existing().settings().of(FetchSettings)
        assert "--home" not in words
        assert all("//127.0.0.1:" in url for url in (settings.portal_url, settings.register_url, settings.rada_url))
    result = CliRunner().invoke(app, words[1:], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(scope="module")
def after_readme(folder):
    for _, block in blocks("README.md"):
        for line in block.splitlines():
            if not ELSEWHERE.search(line):
                carry_out(line)
    return folder


def test_the_readme_leads_to_metrics_and_a_report(after_readme):
    metrics = pd.read_csv(after_readme / "metrics.csv")
    assert set(metrics.year) == {2012, 2024}
    assert {"ease", "bm25", "dense", "similar_decisions"} <= set(metrics.ranker)
    assert {"strict", "forward", "paper", "paper-fixed"} <= set(metrics.protocol)
    assert "<svg" in Home.existing().report.read_text()
    assert "Everything is up to date" in CliRunner().invoke(app, ["run"]).stderr


@pytest.mark.parametrize(
    "query",
    [pytest.param(block, id=page) for page in PAGES for kind, block in blocks(page) if kind == "sql"],
)
def test_a_query_returns_rows(after_readme, query):
    with duckdb.connect(Home.existing().catalog, read_only=True) as catalog:
        assert catalog.sql(query).fetchall()


@pytest.mark.parametrize(
    "page", [page for page in PAGES[1:] if any(kind in {"sh", "python"} for kind, _ in blocks(page))]
)
def test_a_page_runs(after_readme, page, request):
    printed, settings = "", Home.existing().settings_file
    before = settings.read_text()
    request.addfinalizer(lambda: settings.write_text(before))
    for kind, block in blocks(page):
        if kind == "sh" and "DATA" not in block:  # long measurements on the reference data
            printed = "".join(
                carry_out(line) for line in block.replace("\\\n", "").splitlines() if not ELSEWHERE.search(line)
            )
        elif kind == "python":
            exec(block, {"__name__": "snippet"})
        elif kind == "json":
            assert block == printed
        elif kind == "toml":
            Settings(tomllib.loads(block))
            if block.startswith("[variants."):
                settings.write_text(before + block)


def test_the_manuals_own_ranker_reaches_mlflow(after_readme):
    carry_out("ua-statute run --select evaluation_metrics,mlflow_runs --set rankers=ease,recent:RecentPairs")
    assert {"strict recent:RecentPairs", "paper recent:RecentPairs"} <= set(export("mlflow_runs")["name"].to_pylist())
