import os
import shutil
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings
from playwright.sync_api import sync_playwright

from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store
from ua_statute_platform.workers import collect_less_often

QUIET = """--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update
--disable-sync"""

os.environ["CUDA_VISIBLE_DEVICES"] = ""  # a GPU would change the default model
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
collect_less_often()

WAITING_FILES = ("test_ui.py", "test_cluster.py")


def pytest_collection_modifyitems(items):
    """The files that mostly wait for servers go first, so that the others fill the cores meanwhile."""
    items.sort(key=lambda item: item.path.name not in WAITING_FILES)


@pytest.fixture(scope="session")
def made_once(tmp_path_factory, worker_id):
    """Gives a copy of a home that only the first of pytest's processes to ask for it has to make."""
    shared = tmp_path_factory.getbasetemp() if worker_id == "master" else tmp_path_factory.getbasetemp().parent

    def copy(name, make):
        with FileLock(shared / f"{name}.lock"):
            if not (shared / f"{name}.made").exists():
                shutil.rmtree(shared / name, ignore_errors=True)
                make(shared / name)
                (shared / f"{name}.made").touch()
        return Store(Home.existing(shutil.copytree(shared / name, tmp_path_factory.mktemp("copy") / name)))

    return copy


@pytest.fixture(scope="session")
def reference_data():
    folder = os.environ.get("UA_STATUTE_REFERENCE_DATA")
    if not folder:
        pytest.skip("UA_STATUTE_REFERENCE_DATA does not name a folder of real data")
    return Path(folder).resolve()


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET.split())


@pytest.fixture
def store(tmp_path):
    return Store(Home.create(tmp_path / "home"))
