"""Every check passes on sound tables and fails on spoiled ones."""

import math
import sys
from dataclasses import replace
from datetime import date, timedelta
from importlib import import_module

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ua_statute_platform.orchestration.pipeline import load_pipeline, suites_of
from ua_statute_platform.orchestration.suites import CheckedPartition
from ua_statute_platform.store.files import write_parquet
from ua_statute_platform.store.schema import Table, column

checks = import_module("ua_statute_platform.checks")

DAY = date(2020, 6, 1)
SUITES = {(recipe.name, suite.name): suite for recipe in load_pipeline().values() for suite in suites_of(recipe)}
WITH_TABLES = [name for name, recipe in load_pipeline().items() if recipe.tables]
DECLARED = [names for names, suite in SUITES.items() if suite.expect.__module__.endswith(".constraints")]


def sound_row(table):
    def value(field):
        constraint = table.constraints.get(field.name)
        if pa.types.is_string(field.type):
            return constraint.one_of[0] if constraint and constraint.one_of else "x"
        if pa.types.is_list(field.type):
            return ["x"] if pa.types.is_string(field.type.value_type) else [1]
        return DAY if pa.types.is_date(field.type) else 2 if constraint and constraint.above else 1

    return {field.name: False if field.type == pa.bool_() else value(field) for field in table.columns}


def broken_rows(table):
    """A repeated row, and a row for each way to break a constraint."""
    row = sound_row(table)
    yield from (row, row)
    for name, constraint in table.constraints.items():
        step = timedelta(1) if row[name] == DAY else 1
        spoiled = [
            *([{name: constraint.low - 1}] if constraint.low is not None else []),
            *([{name: constraint.high + 1}] if constraint.high is not None else []),
            *([{name: math.nan}] if table.schema.field(name).type == pa.float64() and not table.large else []),
            *([{name: ""}] if constraint.not_empty or constraint.one_of else []),
            *([{constraint.not_below: row[name] + step}] if constraint.not_below else []),
            *([{constraint.above: row[name]}] if constraint.above else []),
        ]
        yield from (row | change for change in spoiled)


@pytest.fixture
def verdict(store, tmp_path):
    """A suite's result on the rows that a function gives for each table."""

    def verdict(suite, rows_of):
        def files(table):
            rows = pa.Table.from_pylist(list(rows_of(table)), table.schema)
            write_parquet(tmp_path / table.name, table.schema, rows)
            return [tmp_path / table.name]

        return suite.validate(CheckedPartition(store, store.home.settings(), 2020, duckdb.connect(), files))

    return verdict


@pytest.mark.parametrize("names", DECLARED, ids=".".join)
def test_every_declared_constraint_can_fail(verdict, names):
    assert verdict(SUITES[names], lambda table: [sound_row(table)]).passed
    assert verdict(SUITES[names], lambda table: []).passed
    broken = verdict(SUITES[names], broken_rows)
    assert {each["success"] for each in broken.validation["results"]} == {False}
    assert len(broken.problems) == len(broken.validation["results"])


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize(
    ("change", "passes"),
    [
        ({"share": 1 + 2e-16}, True),
        ({"share": -1e-17}, True),
        ({"least": None}, True),
        ({"share": 1.001}, False),
        ({"share": math.nan}, False),
        ({"least": 1.5}, False),
        ({"word": "it"}, False),
    ],
)
def test_rows_and_profiles_give_one_verdict(verdict, large, change, passes):
    columns = [
        column("least", pa.float64(), "", nullable=True),
        column("share", pa.float64(), "", low=0, high=1, not_below="least"),
        column("word", pa.string(), "", one_of=["it's"]),
    ]
    _, suite = checks.suites_for([Table("new", "", columns, large=large)])
    result = verdict(suite, lambda table: [sound_row(table), sound_row(table) | {"least": -1} | change])
    assert result.passed == passes
    kinds = {each["expectation_config"]["type"] for each in result.validation["results"]}
    assert ("expect_column_values_to_be_between" in kinds) != large


@pytest.mark.parametrize("asset", WITH_TABLES)
def test_a_file_of_another_schema_fails(store, tmp_path, asset):
    last = load_pipeline()[asset].tables[-1]

    def files(table):
        pq.write_table(
            table.schema.empty_table().drop_columns(table.schema.names[:1] * (table is last)), tmp_path / "f"
        )
        return [tmp_path / "f"]

    result = SUITES[asset, "schema"].validate(CheckedPartition(store, None, None, None, files))
    assert result.problems == [f"{last.name} files of another schema should be 0, but is 1"]


def wording(start, end):
    return {"valid_from": DAY + timedelta(start), "valid_to": DAY + timedelta(end)}


def pair(first, second, decisions=1):
    return {"article_id": first, "other_id": second, "decisions": decisions}


MADE_UP = [  # the check, and how its table's rows differ from `sound_row` when it passes and when it fails
    (("raw_decisions", "dates_inside_year"), [{}], [{}, {"adjudication_date": date(2019, 12, 31)}]),
    (("statute_articles", "one_wording_a_day"), [wording(0, 4), wording(5, 9)], [wording(0, 5), wording(5, 9)]),
    (("cocitation_matrix", "symmetric"), [pair(0, 1), pair(1, 0)], [pair(0, 1), pair(1, 0, 2)]),
    (("cocitation_matrix", "symmetric"), [], [pair(1, 1)]),
    (("snapshot", "snapshot_bounds"), [{"article_ids": [1, 2, 3]}], [{"article_ids": [1, 2]}]),
    (("snapshot", "snapshot_bounds"), [], [{"article_ids": list(range(201))}]),
    (("drift_embeddings", "unit_vectors"), [{"vector": [0.6, 0.8]}], [{"vector": [math.nan, 0.8]}]),
    (("drift_embeddings", "unit_vectors"), [{}], [{}, {"vector": [0.6, 0.8]}]),
    (("year_flags", "no_year_is_flagged"), [{}], [{"measure": "volume", "value": 9, "flagged": True}]),
    (("year_flags", "no_year_is_flagged"), [], [{"measure": "volume", "value": 0, "flagged": True}]),
]


@pytest.mark.parametrize(("names", "sound", "spoiled"), MADE_UP)
def test_a_suite_finds_its_fault(verdict, names, sound, spoiled):
    suite = SUITES[names]
    for changes, passes in ((sound, True), (spoiled, False)):
        rows = {suite.table: [sound_row(suite.table) | change for change in changes]}
        assert verdict(suite, lambda table, rows=rows: rows.get(table, [])).passed == passes


GOLD = {"gold_exists": {"statute_idx": 2}, "gold_is_in_state": {"state": "utah"}}


@pytest.mark.parametrize("check", GOLD)
def test_gold_that_cannot_be_retrieved_is_a_warning(store, verdict, check):
    questions, statutes = (load_pipeline()[name].tables[0] for name in ("housing_questions", "housing_statutes"))
    for change, passes in (({}, True), (GOLD[check], False)):
        for table, row in ((questions, sound_row(questions)), (statutes, sound_row(statutes) | change)):
            write_parquet(store.folder(table) / "data.parquet", table.schema, pa.Table.from_pylist([row]))
        assert verdict(SUITES["housing_metrics", check], None).passed == passes


ODD_YEARS = [
    ("year_is_typical", "raw_decisions", {"listed": 9000}, "2021 has 9,000 decisions; the years around it suggest"),
    ("year_is_typical", "raw_decisions", {"median_lag_days": 704}, "the register a median of 704 days after they"),
    ("extraction_is_steady", "citations", {"unreadable_share": 0.4}, "In 2021, 40.0% of the texts could not be read"),
]


@pytest.mark.parametrize(("check", "asset", "change", "words"), ODD_YEARS)
def test_an_odd_year_is_told_in_plain_words(moved, check, asset, change, words):
    suite, year = SUITES["citations", check], CheckedPartition(moved, None, 2021, None, None)
    assert suite.validate(year).passed
    receipt = moved.receipt(asset, 2021)
    replace(receipt, summary=receipt.summary | change).save(moved.receipt_file(asset, 2021))
    assert words in suite.validate(year).reason


def test_no_check_lacks_a_test_in_which_it_fails():
    assert set(SUITES) == {
        *DECLARED,
        *((asset, "schema") for asset in WITH_TABLES),
        *(names for names, _, _ in MADE_UP),
        ("suggestion_quality", "suggestions_hold_up"),  # in tests/suggestion
        *(("housing_metrics", check) for check in GOLD),
        *(("citations", check) for check, *_ in ODD_YEARS),
        ("raw_decisions", "few_addresses_are_dead"),  # in tests/register, as is the next
        ("statute_articles", "texts_are_recent"),
    }


def test_a_new_module_of_checks_is_found(tmp_path, monkeypatch):
    (tmp_path / "added.py").write_text(
        "from .years import YEAR_FLAGS, Suite\ndef mine(partition): ...\nSUITES = [Suite(YEAR_FLAGS, mine)]\n"
    )
    monkeypatch.setattr(checks, "__path__", [*checks.__path__, str(tmp_path)])
    monkeypatch.setattr(checks, "_written_suites", checks._written_suites.__wrapped__)
    assert "mine" in [suite.name for suite in suites_of(load_pipeline()["year_flags"])]
    del sys.modules[f"{checks.__name__}.added"]
