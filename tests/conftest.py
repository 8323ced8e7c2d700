import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store

QUIET = """--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update
--disable-sync"""

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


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
