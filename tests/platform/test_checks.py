"""Each blocking suite passes on real tables and fails on a spoiled copy."""

import datetime

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ua_statute_platform.orchestration.pipeline import load_pipeline, suites_of
from ua_statute_platform.orchestration.suites import CheckedPartition


def with_first(rows, name, value):
    field = rows.schema.field(name)
    values = pa.array([value, *rows[name].to_pylist()[1:]], field.type)
    return rows.set_column(rows.schema.get_field_index(name), field, values)


SPOILED = [
    ("raw_decisions", "schema", lambda rows: rows.drop_columns("cause_num")),
    ("raw_decisions", "unique_ids", lambda rows: pa.concat_tables([rows, rows[:1]])),
    (
        "raw_decisions",
        "dates_inside_year",
        lambda rows: with_first(rows, "adjudication_date", datetime.date(2019, 12, 31)),
    ),
    ("citations", "well_formed", lambda rows: with_first(rows, "article", "")),
    ("snapshot", "snapshot_bounds", lambda rows: with_first(rows, "article_ids", [1, 2])),
    ("snapshot", "snapshot_bounds", lambda rows: with_first(rows, "article_ids", list(range(201)))),
    ("cocitation_matrix", "symmetric", lambda rows: with_first(rows, "decisions", 10**6)),
    ("evaluation_metrics", "metrics_are_shares", lambda rows: with_first(rows, "value", 1.5)),
]


@pytest.mark.parametrize(("asset", "check", "spoil"), SPOILED)
def test_a_suite_finds_its_fault(built, tmp_path, asset, check, spoil):
    suite = next(suite for suite in suites_of(load_pipeline()[asset]) if suite.name == check)
    main = load_pipeline()[asset].tables[0]
    pq.write_table(spoil(built.read(main, 2020)), tmp_path / "spoiled.parquet")

    def passes(files):
        partition = CheckedPartition(built, built.home.settings(), 2020, duckdb.connect(), files)
        return suite.validate(2020, suite.profile(partition)).passed

    assert passes(lambda table: built.files(table, 2020))
    assert not passes(lambda table: [tmp_path / "spoiled.parquet"] if table is main else built.files(table, 2020))
