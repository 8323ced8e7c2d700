"""What MLflow holds after repeats, new data, other settings, deletions and damage."""

import json
import shutil
from dataclasses import replace
from urllib.parse import parse_qs

import pyarrow as pa
import pytest
from scipy.stats import theilslopes

from tests.driving import build
from ua_statute_platform.errors import InputError
from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.orchestration.pipeline import load_pipeline
from ua_statute_platform.reporting.curves import EXPERIMENT
from ua_statute_platform.reporting.exports import export
from ua_statute_platform.reporting.tracking_store import open_client
from ua_statute_platform.reporting.tracking_view import runs_page
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.recipes import Pipeline
from ua_statute_platform.store.store import Store
from ua_statute_platform.synthetic.corpus import Corpus
from ua_statute_platform.synthetic.tables import decisions

NAMES = {f"{protocol} {ranker} (synthetic)" for protocol in ("strict", "paper") for ranker in ("adamic_adar", "degree")}
DEGREE = "strict degree (synthetic)"
PARENT = "mlflow.parentRunId"


def held(store, condition="tags.latest = 'true'"):
    client = open_client(store.home)
    runs = client.search_runs([client.get_experiment_by_name(EXPERIMENT).experiment_id], condition)
    by_name = {each.info.run_name: each for each in runs}
    assert len(by_name) == len(runs)
    return by_name


def log(store, **settings):
    """Bring `mlflow_runs` up to date as if `evaluation_metrics` were its only input."""
    recipes = load_pipeline()
    upstream = [*recipes.upstream("evaluation_metrics"), recipes["evaluation_metrics"]]
    pipeline = Pipeline([*upstream, replace(recipes["mlflow_runs"], deps=["evaluation_metrics"])])
    return build(store, "mlflow_runs", pipeline=pipeline, **settings)


def add_five_decisions(store):
    rows = pa.concat_tables(decisions(Corpus.plain(seed=3, years=range(2023, 2024), decisions=20, articles=100)))[:5]
    ingest(rows.set_column(0, "doc_id", pa.array(range(10**12, 10**12 + 5))), store.home.root)


def test_a_run_has_its_mean_change_and_slope_over_the_unflagged_years(built):
    metrics = export("metrics", built.home.root).to_pandas()
    curve = metrics.query("protocol == 'strict' and ranker == 'degree' and group == 'all' and metric == 'mrr'")
    curve = curve[~curve.flagged].sort_values("year")
    run = held(built)[DEGREE].data
    assert run.metrics["mrr_mean"] == pytest.approx(curve.value.mean())
    assert run.metrics["mrr_change"] == pytest.approx(curve.value.iloc[-1] - curve.value.iloc[0])
    assert run.metrics["mrr_slope"] == pytest.approx(theilslopes(curve.value, curve.year).slope)


def test_new_data_replaces_the_runs_and_keeps_the_old_ones_under_them(moved):
    before = held(moved)
    open_client(moved.home).update_run(before["paper degree (synthetic)"].info.run_id, name="mine")
    add_five_decisions(moved)
    log(moved)
    current, everything = held(moved), held(moved, "")
    assert set(current) == NAMES and len(everything) == 8
    assert {name for name, run in everything.items() if PARENT not in run.data.tags} == NAMES
    assert everything["mine"].data.tags[PARENT] == current["paper degree (synthetic)"].info.run_id

    path, query = runs_page(moved.home).split("?")
    client = open_client(moved.home)
    experiment = client.get_experiment(path.split("/")[3])
    view = json.loads(experiment.tags[f"mlflow.sharedViewState.{parse_qs(query)['viewStateShareKey'][0]}"])
    shown = client.search_runs(
        [experiment.experiment_id], view["searchFilter"], order_by=[view["orderByKey"] + " DESC"]
    )
    means = sorted((run.data.metrics["mrr_mean"] for run in current.values()), reverse=True)
    assert [run.data.metrics["mrr_mean"] for run in shown] == means


def test_two_settings_stand_side_by_side_and_a_deleted_run_stays_deleted_until_its_data_changes(moved):
    open_client(moved.home).delete_run(held(moved)[DEGREE].info.run_id)
    log(moved, min_cited=4)
    log(moved)
    others = NAMES - {DEGREE}
    assert set(held(moved, "")) == {DEGREE, *(f"{name} min_cited={least}" for name in others for least in (3, 4))}
    assert held(moved)[DEGREE].data.params["min_cited"] == "4"
    assert set(export("mlflow_runs", moved.home.root)["name"].to_pylist()) == {f"{name} min_cited=3" for name in others}
    add_five_decisions(moved)
    log(moved)
    assert set(held(moved)) == {f"{name} min_cited={least}" for name in NAMES for least in (3, 4)}


def test_the_runs_of_a_deleted_experiment_stay_deleted(moved):
    client = open_client(moved.home)
    client.delete_experiment(client.get_experiment_by_name(EXPERIMENT).experiment_id)
    runs_page(moved.home)
    shutil.rmtree(moved.home.receipts / "mlflow_runs")
    assert "mlflow_runs" in log(moved)
    assert held(moved, "") == {}


def test_a_damaged_store_is_named_and_a_deleted_one_is_filled_again(built, tmp_path):
    store = Store(Home.existing(shutil.copytree(built.home.root, tmp_path / "a[1]?b%20c")))
    database = store.home.mlflow / "mlflow.db"
    log(store)
    whole = database.read_bytes()
    for damaged in (whole[: len(whole) // 2], b"no database" * 1000):
        database.write_bytes(damaged)
        with pytest.raises(InputError, match=r"mlflow\.db is damaged .* delete it"):
            runs_page(store.home)
    for delete in (database.unlink, lambda: shutil.rmtree(store.home.mlflow)):
        delete()
        assert list(log(store)) == ["mlflow_runs"]
        assert set(held(store)) == NAMES and log(store) == {}
    assert [each.name for each in tmp_path.iterdir()] == [store.home.root.name]
