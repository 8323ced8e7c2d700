"""Staleness and publishing, on two toy stages over a number that the test changes."""

import pyarrow as pa
import pytest

from tests.driving import build
from ua_statute_platform.errors import InputError
from ua_statute_platform.settings.graph import SnapshotSettings
from ua_statute_platform.stages.planning import plan
from ua_statute_platform.stages.stage import Stage
from ua_statute_platform.store.schema import BY_YEAR, Table, column

NUMBERS = Table("numbers", "", [column("number", pa.int64(), "")], BY_YEAR)
TOTAL = Table("total", "", [column("number", pa.int64(), "")])


class Toy:
    def __init__(self):
        self.source = {2010: 1, 2020: 2}
        self.after_writing = dict
        self.yearly = Stage(
            "numbers",
            self.copy,
            [NUMBERS],
            BY_YEAR,
            settings=[SnapshotSettings],
            source=lambda store, settings, year: self.source.get(year),
        )
        self.total = Stage("total", self.add, [TOTAL], needs=[self.yearly])

    def copy(self, work):
        number = self.source.get(work.year)
        work.draft.write(NUMBERS, pa.table({"number": pa.array([number] if number else [], pa.int64())}))
        return self.after_writing()

    def add(self, work):
        work.draft.write(TOTAL, pa.table({"number": [sum(work.store.read_all(NUMBERS)["number"].to_pylist())]}))
        return {}


@pytest.fixture
def toy(store):
    toy = Toy()
    assert build(store, toy.total) == {toy.yearly: [2010, 2020], toy.total: [None]}
    return toy


def total(store):
    return store.read(TOTAL)["number"][0].as_py()


def test_only_the_changed_year_and_its_roll_up_are_redone(store, toy):
    assert build(store, toy.total) == {}
    toy.source[2010] = 5
    assert build(store, toy.total) == {toy.yearly: [2010], toy.total: [None]}
    assert total(store) == 7


def test_a_year_that_loses_its_input_is_emptied(store, toy):
    del toy.source[2010]
    build(store, toy.total)
    assert total(store) == 2


def test_only_settings_that_a_stage_names_make_it_stale(store, toy):
    assert build(store, toy.total, min_decisions=3) == {}
    assert build(store, toy.total, min_citations=3) == {toy.yearly: [2010, 2020], toy.total: [None]}


def test_a_roll_up_left_out_of_a_run_stays_stale(store, toy):
    toy.source[2010] = 5
    build(store, toy.yearly)
    assert plan([toy.total], store, store.home.settings()) == {toy.total: [None]}


def test_a_deleted_table_is_rebuilt(store, toy):
    store.folder(NUMBERS, 2010).rename(store.home.root / "elsewhere")
    assert build(store, toy.yearly) == {toy.yearly: [2010]}


def test_a_failed_build_leaves_the_published_version(store, toy):
    toy.source[2010] = 5
    toy.after_writing = lambda: 1 / 0
    with pytest.raises(ZeroDivisionError):
        build(store, toy.total)
    assert store.read(NUMBERS, 2010)["number"].to_pylist() == [1]


def test_a_build_whose_input_moved_under_it_is_redone(store, toy):
    toy.source[2010] = 5
    toy.after_writing = lambda: toy.source.update({2010: 9}) or {}
    build(store, toy.total)
    assert total(store) == 11
    assert build(store, toy.total) == {}


def test_a_partial_result_is_published_but_tried_again(store, toy):
    toy.source[2010] = 5
    toy.after_writing = lambda: {"error": "no model"}
    with pytest.raises(InputError, match="no model"):
        build(store, toy.total)
    assert store.read(NUMBERS, 2010)["number"].to_pylist() == [5]
    assert plan([toy.yearly], store, store.home.settings()) == {toy.yearly: [2010]}
