"""`ua-statute ui` in a real browser."""

import re
import socket
import subprocess
from contextlib import nullcontext
from urllib.parse import urlsplit

import dagster as dg
import psutil
import pytest

from tests.driving import COMMAND, outdated, ua_statute
from tests.platform.small import drop_in_inbox
from tests.servers import wait_until
from ua_statute_platform import build_definitions, run
from ua_statute_platform.orchestration.instance import open_instance
from ua_statute_platform.orchestration.pipeline import load_pipeline
from ua_statute_platform.orchestration.servers import free_port, is_free

CHEAP = """drift_years = [1999]
text_rankers = ["similar_decisions"]
windows = [1]
recency_rates = [1]
parallel_years = 1
inbox_quiet_seconds = 0
"""


@pytest.fixture
def ui(moved):
    """The links that the command prints, on a home in which every asset is current. SIGKILL must leave no process."""
    with moved.home.settings_file.open("a") as settings:
        settings.write(CHEAP)
    run(moved.home.root)
    command = [*COMMAND, "ui", "--home", moved.home.root, "--port", str(free_port())]
    with (
        socket.create_server(("127.0.0.1", 5000)) if is_free(5000) else nullcontext(),  # as on macOS
        psutil.Popen(command, stdout=subprocess.PIPE, text=True) as process,
    ):
        try:
            links = dict(process.stdout.readline().strip().split(": ") for _ in range(3))
            listening = [
                each for child in process.children(True) for each in child.net_connections() if each.status == "LISTEN"
            ]
            assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
            assert urlsplit(links["MLflow"]).port != 5000
            yield links
        finally:
            children = process.children(recursive=True)
            process.kill()
    wait_until(lambda: not any(child.is_running() and child.status() != "zombie" for child in children), 60)


@pytest.mark.slow
def test_the_inbox_warnings_links_and_comparing(moved, ui, browser):
    page = browser.new_page(viewport={"width": 1500, "height": 900})
    page.set_default_timeout(90_000)
    page.route(lambda url: urlsplit(url).hostname != "127.0.0.1", lambda route: route.abort())
    dagster = f"http://{urlsplit(ui['Dagster']).netloc}"
    before = {file: file.read_bytes() for file in moved.home.receipts.glob("*/*.json")}
    drop_in_inbox(moved, 2020)
    page.goto(f"{dagster}/locations/{build_definitions.__module__}/jobs/intake/playground")
    page.get_by_role("button", name=re.compile("Launch run", re.I)).click()
    page.wait_for_url("**/runs/**")

    page.goto(f"{dagster}/assets/citations?view=partitions&partition=2019")
    page.get_by_text(re.compile("reached the register a median of")).first.wait_for()
    page.goto(f"{dagster}/assets/citations?view=checks&checkDetail=year_is_typical")
    links = {
        name: page.get_by_role("link", name=name).get_attribute("href")
        for name in ("Report", "MLflow runs", "Data Docs")
    }
    assert links["Report"] == ui["Report"] and "year_is_typical" in page.request.get(links["Data Docs"]).text()
    assert page.request.get(ui["Report"], headers={"Host": "elsewhere.example"}).status == 403

    page.goto(links["MLflow runs"])
    for name in ("strict degree", "paper degree"):
        page.get_by_role("row").filter(has_text=name).first.get_by_role("checkbox").first.check()
    page.get_by_role("button", name="Compare").click()
    page.get_by_role("link", name="hit_at_10", exact=True).click()
    page.get_by_text("(step=2024)").first.wait_for()

    page.goto("about:blank")  # an open page would take the machine from the refresh
    report = moved.receipt_file("report")
    wait_until(lambda: report.read_bytes() != before[report] and not outdated(moved, *load_pipeline()))
    rebuilt = {(file.parent.name, file.stem) for file, held in before.items() if file.read_bytes() != held}
    assert {key for _, key in rebuilt} == {"2020", "all"} and {
        ("text_metrics", "2020"),
        ("staleness", "all"),
    } <= rebuilt

    page.goto(ui["Dagster"])
    page.get_by_role("button", name=re.compile("Materialize all")).click()
    selection = page.get_by_role("dialog").get_by_placeholder("ex:")
    selection.fill("2021")
    selection.press("Enter")
    page.get_by_role("button", name=re.compile("^Launch")).click()
    page.get_by_role("dialog").wait_for(state="hidden")
    with open_instance(moved.home) as instance:
        (launched,) = wait_until(
            lambda: instance.get_runs(dg.RunsFilter(tags={"dagster/partition": "2021"}, job_name="__ASSET_JOB"))
        )
        wait_until(lambda: instance.get_run_by_id(launched.run_id).is_finished)
        assert instance.get_run_by_id(launched.run_id).is_success and len(launched.asset_selection) == len(
            load_pipeline()
        )


def test_a_port_in_use_is_named(store):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = ua_statute("ui", "--home", store.home.root, "--port", taken.getsockname()[1], check=False)
    assert done.returncode == 1
    assert "is in use: choose another with --port" in done.stderr
