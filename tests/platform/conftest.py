import shutil

import pytest

from tests.platform.corpus import ingest_and_run
from tests.platform.small import small_home
from ua_statute_platform import run
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A home that went through Dagster, under a name that quoting would trip over. Tests do not change it."""
    home = tmp_path_factory.mktemp("built") / "it's [a] дім?%20"
    ingest_and_run(home)
    return Store(Home.existing(home))


@pytest.fixture
def moved(built, tmp_path):
    """A copy of that home somewhere else, free to change."""
    return Store(Home.existing(shutil.copytree(built.home.root, tmp_path / "moved")))


@pytest.fixture(scope="session")
def small_original(tmp_path_factory):
    store = small_home(tmp_path_factory.mktemp("small") / "home")
    run(store.home.root, select="evaluation_metrics,year_flags,suggestion_model")
    return store


@pytest.fixture
def small(small_original, tmp_path):
    """Three years that went through Dagster as far as `evaluation_metrics`, free to change."""
    return Store(Home.existing(shutil.copytree(small_original.home.root, tmp_path / "small")))


@pytest.fixture(scope="session")
def whole_original(small_original, tmp_path_factory):
    home = shutil.copytree(small_original.home.root, tmp_path_factory.mktemp("whole") / "home")
    run(home)
    return home


@pytest.fixture
def whole(whole_original, tmp_path):
    """The same three years through every asset, free to change."""
    return Store(Home.existing(shutil.copytree(whole_original, tmp_path / "whole")))
