import shutil

import pytest

from tests.platform.corpus import ingest_and_run
from tests.platform.small import small_home
from ua_statute_platform import run
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store


@pytest.fixture(scope="session")
def built(made_once):
    """A home that went through Dagster, under a name that quoting would trip over. Tests do not change it."""
    return made_once("it's [a] дім?%20", ingest_and_run)


@pytest.fixture
def moved(built, tmp_path):
    """A copy of that home somewhere else, free to change."""
    return Store(Home.existing(shutil.copytree(built.home.root, tmp_path / "moved")))


@pytest.fixture(scope="session")
def small_original(made_once):
    select = "evaluation_metrics,year_flags,suggestion_model"
    return made_once("small", lambda path: run(small_home(path).home.root, select=select))


@pytest.fixture
def small(small_original, tmp_path):
    """Three years that went through Dagster as far as `evaluation_metrics`, free to change."""
    return Store(Home.existing(shutil.copytree(small_original.home.root, tmp_path / "small")))


@pytest.fixture(scope="session")
def whole_original(made_once, small_original):
    return made_once("whole", lambda path: run(shutil.copytree(small_original.home.root, path))).home.root


@pytest.fixture
def whole(whole_original, tmp_path):
    """The same three years through every asset, free to change."""
    return Store(Home.existing(shutil.copytree(whole_original, tmp_path / "whole")))
