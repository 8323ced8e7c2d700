"""Where a user meets a flagged year, and what an intake left out."""

import json

import dagster as dg
import pyarrow as pa
import pytest

from tests.platform.corpus import new_home
from ua_statute_platform.cli.status import status
from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.intake.tables import RAW_DECISIONS
from ua_statute_platform.orchestration.definitions import build_definitions
from ua_statute_platform.orchestration.instance import open_instance
from ua_statute_platform.orchestration.running import run
from ua_statute_platform.store.check_results import saved_result

LATE = "Decisions of 2019 reached the register a median of "
TEXT = "За позовом Іваненко (Ivanenko), керуючись ст. 625 ЦК України, суд ухвалив позов задовольнити."


def own_pages(store):
    """The latest word on each year of `citations`."""
    with open_instance(store.home) as instance:
        records = instance.fetch_observations(dg.AssetKey("citations"), limit=100, ascending=True).records
    return {each.partition_key: each.asset_observation.metadata["year_is_typical"].value for each in records}


def test_a_flagged_year_is_named_on_the_graph_in_status_and_on_its_own_page(built, capsys):
    assert saved_result(built.home, "year_flags", None, "no_year_is_flagged").reason.startswith("Flagged: 2019, 2022. ")
    status(built.home.root)
    assert LATE in next(line for line in capsys.readouterr().out.splitlines() if line.startswith("2019: "))
    latest = own_pages(built)
    assert {year for year, words in latest.items() if words != "No warning."} == {"2019", "2022"}
    assert LATE in latest["2019"]


def test_a_later_year_lifts_the_warning_from_an_earlier_one(moved):
    """Once 2023 is as small as 2022, the dip is a step."""
    ids = moved.read(RAW_DECISIONS, 2023)["doc_id"][60:]
    ingest(pa.table({"doc_id": ids, "status": [0] * len(ids)}), moved.home.root)
    run(moved.home.root, [2023], "citations")
    assert own_pages(moved)["2022"] == "No warning."


def test_only_strict_mrr_is_plotted_and_the_rest_is_a_table(built):
    with open_instance(built.home) as instance:
        (record,) = instance.fetch_materializations(dg.AssetKey("evaluation_metrics"), limit=1).records
    metadata = record.asset_materialization.metadata
    plotted = {name for name, each in metadata.items() if isinstance(each, dg.FloatMetadataValue | dg.IntMetadataValue)}
    assert plotted == {"strict/adamic_adar/mrr", "strict/degree/mrr"}
    rows = [each.data for each in metadata["metrics"].records]
    assert [row["protocol"] for row in rows] == ["strict", "strict", "paper", "paper"]
    assert all(0 < row["mrr"] <= 1 and 0 < row["hit_at_10"] <= 1 for row in rows)


@pytest.fixture
def home(tmp_path):
    return new_home(tmp_path / "home")


def run_intake(home):
    """The run's success, its check's result, its observations, and all that it left in Dagster's history."""
    job = build_definitions(home.root, {"inbox_quiet_seconds": 0}).resolve_job_def("intake")
    with open_instance(home) as instance:
        result = job.execute_in_process(instance=instance, raise_on_error=False)
        key = dg.AssetCheckKey(dg.AssetKey("intake"), "nothing_is_left_out")
        evaluation = instance.get_latest_asset_check_evaluation_record(key).evaluation
        observed = instance.fetch_observations(key.asset_key, limit=10).records
        history = repr(instance.all_logs(result.run_id))
    return result.success, evaluation, [each.asset_observation.metadata for each in observed], history


def drop(home, name, *rows):
    (home.inbox / name).write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")


def test_an_intake_names_what_it_left_out_and_no_party(home):
    decision = {"doc_id": 1, "adjudication_date": "2020-03-04", "text": TEXT}
    old, undated = decision | {"doc_id": 2, "adjudication_date": "1999-01-02"}, {"doc_id": 3, "adjudication_date": TEXT}
    drop(
        home, "new.jsonl", decision, old, decision | undated, decision | {"doc_id": 4, "adjudication_date": "ivanenko"}
    )
    (home.inbox / "broken.parquet").write_text(TEXT, "utf-8")
    (home.inbox / "no_header.csv").write_text(f"ivanenko,{TEXT}\nivanenko,{TEXT}\n", "utf-8")
    (home.inbox / "Іваненко v Ivanenko.doc").write_bytes(b"\xd0\xcf\x11\xe0\0")
    success, check, observed, history = run_intake(home)
    assert not success and not check.passed and check.severity == dg.AssetCheckSeverity.ERROR
    assert {
        (row.data["what"], row.data["where"], row.data["number"]) for row in check.metadata["left out"].records
    } == {
        ("unreadable files", "inbox/broken.parquet", 1),
        ("unreadable files", "inbox/no_header.csv", 1),
        ("unreadable files", "inbox/І… v I….doc", 1),
        ("rejected rows", "new.jsonl, line 3, 4", 2),
        ("decisions outside the years", "1999", 1),
    }
    assert "adjudication_date … is not a date" in check.description
    assert [each["added"].value for each in observed] == [2]
    assert "broken.parquet" in history and not any(word in history.lower() for word in ("ваненко", "vanenko", "позов"))

    for file in home.inbox.iterdir():
        file.unlink()
    success, check, observed, _ = run_intake(home)
    assert success and not check.passed and check.severity == dg.AssetCheckSeverity.WARN and len(observed) == 1


def test_a_clean_intake_passes_and_the_check_runs_by_itself(home):
    drop(home, "new.jsonl", {"doc_id": 1, "adjudication_date": "2020-03-04", "text": TEXT})
    success, check, _, _ = run_intake(home)
    assert success and check.passed
    job = build_definitions(home.root, {"first_year": 2021}).resolve_implicit_global_asset_job_def()
    alone = job.get_subset(asset_selection=set(), asset_check_selection={check.asset_check_key}).execute_in_process()
    assert [each.passed for each in alone.get_asset_check_evaluations()] == [False]
