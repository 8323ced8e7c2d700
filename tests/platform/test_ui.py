"""`ua-statute ui` in a real browser."""

import re
import socket
import subprocess
from urllib.parse import urlsplit

import dagster as dg
import psutil
import pytest

from tests.driving import COMMAND, ua_statute
from tests.servers import wait_until
from ua_statute_platform.orchestration.instance import open_instance
from ua_statute_platform.orchestration.servers import free_port


@pytest.fixture
def ui(moved):
    """The links that the command prints. Afterwards, none of its processes may be left."""
    ports = ["--port", str(free_port()), "--mlflow-port", str(free_port())]
    with psutil.Popen(
        [*COMMAND, "ui", "--home", moved.home.root, *ports], stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            links = dict(process.stdout.readline().strip().split(": ") for _ in range(2))
            children = process.children(recursive=True)
            listening = [each for child in children for each in child.net_connections() if each.status == "LISTEN"]
            assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
            yield links
        finally:
            process.terminate()
    wait_until(lambda: not any(child.is_running() and child.status() != "zombie" for child in children), 60)


def test_warnings_materialising_backfilling_and_comparing(moved, ui, browser):
    page = browser.new_page(viewport={"width": 1500, "height": 900})
    page.set_default_timeout(90_000)
    page.route(lambda url: urlsplit(url).hostname != "127.0.0.1", lambda route: route.abort())
    page.goto(ui["Dagster"])
    page.get_by_text("housing", exact=True).filter(visible=True).first.wait_for()

    citations = f"http://{urlsplit(ui['Dagster']).netloc}/assets/citations"
    page.goto(f"{citations}?view=checks&checkDetail=year_is_typical")
    page.get_by_role("tab", name="Execution history").wait_for()
    page.get_by_role("tab", name="Partitions").last.click()
    page.get_by_text("2019", exact=True).filter(visible=True).last.click()
    page.get_by_text(re.compile("reached the register a median of")).wait_for()

    for years, button in (("2018", "Launch 1 run"), ("[2020...2021]", "Launch backfill")):
        page.goto(citations)
        page.get_by_role("button", name=re.compile("Materialize…")).first.click()
        selection = page.get_by_role("dialog").get_by_placeholder("ex:")
        selection.fill(years)
        selection.press("Enter")
        page.get_by_role("button", name=button).click()
        page.get_by_role("dialog").wait_for(state="hidden")

    page.goto(ui["MLflow"])
    for name in ("strict degree", "paper degree"):
        page.get_by_role("row").filter(has_text=name).first.get_by_role("checkbox").first.check()
    page.get_by_role("button", name="Compare").click()
    page.get_by_role("link", name="mrr", exact=True).click()
    page.get_by_text("(step=2024)").first.wait_for()

    with open_instance(moved.home) as instance:
        launched = dg.RunsFilter(job_name="__ASSET_JOB", statuses=[dg.DagsterRunStatus.SUCCESS])
        wait_until(
            lambda: {run.tags["dagster/partition"] for run in instance.get_runs(launched)} == {"2018", "2020", "2021"}
        )


def test_a_port_in_use_is_named(store):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = ua_statute("ui", "--home", store.home.root, "--port", taken.getsockname()[1], check=False)
    assert done.returncode == 1
    assert "is in use: choose another with --port" in done.stderr
