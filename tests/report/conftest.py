import shutil

import pyarrow as pa
import pytest

from tests.driving import mark_sampled
from tests.report.homes import CORPUS, as_real, new_home, reported, with_odd_codes
from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store
from ua_statute_platform.synthetic.tables import edges


@pytest.fixture(scope="session")
def decaying(made_once):
    """Synthetic, with planted decay. 2016 is flagged, 2019 is sampled, and 2021 has one decision."""

    def make(path):
        store = new_home(path, 2008)
        ingest(edges(CORPUS, [year for year in CORPUS.years if year != 2021]), store.home.root)
        mark_sampled(store.home, 2019, "c")
        reported(store, pa.concat_tables(edges(CORPUS, [2021])).slice(0, 3))

    return made_once("it's [a] decaying дім", make)


@pytest.fixture(scope="session")
def two_odd_years(made_once):
    return made_once("odd", lambda path: reported(new_home(path, 2023), with_odd_codes(as_real(range(2023, 2025)))))


@pytest.fixture(scope="session")
def one_real_year(made_once):
    return made_once("real", lambda path: reported(new_home(path, 2024), as_real(range(2024, 2025))))


@pytest.fixture(scope="session")
def no_results(made_once):
    return made_once("none", lambda path: reported(new_home(path, 2024), as_real(range(2024, 2025)).slice(0, 9)))


@pytest.fixture
def movable(one_real_year, tmp_path):
    """A copy that a test may change."""
    return Store(Home.existing(shutil.copytree(one_real_year.home.root, tmp_path / "moved")))
