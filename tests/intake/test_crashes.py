"""Killed, out of room, or beside others: the next call completes, and every table equals an undisturbed run's."""

import random
import shutil
import signal
from types import SimpleNamespace

import pytest

from tests.driving import build
from tests.forking import PROCESSES
from tests.intake.disturbing import FULL_DISK, disturbed, work_beside_others
from tests.intake.homes import decision, dump_text, every_table, files_holding, json_lines, listing, withdrawal
from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store


def run(root, files, moment=None, trouble=None):
    steps = PROCESSES.RawValue("i")
    process = PROCESSES.Process(target=disturbed, args=(root, files, moment, trouble, steps))
    process.start()
    process.join()
    return process.exitcode, steps.value


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    """A built home, and files that add, replace, move, withdraw and reject."""
    folder = tmp_path_factory.mktemp("scene")
    old = [decision(n, f"{2019 + n % 2}-05-05", 1 + n) for n in range(30)] + [decision(3, "soon")]
    ingest(json_lines(folder / "old.jsonl", *old), folder / "before")
    build(Store(Home.locate(folder / "before")), "citations")
    (folder / "documents.csv").write_text(dump_text(withdrawal(3), withdrawal(41), listing(4, "2020-01-01")))
    (folder / "edges.csv").write_text("decision_id,year,code,article\n90,2020,ЦК,1\n90,2020,ЦК,2\n", "utf-8")
    new = json_lines(folder / "new.jsonl", *(decision(n, article=100 + n) for n in range(25, 50)), decision(41, "soon"))
    files = [new, folder / "documents.csv", folder / "edges.csv"]
    status, steps = run(shutil.copytree(folder / "before", folder / "after"), files)
    assert status == 0
    expected = every_table(Store(Home.locate(folder / "after")))
    assert len(expected["raw_decisions"]) == 49
    return SimpleNamespace(before=folder / "before", files=files, steps=steps, expected=expected)


def assert_recovers(root, scene):
    store = Store(Home.locate(root))
    ingest(scene.files, root)
    build(store, "citations", first_year=2019)
    assert every_table(store) == scene.expected
    assert not [file for words in ("Справа 3.", "Справа 41.") for file in files_holding(store.home, words)]


@pytest.mark.parametrize("seed", range(30))
def test_sigkill(scene, tmp_path, seed):
    root = shutil.copytree(scene.before, tmp_path / "home")
    moment = int((seed + random.Random(seed).random()) * scene.steps / 30)
    assert run(root, scene.files, moment, "kill")[0] == -signal.SIGKILL
    assert_recovers(root, scene)


@pytest.mark.parametrize("share", [0.03, 0.1, 0.2, 0.5, 0.8])
def test_a_full_disk(scene, tmp_path, share):
    root = shutil.copytree(scene.before, tmp_path / "home")
    assert run(root, scene.files, int(share * scene.steps), "full")[0] == FULL_DISK
    assert_recovers(root, scene)


def test_two_ingests_and_two_builds_at_once(scene, tmp_path):
    root = shutil.copytree(scene.before, tmp_path / "home")
    processes = [
        PROCESSES.Process(target=work_beside_others, args=(root, files)) for files in (scene.files, [], scene.files, [])
    ]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0] * 4
    assert every_table(Store(Home.locate(root))) == scene.expected
