"""What can be built again is, and for the rest the file and the remedy are named."""

import shutil

import duckdb
import pytest

from tests.platform.small import mrr, small_home
from ua_statute_platform import InputError, export, ingest, run, status, suggest
from ua_statute_platform.orchestration.instance import open_instance
from ua_statute_platform.store.home import Home


def cut(file):
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])


def flip(file):
    data = bytearray(file.read_bytes())
    data[len(data) // 2] ^= 1
    file.write_bytes(data)


def delete(path):
    shutil.rmtree(path) if path.is_dir() else path.unlink()


@pytest.mark.parametrize(
    ("pattern", "damage", "asset"),
    [
        ("tables/citations/year=2021/*.parquet", cut, "citations"),
        ("tables/snapshot/year=2021/number.parquet", delete, "snapshot"),
        ("tables/evaluation_metrics/year=2021/*.parquet", flip, "evaluation_metrics"),
        ("tables/evaluation_metrics/year=2021", delete, "evaluation_metrics"),
        ("receipts/snapshot/2021.json", cut, "snapshot"),
        ("receipts/snapshot/2021.json", flip, "snapshot"),
    ],
)
def test_a_damaged_partition_is_named_and_then_built_again(small, pattern, damage, asset):
    before = export(asset, small.home.root)
    damage(next(small.home.root.glob(pattern)))
    with pytest.raises(InputError, match=rf"{asset}.*2021.* is missing or damaged: `ua-statute run`"):
        export(asset, small.home.root)
    assert "damaged" in status(small.home.root).to_pandas().set_index("year").freshness[2021]
    done = run(small.home.root, select="evaluation_metrics")
    assert done.select(["asset", "partition"]).to_pylist() == [{"asset": asset, "partition": "2021"}]
    assert export(asset, small.home.root) == before


def test_lost_results_of_checks_and_a_lost_catalogue_come_back(small):
    before, receipt = status(small.home.root), small.receipt("snapshot", 2021)
    delete(small.home.checks / "snapshot")
    cut(next(small.home.checks.glob("citations/*/2021.json")))
    cut(small.home.catalog)
    assert status(small.home.root) != before
    run(small.home.root, select="evaluation_metrics")
    assert status(small.home.root) == before and small.receipt("snapshot", 2021) == receipt
    with duckdb.connect(small.home.catalog, read_only=True) as catalog:
        assert catalog.execute("SELECT count(*) FROM raw_decisions").fetchone() == (sum(before["listed"].to_pylist()),)


def test_suggest_names_a_damaged_model(small):
    cut(next(small.home.tables.glob("suggestion_model/*.parquet")))
    with pytest.raises(InputError, match=r"suggestion_model.*damaged"):
        suggest(articles=["ЦК 625"], home=small.home.root)


def test_force_builds_the_selection_from_nothing(small):
    before = mrr(small)
    assert run(small.home.root, [2021], "citations", force=True)["asset"].to_pylist() == ["citations"]
    summary = small.summary("citations", 2021)
    assert summary["newly_extracted"] == summary["decisions"] > 0
    assert len(run(small.home.root, select="evaluation_metrics")) == 0 and mrr(small).equals(before)


@pytest.mark.parametrize("config", [None, "", "# only a comment\n", "nux:\n  enabled: false\n"])
def test_telemetry_stays_off_whatever_became_of_its_setting(small, config):
    file = small.home.dagster / "dagster.yaml"
    file.unlink() if config is None else file.write_text(config)
    with open_instance(small.home) as instance:
        assert not instance.telemetry_enabled


def test_a_damaged_history_is_named_with_its_remedy(small):
    (small.home.dagster / "history" / "runs.db").write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match=r"delete the folders inside .*dagster"):
        run(small.home.root, [2021], "raw_decisions", force=True)
    delete(small.home.dagster / "history")
    assert len(run(small.home.root, [2021], "raw_decisions", force=True)) == 1


@pytest.mark.parametrize("damage", [delete, lambda file: file.write_text("")])
def test_a_lost_format_version_is_named(small, damage):
    damage(small.home.root / "format_version")
    for command in (run, lambda home: ingest([], home)):
        with pytest.raises(InputError, match=r"format_version is (missing|damaged): restore it"):
            command(small.home.root)


@pytest.mark.parametrize(
    "own", ["report/figures/mine.svg", "report/index.html", "tables/a.csv", "cache/x", "notes.txt"]
)
def test_a_users_folder_is_not_adopted(tmp_path, own):
    (tmp_path / own).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / own).write_text("mine")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(InputError, match="name a new or empty folder"):
        small_home(tmp_path)
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.parametrize("ours", ["settings.toml", "inbox/new.csv", "cache/embeddings/left by qa"])
def test_a_folder_prepared_for_a_home_is_adopted(tmp_path, ours):
    (tmp_path / ours).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / ours).touch()
    assert Home.create(tmp_path).exists


def test_the_report_replaces_only_its_own_files(small):
    (small.home.report.parent).mkdir()
    (small.home.report.parent / "mine.txt").write_text("mine")
    run(small.home.root, select="report")
    cut(figure := small.home.report.parent / "figures" / "decay.svg")
    run(small.home.root, select="report")
    assert figure.read_text("utf-8").rstrip().endswith("</svg>")
    assert (small.home.report.parent / "mine.txt").read_text() == "mine"
