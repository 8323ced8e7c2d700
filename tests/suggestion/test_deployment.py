import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from datetime import date
from pathlib import Path

import httpx
import pyarrow as pa
import pyarrow.parquet as pq
from typer.testing import CliRunner

import ua_statute_platform as ua
from tests.servers import wait_until
from ua_statute_platform.cli import app
from ua_statute_platform.orchestration.servers import free_port
from ua_statute_platform.store.check_results import saved_result


def test_a_served_version_needs_no_home_and_gives_the_commands_answer(with_decisions, tmp_path):
    deployed = ua.deploy(with_decisions)
    assert deployed.uri == "models:/ua-statute-suggest/1" and ua.deploy(with_decisions) == deployed
    drafts = [{"text": "Сусід не повертає борг за договором позики.", "articles": "ЦПК 175"}, {"articles": "ЦК 526"}]
    options = ["--date", "2021-01-01", "--json", "--home", str(with_decisions.root)]
    expected = [
        json.loads(
            CliRunner().invoke(app, ["suggest", *(f"--{key}={value}" for key, value in draft.items()), *options]).stdout
        )
        for draft in drafts
    ]
    folder = shutil.copytree(deployed.folder, tmp_path / "model")
    shutil.rmtree(with_decisions.root)
    for file in folder.rglob("*.parquet"):
        assert "doc_id" not in pq.read_schema(file).names

    port, tools = free_port(), Path(sys.executable).parent
    command = [tools / "mlflow", "models", "serve", "-m", folder, "--env-manager", "local", "--port", str(port)]
    environment = os.environ | {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}", "MLFLOW_DISABLE_TELEMETRY": "true"}
    with subprocess.Popen(command, env=environment, cwd=tmp_path, start_new_session=True) as server:
        try:
            records = [draft | {"date": "2021-01-01"} for draft in [*drafts, {"articles": "абв"}]]
            *replies, bad = post(port, {"dataframe_records": records}, server)["predictions"]
        finally:
            os.killpg(server.pid, signal.SIGTERM)
    for answer in (*replies, *expected):
        for row in answer["suggestions"]:
            row["because"] *= row["basis"] != "similar_decisions"  # only a home has decisions to name
    assert replies == expected and all(each["suggestions"] for each in replies)
    assert "does not name an article" in bad["error"]


def post(port, body, server):
    def reply():
        assert server.poll() is None
        with suppress(httpx.ConnectError):
            return httpx.post(f"http://127.0.0.1:{port}/invocations", json=body, timeout=120, trust_env=False).json()

    return wait_until(reply)


def test_the_check_warns_when_new_decisions_no_longer_fit_the_deployed_version(with_decisions):
    def month_of(month, articles):
        rows = [
            {"doc_id": 100 * month + number, "adjudication_date": date(2019, month, 2), "text": articles}
            for number in range(60)
        ]
        ua.ingest(pa.Table.from_pylist(rows), with_decisions)
        ua.run(with_decisions, select="suggestion_quality")
        return saved_result(with_decisions, "suggestion_quality", None, "suggestions_hold_up")

    ua.deploy(with_decisions)
    assert month_of(4, "ст. 526, 625 ЦК, ст. 141, 175 ЦПК").passed
    assert "In 2019-05 the MRR of the model version 1 fell" in month_of(5, "ст. 112, 181 СК").reason
    months = ua.export("suggestion_quality", with_decisions).to_pylist()
    assert [each["model"] for each in months] == ["of 2018"] * 3 + ["version 1"] * 2
    assert [(each["mrr"], each["known_share"]) for each in months[-2:]] == [(1, 1), (0, 0)]
    assert ua.deploy(with_decisions).version == 2
