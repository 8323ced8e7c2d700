"""Kills and races through the command line. UA_STATUTE_KILLS=30 makes the long version."""

import os
import random
import re
import shutil
import subprocess
import time
from dataclasses import replace

import pytest

from tests.driving import COMMAND, ua_statute
from tests.platform.corpus import CORPUS, SPINE, new_home, spine_tables
from ua_statute_platform.orchestration.instance import open_instance
from ua_statute_platform.reporting.curves import EXPERIMENT
from ua_statute_platform.reporting.tracking_store import open_client
from ua_statute_platform.store.home import Home
from ua_statute_platform.synthetic.tables import write_decisions

pytestmark = pytest.mark.slow

KILLS = int(os.environ.get("UA_STATUTE_KILLS", "2"))
SMALL = replace(CORPUS, years=range(2020, 2022))


def commands(files, home):
    return [["ingest", *files, "--home", home], ["run", "--select", SPINE, "--home", home]]


def start(arguments):
    return subprocess.Popen([*COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    """Two files, of which the second republishes a year; the tables; the seconds of each command."""
    folder = tmp_path_factory.mktemp("undisturbed")
    files = [folder / "first.parquet", folder / "second.parquet"]
    write_decisions(SMALL, files[0])
    write_decisions(replace(SMALL, seed=1, years=range(2020, 2021)), files[1])
    seconds = []
    for arguments in commands(files, new_home(folder / "home").root):
        started = time.monotonic()
        ua_statute(*arguments)
        seconds.append(time.monotonic() - started)
    return files, spine_tables(folder / "home"), seconds


def assert_whole(home, tables):
    assert spine_tables(home) == tables
    client = open_client(Home.existing(home))
    runs = client.search_runs([client.get_experiment_by_name(EXPERIMENT).experiment_id], "tags.latest = 'true'")
    assert [run.info.status for run in runs] == ["FINISHED"] * 4
    with open_instance(Home.existing(home)) as instance:
        assert instance.get_runs()


@pytest.mark.parametrize("seed", range(KILLS // 2))
def test_after_a_kill_the_next_call_completes(undisturbed, tmp_path, seed):
    files, tables, seconds = undisturbed
    moments = random.Random(seed)
    for arguments, usual in zip(commands(files, new_home(tmp_path).root), seconds, strict=True):
        process = start(arguments)
        time.sleep(moments.uniform(0.3, 0.95) * usual)
        process.kill()
        process.wait()
        ua_statute(*arguments)
    assert_whole(tmp_path, tables)


def test_two_runs_and_an_ingest_at_once(undisturbed, tmp_path):
    files, tables, _ = undisturbed
    ua_statute("ingest", files[0], "--home", new_home(tmp_path).root)
    ingesting, running = commands(files[1:], tmp_path)
    processes = [start(running), start(running)]
    while not (tmp_path / "receipts").exists() and processes[0].poll() is None:
        time.sleep(0.05)
    processes.append(start(ingesting))
    assert [(process.communicate()[1], process.returncode)[1] for process in processes] == [0, 0, 0]
    ua_statute(*running)
    assert_whole(tmp_path, tables)


@pytest.fixture
def disk(tmp_path):
    """A small file system, and a way to change its size."""
    if subprocess.run(["mount", "-t", "tmpfs", "tmpfs", tmp_path], capture_output=True).returncode:
        pytest.skip("mounting a tmpfs needs root")
    yield lambda kilobytes: subprocess.run(["mount", "-o", f"remount,size={kilobytes}k", tmp_path], check=True)
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_after_a_full_disk_the_next_call_completes(undisturbed, tmp_path, disk):
    files, tables, _ = undisturbed
    for arguments, room in zip(commands(files, new_home(tmp_path).root), (20, 1100), strict=True):
        disk(shutil.disk_usage(tmp_path).used // 1024 + room)
        failed = ua_statute(*arguments, check=False)
        assert failed.returncode == 1
        assert re.search("No space left|disk is full", failed.stderr) and "Traceback" not in failed.stderr, (
            failed.stderr
        )
        disk(1_000_000)
        ua_statute(*arguments)
    assert_whole(tmp_path, tables)
