"""Staleness and publishing, on two toy assets over a number that the test changes."""

import pyarrow as pa
import pytest

from tests.driving import build, outdated
from ua_statute_platform.errors import InputError
from ua_statute_platform.graph.settings import SnapshotSettings
from ua_statute_platform.store.recipes import Pipeline, Recipe
from ua_statute_platform.store.schema import BY_YEAR, Table, column

NUMBERS = Table("numbers", "", [column("number", pa.int64(), "")], BY_YEAR)
TOTAL = Table("total", "", [column("number", pa.int64(), "")])


class Toy:
    def __init__(self):
        self.source = {2010: 1, 2020: 2}
        self.after_writing = dict
        yearly = Recipe(
            "numbers", self.copy, [NUMBERS], settings=SnapshotSettings, source=self.number, partitioning=BY_YEAR
        )
        self.pipeline = Pipeline([yearly, Recipe("total", self.add, [TOTAL], deps=["numbers"])])

    def build(self, store, asset="total", **overrides):
        return build(store, asset, pipeline=self.pipeline, **overrides)

    def number(self, store, settings, year):
        return self.source.get(year)

    def copy(self, work, settings):
        number = self.source.get(work.year)
        work.draft.write(NUMBERS, pa.table({"number": pa.array([number] if number else [], pa.int64())}))
        return self.after_writing()

    def add(self, work):
        work.draft.write(TOTAL, pa.table({"number": [sum(work.store.read_all(NUMBERS)["number"].to_pylist())]}))
        return {}


@pytest.fixture
def toy(store):
    toy = Toy()
    assert toy.build(store) == {"numbers": [2010, 2020], "total": [None]}
    return toy


def total(store):
    return store.read(TOTAL)["number"][0].as_py()


def test_only_the_changed_year_and_its_roll_up_are_redone(store, toy):
    assert toy.build(store) == {}
    toy.source[2010] = 5
    assert toy.build(store) == {"numbers": [2010], "total": [None]}
    assert total(store) == 7


def test_a_year_that_loses_its_input_is_emptied(store, toy):
    del toy.source[2010]
    toy.build(store)
    assert total(store) == 2


def test_only_settings_that_an_asset_names_make_it_stale(store, toy):
    assert toy.build(store, min_decisions=3) == {}
    assert toy.build(store, min_citations=3) == {"numbers": [2010, 2020], "total": [None]}


def test_a_roll_up_left_out_of_a_run_stays_stale(store, toy):
    toy.source[2010] = 5
    toy.build(store, "numbers")
    assert outdated(store, "total", pipeline=toy.pipeline) == {"total": [None]}


def test_a_deleted_table_is_rebuilt(store, toy):
    store.folder(NUMBERS, 2010).rename(store.home.root / "elsewhere")
    assert toy.build(store, "numbers") == {"numbers": [2010]}


def test_a_failed_build_leaves_the_published_version(store, toy):
    toy.source[2010] = 5
    toy.after_writing = lambda: 1 / 0
    with pytest.raises(ZeroDivisionError):
        toy.build(store)
    assert store.read(NUMBERS, 2010)["number"].to_pylist() == [1]


def test_a_build_whose_input_moved_under_it_is_redone(store, toy):
    toy.source[2010] = 5
    toy.after_writing = lambda: toy.source.update({2010: 9}) or {}
    toy.build(store)
    assert total(store) == 11
    assert toy.build(store) == {}


def test_a_partial_result_is_published_but_tried_again(store, toy):
    toy.source[2010] = 5
    toy.after_writing = lambda: {"error": "no model"}
    with pytest.raises(InputError, match="no model"):
        toy.build(store)
    assert store.read(NUMBERS, 2010)["number"].to_pylist() == [5]
    assert outdated(store, "numbers", pipeline=toy.pipeline) == {"numbers": [2010]}
