"""No figure rests on a partition of other settings or older data, and no table joins two such unmarked."""

import threading

import dagster as dg
import duckdb
import pyarrow as pa
import pytest
from typer.testing import CliRunner

from tests.driving import build, outdated
from tests.platform.small import SETTINGS, YEARS, mrr, small_decisions, small_home, withdraw
from ua_statute_platform import InputError, build_definitions, export, export_release, ingest, intake, run
from ua_statute_platform.cli import app
from ua_statute_platform.graph.tables import SNAPSHOT
from ua_statute_platform.store.configuration import Settings
from ua_statute_platform.store.turns import taking_turns


def command(store, *words):
    result = CliRunner().invoke(app, [*words, "--home", str(store.home.root)], catch_exceptions=False)
    assert result.exit_code == 0
    return result


def test_a_selection_with_a_gap_gives_what_a_clean_build_gives(small, tmp_path):
    before, clean = mrr(small).value[2021], small_home(tmp_path / "clean")
    done = run(small.home.root, [2021], "snapshot,evaluation_metrics", {"min_citations": 2})
    build(clean, "evaluation_metrics", min_citations=2)
    assert done["asset"].to_pylist() == ["snapshot", "cocitation_matrix", "evaluation_metrics"]
    assert mrr(small).value[2021] == mrr(clean).value[2021] != before


def test_the_ui_refuses_an_asset_whose_input_has_other_settings(small):
    job, before = build_definitions(small.home.root).resolve_job_def("by_year"), mrr(small)
    result = job.execute_in_process(
        {"resources": {"settings": {"config": {"min_citations": 2}}}},
        partition_key="2021",
        asset_selection=[dg.AssetKey("evaluation_metrics")],
        raise_on_error=False,
    )
    (failure,) = result.get_step_failure_events()
    assert "snapshot 2021 was built with min_citations=6" in failure.step_failure_data.user_failure_data.description
    assert mrr(small).equals(before)


def test_two_settings_never_make_one_curve(small, tmp_path):
    flags = small.receipt("year_flags"), small.receipt("suggestion_model")
    told = command(
        small, "run", "--years", "2021", "--select", "evaluation_metrics,suggestion_model", "--set", "min_cited=2"
    )
    assert [line.split()[0] for line in told.stdout.splitlines()[2:]] == ["2021"]
    assert "since snapshot 2020 was built with min_cited=3: suggestion_model" in told.stderr
    assert (small.receipt("year_flags"), small.receipt("suggestion_model")) == flags
    labels = ["min_cited=3", "min_cited=2", "min_cited=3"]
    assert list(mrr(small, "metrics").built_with) == labels
    with duckdb.connect(small.home.catalog, read_only=True) as catalog:
        assert catalog.sql("SELECT DISTINCT year, built_with FROM article_metrics ORDER BY year").fetchall() == [
            *zip(YEARS, labels, strict=True)
        ]
    with pytest.raises(InputError, match=r"built differently.*2021 with min_cited=2"):
        export_release(tmp_path / "release", small.home.root)
    run(small.home.root, select="evaluation_metrics")
    assert "built_with" not in mrr(small, "metrics")


def test_the_report_shows_only_the_years_of_its_own_settings(small):
    run(small.home.root, [2021], "evaluation_metrics,report", {"rankers": "degree,random"})
    figure = (small.home.report.parent / "figures" / "decay.csv").read_text("utf-8-sig")
    assert "\n2021,strict,random," in figure and "\n2020," not in figure
    assert "<code>evaluation_metrics</code> of 2020" in small.home.report.read_text("utf-8")


def test_a_roll_up_waits_for_a_year_whose_decisions_changed(small):
    withdraw(small, small.read(SNAPSHOT, 2020)["doc_id"][0].as_py())
    before, told = small.receipt("year_flags"), []
    assert len(run(small.home.root, [2021], "year_flags", force=True, warn=told.append)) == 0
    assert told == ["Left as they were, since raw_decisions 2020 is out of date: year_flags."]
    assert small.receipt("year_flags") == before


def test_an_ingest_in_mid_run_holds_up_no_step_and_is_not_forgotten(small, monkeypatch):
    late = small_decisions()[:1].set_column(0, "doc_id", pa.array([10**12]))
    describe = intake.describe_citations
    monkeypatch.setattr(intake, "describe_citations", lambda build: ingest(late, small.home.root) and describe(build))
    run(small.home.root, [2021], "citations,year_flags", force=True)
    assert outdated(small, "year_flags") == {"raw_decisions": [2020], "citations": [2020], "year_flags": [None]}


def test_runs_with_other_settings_take_turns(store):
    entered = {value: threading.Event() for value in (3, 4)}

    def enter(value):
        with taking_turns(store.home, Settings({"min_cited": value})):
            entered[value].set()

    with taking_turns(store.home, Settings()):
        for value in (4, 3):
            threading.Thread(target=enter, args=[value]).start()
        assert entered[3].wait(60) and not entered[4].wait(0.5)
    assert entered[4].wait(60)


def test_years_below_a_raised_first_year_leave_the_tables_and_come_back_unbuilt(small):
    before = mrr(small)
    run(small.home.root, select="raw_decisions", settings={"first_year": 2022})
    assert set(export("citations", small.home.root)["year"].to_pylist()) == set(mrr(small).index) == {2022}
    assert len(run(small.home.root, select="evaluation_metrics")) == 0
    assert mrr(small).equals(before)


def holding(store, doc_id):
    files = [file for file in store.home.root.rglob("*.parquet") if not file.is_relative_to(store.home.intake)]
    tables = {file: pa.parquet.ParquetFile(file).read() for file in files}
    return [
        file for file, rows in tables.items() if "doc_id" in rows.column_names and doc_id in rows["doc_id"].to_pylist()
    ]


@pytest.mark.parametrize("first_year", [2020, 2022])
def test_a_withdrawn_decision_leaves_the_tables_whatever_is_run(small, first_year):
    doc_id = small.read(SNAPSHOT, 2020)["doc_id"][0].as_py()
    small.home.settings_file.write_text(SETTINGS.replace("2020", str(first_year)))
    run(small.home.root, select="raw_decisions")
    assert holding(small, doc_id)
    withdraw(small, doc_id)
    assert doc_id not in export("citations", small.home.root)["doc_id"].to_pylist()
    run(small.home.root, [2022], "raw_decisions")
    assert holding(small, doc_id) == []


def test_a_first_year_lowered_between_two_calls_is_built(small):
    small.home.settings_file.write_text(SETTINGS.replace("2020", "2022"))
    run(small.home.root, select="raw_decisions", force=True)
    small.home.settings_file.write_text(SETTINGS)
    assert run(small.home.root, [2020], "raw_decisions", force=True)["partition"].to_pylist() == ["2020"]
