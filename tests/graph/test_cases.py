from datetime import date

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.drift.test_snippets import sample
from tests.driving import build
from tests.graph.plain import edge_table, random_rows
from ua_statute_platform.evaluation.edge_list import evaluate
from ua_statute_platform.graph.cases import case_numbers
from ua_statute_platform.graph.tables import SNAPSHOT
from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store

ROWS = [(row[0], date(2020, 1, 1), *row[2:]) for row in random_rows(0, decisions=300)]


def pairs(number):
    return [f"{case // 2}/20" for case in range(number)]


def cleaned(cells):
    return case_numbers(pa.array(cells, pa.string())).to_pylist()


def edges_with(placeholder):
    cells = [placeholder if int(row[0]) % 3 == 0 else f"{int(row[0]) // 9}/20" for row in ROWS]
    return edge_table(ROWS).append_column("cause_num", pa.array(cells, pa.string()))


@pytest.mark.parametrize(
    ("placeholders", "others"),
    [
        (["NULL", " - ", "б/н", "Б/Н", "#N/A", "—", "не вказано", "", " "] * 2, pairs(20)),
        (["NULL", "-", "б/н", "n/a", "\\N"] * 2, []),
        (["NULL", "?", "без номера"] * 2, list("aabbccdd")),
        (["0"] * 30 + ["000/0/00"] * 30, pairs(5000)),
        (["999999"] * 60 + ["1/1/2020"] * 200, pairs(700)),
        (["1/20"] * 51, []),
    ],
)
def test_placeholders_become_empty_cells(placeholders, others):
    assert cleaned(placeholders + others) == [None] * len(placeholders) + others


@pytest.mark.parametrize(
    "cells",
    [
        pytest.param(["910/1/20"] * 500 + pairs(10_000), id="a large bankruptcy"),
        pytest.param(["910/1/20"] * 50 + pairs(10), id="a small file"),
        pytest.param([f"{case % 8}/20" for case in range(2000)], id="only large cases"),
        pytest.param([str(case // 3) for case in range(300)], id="cases counted from zero"),
        pytest.param(["Smith", "Smith", "Jones", "Іваненко", "2005노436"], id="cases named in words"),
    ],
)
def test_real_cases_stay(cells):
    assert cleaned(cells) == cells


@given(st.lists(st.none() | st.text("01/- бнa", max_size=3)))
def test_a_cell_is_kept_trimmed_or_emptied_whatever_the_order(cells):
    assert all(after in (None, (before or "").strip()) for before, after in zip(cells, cleaned(cells), strict=True))
    assert "" not in cleaned(cells)
    assert cleaned(cells[::-1]) == cleaned(cells)[::-1]


@pytest.mark.parametrize("placeholder", ["б/н", "1/1/2020"])
def test_a_placeholder_gives_the_results_of_empty_cells(placeholder, tmp_path):
    def results(cell):
        store, edges = Store(Home.create(tmp_path / str(bool(cell)))), edges_with(cell)
        ingest(edges, store.home)
        build(store, "snapshot", min_citations=4)
        cases = dict(zip(edges["doc_id"].to_pylist(), edges["cause_num"].to_pylist(), strict=True))
        snippets = sample([(doc_id, "1", 0) for doc_id in cases], cases, drift_snippets=100)
        return evaluate(edges, "strict", ["ease"], {"min_citations": 4}), store.read(SNAPSHOT, 2020), snippets

    assert results(placeholder) == results(None)
