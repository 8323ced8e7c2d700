"""The assets through a real Dagster instance, with Great Expectations and MLflow."""

import csv
import io
import json
from datetime import date, datetime
from zoneinfo import ZoneInfo

import dagster as dg
import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.driving import build, ua_statute
from tests.platform.corpus import CORPUS, SPINE
from ua_statute_platform import intake
from ua_statute_platform.errors import InputError
from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.intake.tables import RAW_DECISIONS
from ua_statute_platform.orchestration.definitions import build_definitions
from ua_statute_platform.orchestration.instance import open_instance
from ua_statute_platform.orchestration.running import run
from ua_statute_platform.orchestration.status import status
from ua_statute_platform.orchestration.tags import FORCE_TAG
from ua_statute_platform.reporting.curves import EXPERIMENT
from ua_statute_platform.reporting.exports import export
from ua_statute_platform.reporting.tracking_store import open_client
from ua_statute_platform.store.settings import running_year
from ua_statute_platform.synthetic.corpus import Corpus
from ua_statute_platform.synthetic.tables import decisions

IN_ONE_PROCESS = {"parallel_years": 1}


def verdicts(store, check):
    """Each year's latest verdict, as Dagster holds it."""
    with open_instance(store.home) as instance:
        key = dg.AssetCheckKey(dg.AssetKey("citations"), check)
        history = instance.event_log_storage.get_asset_check_execution_history(key, limit=1000)
    return {int(each.partition): each.evaluation for each in reversed(history)}


def mlflow_runs(store):
    client = open_client(store.home)
    return client, client.search_runs([client.get_experiment_by_name(EXPERIMENT).experiment_id])


def test_the_definitions_load_with_a_partition_for_each_of_the_homes_years(tmp_path):
    definitions = build_definitions(tmp_path, {"first_year": 1998})
    dg.Definitions.validate_loadable(definitions)
    graph = definitions.resolve_asset_graph()
    assert graph.get(dg.AssetKey("raw_decisions")).parent_keys == {dg.AssetKey("intake")}
    assert graph.get(dg.AssetKey("intake")).is_external
    years = graph.get(dg.AssetKey("citations")).partitions_def
    assert years.get_partition_keys() == [str(year) for year in range(1998, running_year() + 1)]
    next_new_year = datetime(running_year() + 1, 1, 1, 0, 1, tzinfo=ZoneInfo("Europe/Kyiv"))
    assert years.get_partition_keys(next_new_year)[-1] == str(running_year() + 1)


def test_planted_years_get_a_warning_and_stay_in_marked(built):
    found = verdicts(built, "year_is_typical")
    assert {year for year, verdict in found.items() if not verdict.passed} == {2019, 2022}
    assert found[2019].severity == dg.AssetCheckSeverity.WARN
    assert "Decisions of 2019 reached the register a median of " in found[2019].description
    assert "citations on average" in found[2019].description
    assert found[2022].description.startswith("2022 has ")
    metrics = export("metrics", built.home.root).to_pandas()
    assert set(metrics.year) == set(CORPUS.years)
    assert set(metrics.year[metrics.flagged]) == {2019, 2022}
    assert metrics.synthetic.all()


def test_a_materialisation_carries_its_figures(built):
    with open_instance(built.home) as instance:
        of_2020 = dg.AssetRecordsFilter(dg.AssetKey("evaluation_metrics"), asset_partitions=["2020"])
        metadata = instance.fetch_materializations(of_2020, limit=1).records[0].asset_materialization.metadata
    metrics = (
        export("metrics", built.home.root).to_pandas().set_index(["year", "protocol", "ranker", "group", "metric"])
    )
    assert metadata["strict/degree/mrr"].value == metrics.value[2020, "strict", "degree", "all", "mrr"]
    assert metadata["synthetic"].value is True


def test_mlflow_has_a_curve_for_each_protocol_and_ranker(built):
    client, runs = mlflow_runs(built)
    by_name = {each.info.run_name: each for each in runs}
    assert set(by_name) == {f"{p} {r} (synthetic)" for p in ("strict", "paper") for r in ("adamic_adar", "degree")}
    curve = by_name["strict degree (synthetic)"]
    metrics = export("metrics", built.home.root).to_pandas()
    wanted = metrics.query("protocol == 'strict' and ranker == 'degree' and group == 'all' and metric == 'mrr'")
    history = client.get_metric_history(curve.info.run_id, "mrr")
    assert {point.step: point.value for point in history} == dict(zip(wanted.year, wanted.value, strict=True))
    assert curve.data.params["min_citations"] == "3"
    assert curve.data.tags["flagged_years"] == "2019, 2022"


def test_a_moved_home_is_current_and_its_catalogue_opens(moved):
    assert len(run(moved.home.root, select=SPINE)) == 0
    with duckdb.connect(moved.home.catalog, read_only=True) as notebook:
        (before,) = notebook.execute("SELECT count(*) FROM raw_decisions WHERE year = 2020").fetchone()
        moved.files(RAW_DECISIONS, 2020)[0].unlink()
        assert notebook.execute("SELECT count(*) FROM raw_decisions WHERE year = 2020").fetchone() == (0,) != (before,)


def test_the_catalogue_can_be_attached(built):
    with duckdb.connect() as notebook:
        notebook.execute(f"ATTACH {duckdb.ConstantExpression(str(built.home.catalog))} AS ua (READ_ONLY)")
        assert notebook.execute("SELECT count(DISTINCT year) FROM ua.citations").fetchone() == (len(CORPUS.years),)


def test_one_changed_year_is_redone_alone_and_renews_other_verdicts(moved):
    """Once 2023 has grown tenfold, it stands out; the notebook open all the while blocks nothing."""
    more = Corpus.plain(seed=1, years=range(2023, 2024), decisions=2700, articles=100)
    rows = pa.concat_tables(decisions(more))
    ingest(rows.set_column(0, "doc_id", pa.array(range(10**12, 10**12 + len(rows)))), moved.home.root)
    with duckdb.connect(moved.home.catalog):
        done = ua_statute("run", "--select", SPINE, "--home", moved.home.root)
    assert "Materialised raw_decisions, citations, " in done.stderr
    assert not verdicts(moved, "year_is_typical")[2023].passed
    _, runs = mlflow_runs(moved)
    assert sorted(each.data.tags["latest"] for each in runs) == ["false"] * 4 + ["true"] * 4
    assert len({each.data.tags["input_fingerprint"] for each in runs}) == 2


def test_adding_a_ranker_logs_only_that_ranker(moved):
    build(moved, "evaluation_metrics", rankers="adamic_adar,degree,random")
    run(moved.home.root, select="mlflow_runs", settings={"rankers": "adamic_adar,degree,random"})
    assert sorted(each.data.params["ranker"] for each in mlflow_runs(moved)[1]) == sorted(
        ["adamic_adar", "degree", "random"] * 2
    )


def test_a_draft_that_fails_a_check_is_not_published_and_stops_the_assets_after_it(moved, monkeypatch):
    before = moved.read(RAW_DECISIONS, 2020)
    monkeypatch.setattr(intake, "decision_rows", lambda build: moved.read(RAW_DECISIONS, 2021))
    job = build_definitions(moved.home.root).resolve_job_def("by_year")
    selection, force = [dg.AssetKey("raw_decisions"), dg.AssetKey("citations")], {FORCE_TAG: "raw_decisions"}
    result = job.execute_in_process(partition_key="2020", asset_selection=selection, raise_on_error=False, tags=force)
    assert [each.check_name for each in result.get_asset_check_evaluations() if not each.passed] == [
        "dates_inside_year"
    ]
    assert not result.success and not result.get_asset_materialization_events()
    assert moved.read(RAW_DECISIONS, 2020) == before
    assert "FAILED: dates_inside_year" in status(moved.home.root).to_pandas().set_index("year").checks[2020]


def test_a_small_year_says_so_and_the_running_year_is_not_judged_on_volume(moved):
    today = date(running_year(), 1, 1)
    text = "Керуючись ст.ст. 12, 81, 141 ЦПК України, суд ухвалив позов задовольнити."
    ingest(
        pa.table({"doc_id": ["new"], "adjudication_date": [today], "text": [text], "synthetic": [True]}),
        moved.home.root,
    )
    run(moved.home.root, [today.year], SPINE, IN_ONE_PROCESS)
    row = status(moved.home.root).to_pylist()[-1]
    assert (row["decisions"], row["flagged"]) == (1, False)
    assert "too few decisions" in row["note"]
    assert today.year not in export("metrics", moved.home.root)["year"].to_pylist()


def test_status_tells_other_settings_from_staleness(built):
    assert set(status(built.home.root, {"min_citations": 4}).to_pandas().freshness.dropna()) == {
        "built with min_citations=3"
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"select": "citation"}, "names no asset"),
        ({"select": "+++("}, "names no asset"),
        ({"years": [1999]}, "first_year"),
    ],
)
def test_a_wrong_selection_is_named(built, arguments, message):
    with pytest.raises(InputError, match=message):
        run(built.home.root, **arguments)


def test_the_three_export_formats_agree(built, tmp_path):
    home = ("--home", built.home.root)
    as_csv = list(csv.DictReader(io.StringIO(ua_statute("export", "citations", *home).stdout)))
    as_json = [
        json.loads(line) for line in ua_statute("export", "citations", "--format", "jsonl", *home).stdout.splitlines()
    ]
    ua_statute("export", "citations", "--output", tmp_path / "out.parquet", *home)
    as_parquet = pq.read_table(tmp_path / "out.parquet").to_pylist()
    assert isinstance(as_json[0]["doc_id"], int)
    picked = [
        [(str(row["doc_id"]), row["code"], row["article"]) for row in rows] for rows in (as_csv, as_json, as_parquet)
    ]
    assert picked[0] == picked[1] == picked[2] != []


def test_an_error_is_one_line_and_a_failure(built):
    done = ua_statute("export", "metrix", "--home", built.home.root, check=False)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert "no table is named 'metrix'" in done.stderr


def test_real_decisions_give_metrics_where_a_year_has_enough(reference_data, tmp_path):
    ingest(reference_data / "decisions" / "decisions.jsonl", tmp_path)
    run(tmp_path, [2016, 2024], "+evaluation_metrics", {"min_citations": 2, **IN_ONE_PROCESS})
    assert set(export("metrics", tmp_path)["year"].to_pylist()) == {2024}
    assert "too few decisions" in status(tmp_path).to_pandas().set_index("year").note[2016]
