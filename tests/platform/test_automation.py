"""The daily refresh, with this test in the daemon's place: it ticks the sensors and executes what they request."""

import time

import dagster as dg
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ua_statute_platform.orchestration.definitions import build_definitions
from ua_statute_platform.orchestration.instance import SILENCE_SECONDS, fail_abandoned_runs, open_instance, run_lock
from ua_statute_platform.synthetic.corpus import Corpus
from ua_statute_platform.synthetic.tables import decisions


@pytest.fixture
def definitions(moved):
    return build_definitions(moved.home.root, {"inbox_quiet_seconds": 0})


def drop_in_inbox(store, year):
    rows = pa.concat_tables(decisions(Corpus.plain(seed=2, years=range(year, year + 1), decisions=20, articles=100)))
    pq.write_table(rows.set_column(0, "doc_id", pa.array(range(10**12, 10**12 + 20))), store.home.inbox / "new.parquet")


def test_the_schedule_is_daily_and_on(definitions):
    schedule = definitions.resolve_schedule_def("daily_refresh")
    assert schedule.default_status == dg.DefaultScheduleStatus.RUNNING
    assert (schedule.cron_schedule.split()[2:], schedule.job_name) == (["*"] * 3, "intake")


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
