"""The daily refresh, with this test in the daemon's place: it ticks the sensors and executes what they request."""

import time

import dagster as dg
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ua_statute_platform.orchestration import automation
from ua_statute_platform.orchestration.definitions import build_definitions
from ua_statute_platform.orchestration.instance import SILENCE_SECONDS, fail_abandoned_runs, open_instance, run_lock
from ua_statute_platform.orchestration.pipeline import STAGES
from ua_statute_platform.orchestration.status import status
from ua_statute_platform.synthetic.corpus import Corpus
from ua_statute_platform.synthetic.tables import decisions

SPINE = {
    "raw_decisions",
    "citations",
    "snapshot",
    "cocitation_matrix",
    "evaluation_metrics",
    "year_flags",
    "mlflow_runs",
}


@pytest.fixture
def definitions(moved, monkeypatch):
    """The shared home has only the spine built, so the sensors are left only those stages to ask for."""
    monkeypatch.setattr(automation, "STAGES", [stage for stage in STAGES if stage.name in SPINE])
    return build_definitions(moved.home.root, {"inbox_quiet_seconds": 0})


def waves(definitions, instance, sensor):
    cursor, requested = None, []
    while True:
        with dg.build_sensor_context(
            instance, cursor, resources=definitions.resources, definitions=definitions
        ) as context:
            tick = definitions.resolve_sensor_def(sensor).evaluate_tick(context)
        cursor = tick.cursor
        if not tick.run_requests:
            return requested
        requested.append([each.partition_key or each.asset_selection[0].to_user_string() for each in tick.run_requests])
        for each in tick.run_requests:
            job = definitions.resolve_job_def(each.job_name)
            job.execute_in_process(
                None, instance, each.partition_key, asset_selection=each.asset_selection, tags=each.tags
            )


def drop_in_inbox(store, year):
    rows = pa.concat_tables(decisions(Corpus.plain(seed=2, years=range(year, year + 1), decisions=20, articles=100)))
    pq.write_table(rows.set_column(0, "doc_id", pa.array(range(10**12, 10**12 + 20))), store.home.inbox / "new.parquet")


def test_the_schedule_is_daily_and_on(definitions):
    schedule = definitions.resolve_schedule_def("daily_refresh")
    assert schedule.default_status == dg.DefaultScheduleStatus.RUNNING
    assert (schedule.cron_schedule.split()[2:], schedule.job_name) == (["*"] * 3, "intake")


def test_an_intake_is_followed_by_the_changed_year_and_then_the_roll_ups(moved, definitions):
    drop_in_inbox(moved, 2020)
    with open_instance(moved.home) as instance:
        assert waves(definitions, instance, "changed_years") == []
        definitions.resolve_job_def("intake").execute_in_process(instance=instance)
        assert waves(definitions, instance, "changed_years") == [["2020"], ["year_flags"], ["mlflow_runs"]]
    assert status(moved.home.root).to_pandas().set_index("year").decisions[2020] == 320
    assert list(moved.home.inbox.iterdir()) == []


def test_a_year_materialised_by_hand_is_followed_by_the_roll_ups(moved, definitions):
    drop_in_inbox(moved, 2021)
    with open_instance(moved.home) as instance:
        definitions.resolve_job_def("intake").execute_in_process(instance=instance)
        assert waves(definitions, instance, "roll_ups") == []
        selection = [dg.AssetKey("raw_decisions"), dg.AssetKey("citations")]
        definitions.resolve_job_def("by_year").execute_in_process(None, instance, "2021", asset_selection=selection)
        assert waves(definitions, instance, "roll_ups") == [["year_flags"], ["mlflow_runs"]]


def test_a_run_whose_process_died_is_failed_and_a_live_one_is_not(store, monkeypatch):
    with open_instance(store.home) as instance:
        dead, live = (instance.add_run(dg.DagsterRun("by_year", status=dg.DagsterRunStatus.STARTED)) for _ in range(2))
        for run in (dead, live):
            instance.report_engine_event("working", run)
        later = time.time() + SILENCE_SECONDS + 1
        monkeypatch.setattr(time, "time", lambda: later)
        with run_lock(store.home, live.run_id):
            fail_abandoned_runs(instance, store.home)
        assert [instance.get_run_by_id(run.run_id).is_finished for run in (dead, live)] == [True, False]
