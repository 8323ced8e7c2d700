"""The daily refresh, with this test in the daemon's place: it ticks the sensors and executes what they request."""

import time

import dagster as dg
import pytest

from tests.driving import outdated
from tests.platform.small import drop_in_inbox, withdraw
from ua_statute_platform import build_definitions, graph, run
from ua_statute_platform.graph.tables import SNAPSHOT
from ua_statute_platform.orchestration import automation
from ua_statute_platform.orchestration.instance import SILENCE_SECONDS, fail_abandoned_runs, open_instance, run_lock
from ua_statute_platform.orchestration.pipeline import load_pipeline
from ua_statute_platform.orchestration.tags import REFRESH_TAG

ROLL_UPS = {name for name, recipe in load_pipeline().items() if recipe.deps and not recipe.partitioning}


class Daemon:
    def __init__(self, store, instance):
        self.definitions, self.instance = build_definitions(store.home.root), instance
        self.sensor_cursor = self.condition_cursor = None
        assert self.tick() == []

    def execute(self, job, year=None, assets=None, config=None, **options):
        selection = assets and list(map(dg.AssetKey, assets))
        job = self.definitions.resolve_job_def(job)
        return job.execute_in_process(config, self.instance, year, asset_selection=selection, **options)

    def tick(self):
        """Executes what the sensor and the conditions request, and returns it as years and assets."""
        defs, requested = self.definitions, {}
        with dg.build_sensor_context(
            self.instance, self.sensor_cursor, resources=defs.resources, definitions=defs
        ) as context:
            tick = defs.resolve_sensor_def("changed_sources").evaluate_tick(context)
        self.sensor_cursor = tick.cursor or self.sensor_cursor
        if [each.job_name for each in tick.run_requests] == ["variants"]:
            self.execute("variants", tags={REFRESH_TAG: "true"})
            return [(None, "variants")]
        for each in tick.run_requests:
            requested.setdefault(each.partition_key, set()).update(key.to_user_string() for key in each.asset_selection)
        evaluated = dg.evaluate_automation_conditions(defs, self.instance, cursor=self.condition_cursor)
        self.condition_cursor = evaluated.cursor
        for asset in load_pipeline():
            for year in evaluated.get_requested_partitions(dg.AssetKey(asset)):
                requested.setdefault(year, set()).add(asset)
        for year, assets in requested.items():
            self.execute(
                "by_year" if year else "whole_tables", year, assets, tags={REFRESH_TAG: "true"}, raise_on_error=False
            )
        return [(year, asset) for year, assets in requested.items() for asset in assets]

    def until_idle(self):
        return [each for requested in iter(self.tick, []) for each in requested]


@pytest.fixture
def daemon(whole):
    with open_instance(whole.home) as instance:
        yield Daemon(whole, instance)


def test_the_schedule_is_daily_and_on(tmp_path):
    schedule = build_definitions(tmp_path).resolve_schedule_def("daily_refresh")
    assert schedule.default_status == dg.DefaultScheduleStatus.RUNNING
    assert (schedule.cron_schedule.split()[2:], schedule.job_name) == (["*"] * 3, "intake")


def test_an_interrupted_refresh_is_resumed_and_no_roll_up_rests_on_the_old_year(whole, daemon, monkeypatch):
    def interrupted(build):
        raise dg.DagsterExecutionInterruptedError

    drop_in_inbox(whole, 2021)
    daemon.execute("intake")
    before = whole.receipt("decay_trends")
    with monkeypatch.context() as patch:
        patch.setattr(graph, "write_cocitations", interrupted)
        requested = daemon.tick()
    assert daemon.execute("whole_tables", assets=["decay_trends"], tags={REFRESH_TAG: "true"}).success
    assert whole.receipt("decay_trends") == before and "evaluation_metrics" in outdated(whole, "report")
    requested += daemon.until_idle()
    monkeypatch.setattr(automation, "SETTLING_SECONDS", 0)
    requested += daemon.until_idle()
    assert outdated(whole, *load_pipeline()) == {}
    assert {year for year, _ in requested} == {"2021", None}
    assert {asset for year, asset in requested if not year} == ROLL_UPS - {
        "housing_metrics",
        "housing_answers",
        "statute_index",
    }


def test_no_run_follows_an_unchanged_asset_or_one_of_other_settings(whole, daemon):
    daemon.execute("by_year", "2020", ["citations"])
    daemon.execute("by_year", "2022", ["snapshot"], {"resources": {"settings": {"config": {"min_cited": 2}}}})
    run(whole.home.root, [2021], "snapshot", {"min_cited": 2})
    assert daemon.until_idle() == []


def test_a_year_materialised_by_hand_is_followed_downstream(whole, daemon):
    withdraw(whole, whole.read(SNAPSHOT, 2020)["doc_id"][0].as_py())
    daemon.execute("by_year", "2020", ["raw_decisions"])
    assert ("2020", "evaluation_metrics") in daemon.tick()
    assert outdated(whole, "evaluation_metrics") == {}


def test_every_button_does_something_sensible(whole, daemon):
    empty_year = daemon.execute("by_year", "2025")
    assert all(
        "no data" in each.materialization.metadata["note"].value
        for each in empty_year.get_asset_materialization_events()
    )
    assert daemon.execute("whole_tables").asset_materializations_for_node("report")[0].metadata["unchanged"].value
    checks = [dg.AssetCheckKey(dg.AssetKey("citations"), "well_formed")]
    only_checks = daemon.definitions.resolve_job_def("by_year").get_subset(
        asset_selection=set(), asset_check_selection=set(checks)
    )
    result = only_checks.execute_in_process()
    assert [each.passed for each in result.get_asset_check_evaluations()] == [True]
    assert not result.get_asset_materialization_events()


def test_a_run_whose_process_died_is_failed_and_a_live_one_is_not(store, monkeypatch):
    with open_instance(store.home) as instance:
        dead, live = (instance.add_run(dg.DagsterRun("by_year", status=dg.DagsterRunStatus.STARTED)) for _ in range(2))
        for each in (dead, live):
            instance.report_engine_event("working", each)
        later = time.time() + SILENCE_SECONDS + 1
        monkeypatch.setattr(time, "time", lambda: later)
        with run_lock(store.home, live.run_id):
            fail_abandoned_runs(instance, store.home)
        assert [instance.get_run_by_id(each.run_id).is_finished for each in (dead, live)] == [True, False]
