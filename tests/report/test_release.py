import hashlib
import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from huggingface_hub import DatasetCard

import ua_statute_platform as ua
from tests.driving import build, ua_statute
from tests.report.homes import new_home
from ua_statute_platform.errors import InputError
from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.intake.manifest import Manifest
from ua_statute_platform.reporting import release
from ua_statute_platform.reporting.release import export_release
from ua_statute_platform.store.configuration import load_settings, settings_groups
from ua_statute_platform.synthetic.corpus import Corpus
from ua_statute_platform.synthetic.tables import decisions


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def scripts(folder):
    return re.findall("```python\n(.*?)```", (folder / "README.md").read_text("utf-8"), re.DOTALL)


@pytest.fixture(scope="module")
def released(decaying, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released") / "it's [a] випуск"
    ua_statute("export", "release", "--output", folder, "--home", decaying.home.root)
    return folder


def test_the_plain_loop_on_the_card_gets_our_strict_mrr_from_the_release_alone(released, decaying):
    script = scripts(released)[1]
    assert "ua_statute" not in script
    script += "print(strict_mrr(2016), strict_mrr(2019))"
    printed = subprocess.run([sys.executable, "-c", script], cwd=released, capture_output=True, check=True).stdout
    years = [2024, 2016, 2019]
    ours = [decaying.summary("evaluation_metrics", year)["strict/adamic_adar_candidate/mrr"] for year in years]
    assert [float(value) for value in printed.split()] == pytest.approx(ours, abs=1e-9)
    table = pd.read_csv(released / "results/metrics_by_year.csv")
    table = table.query("protocol == 'strict' and ranker != 'degree' and group == 'all' and metric == 'mrr'")
    assert table.set_index("year")["value"][years].tolist() == pytest.approx(ours)


def test_the_three_tables_and_the_card_carry_the_marks(released):
    by_year, by_bin = (pd.read_csv(released / f"results/metrics_by_{name}.csv") for name in ("year", "frequency_bin"))
    assert by_bin["group"].str.startswith("bin=").all() and not by_year["group"].str.startswith("bin=").any()
    assert any(protocol.startswith("strict-fixed") for protocol in by_year["protocol"])
    for table in (by_year, by_bin, pd.read_parquet(released / "results/metrics_by_article.parquet")):
        assert table["synthetic"].all() and set(table.query("sampling_rate < 1")["year"]) == {2019}
        assert 2016 in set(table.query("flagged")["year"])
    card = (released / "README.md").read_text("utf-8")
    assert "SYNTHETIC" in card and "min_citations = 3" in card and re.search(r"\| 2019 .*% sample", card)


def test_the_checksums_cover_every_file(released):
    files = contents(released)
    listed = dict(reversed(line.split("  ")) for line in files.pop("SHA256SUMS").decode().splitlines())
    assert listed == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}


@pytest.mark.parametrize(("home", "source"), [("one_real_year", "ЄДРСР"), ("two_odd_years", "must state the source")])
def test_the_card_credits_only_a_source_that_it_can_tell(request, tmp_path, home, source):
    export_release(tmp_path / "out", request.getfixturevalue(home).home.root)
    assert source in (tmp_path / "out/README.md").read_text("utf-8")


def test_it_holds_no_text_and_follows_the_settings_of_the_run(tmp_path):
    store = new_home(tmp_path / "home", 2025)
    (rows,) = decisions(Corpus.plain(years=range(2024, 2025), decisions=100, articles=100))
    ingest(rows, store.home.root)
    build(store, "evaluation_metrics", min_citations=2, first_year=2024)
    export_release(tmp_path / "out", store.home.root)
    values = {
        str(value)
        for file in (tmp_path / "out").rglob("*.parquet")
        for value in pd.read_parquet(file).select_dtypes("str").to_numpy().ravel()
    }
    assert rows["doc_id"].cast("string")[0].as_py() in values and not any(" " in value for value in values)
    assert "min_citations = 2" in (tmp_path / "out/README.md").read_text("utf-8")


def test_an_earlier_release_is_replaced_whole(two_odd_years, one_real_year, tmp_path):
    (tmp_path / "out").mkdir()
    export_release(tmp_path / "out", two_odd_years.home.root)
    files = export_release(tmp_path / "out", one_real_year.home.root)
    assert set(contents(tmp_path)) == {f"out/{name}" for name in [*files["file"].to_pylist(), "SHA256SUMS"]}


@pytest.mark.parametrize(
    ("released_before", "file"), [(False, "README.md"), (True, "snapshots/notes.txt"), (True, "README.md")]
)
def test_nobody_s_own_file_is_lost(one_real_year, tmp_path, released_before, file):
    if released_before:
        export_release(tmp_path, one_real_year.home.root)
    with (tmp_path / file).open("a") as own:
        own.write("mine")
    before = contents(tmp_path)
    for target in (tmp_path, tmp_path / file):
        with pytest.raises(InputError, match="name a new folder"):
            export_release(target, one_real_year.home.root)
    assert contents(tmp_path) == before


def test_a_failure_midway_leaves_the_earlier_release(decaying, one_real_year, tmp_path, monkeypatch):
    export_release(tmp_path / "out", one_real_year.home.root)
    before = contents(tmp_path)
    monkeypatch.setattr(release, "write_csv", lambda *arguments: (tmp_path / "no" / "room").touch())
    with pytest.raises(FileNotFoundError):
        export_release(tmp_path / "out", decaying.home.root)
    assert contents(tmp_path) == before


def test_results_that_are_not_of_the_snapshots_are_refused(movable, no_results, tmp_path):
    build(movable, "snapshot", min_citations=5)
    for store, why in ((movable, "results of 2024 are missing or out of date"), (no_results, "no year has results")):
        with pytest.raises(InputError, match=why):
            export_release(tmp_path / "out", store.home.root)
    assert not (tmp_path / "out").exists()


def test_the_script_on_the_card_enters_a_system_that_is_scored(released, tmp_path):
    copy = shutil.copytree(released, tmp_path / "copy")
    assert "ua_statute" not in scripts(copy)[0]
    subprocess.run([sys.executable, "-c", scripts(copy)[0]], cwd=copy, check=True)
    ours = ua.evaluate(copy, rankers=["common_neighbours"], years=[2024], trec=tmp_path / "runs").to_pylist()[0]
    for qrels in (copy / "beir/2024/qrels/test.tsv", copy / "beir/2024/qrels/test.txt", tmp_path / "runs/qrels.txt"):
        scores = ua.score(qrels, copy / "mine.run")
        assert scores.queries == ours["predictions"] > scores.cases
        assert scores.metrics["value"][0].as_py() == pytest.approx(ours["value"], abs=0.01)


@pytest.mark.parametrize("protocol", ["strict", "paper"])
def test_evaluate_gives_a_release_its_own_figures(released, protocol):
    key = ["year", "ranker", "metric"]
    stated = pd.read_csv(released / "results/metrics_by_year.csv").query("protocol == @protocol and group == 'all'")
    found = ua.evaluate(released, protocol).to_pandas().sort_values(key)
    assert found["value"].tolist() == pytest.approx(stated.sort_values(key)["value"].tolist())
    one_year = ua.evaluate(released / "snapshots/2019/decisions.parquet", protocol, settings={"min_citations": 3})
    assert sorted(one_year["value"].to_pylist()) == sorted(found.query("year == 2019")["value"])


def test_a_release_is_neither_filtered_again_nor_ingested(released, store, tmp_path):
    with pytest.raises(InputError, match="min_citations cannot be set"):
        ua.evaluate(released, settings={"min_citations": 9})
    with pytest.raises(InputError, match="paper-split needs citations"):
        ua.evaluate(released, "paper-split")
    packed = shutil.make_archive(tmp_path / "packed", "zip", released.parent)
    for path in (released, released.parent, released / "snapshots", released / "beir/2024/queries.jsonl", packed):
        with pytest.raises(InputError, match="is a benchmark release"):
            ingest(path, store.home)
    assert not Manifest.load(store.home).years()


def test_the_card_names_files_that_agree_with_the_ranks_and_the_settings_fit_a_home(released, decaying):
    configs = DatasetCard.load(released / "README.md").data["configs"]
    files = {each["config_name"]: released / each["data_files"][0]["path"] for each in configs}
    queries, corpus, qrels = (
        pd.read_json(files[f"2024-{part}"], lines=True) for part in ("queries", "corpus", "qrels")
    )
    ranks = ua.export("predictions", decaying.home, years=[2024], rankers=["degree"], protocols=["strict"]).to_pandas()
    assert (
        queries["_id"].is_unique and queries["_id"].tolist() == qrels["query-id"].tolist() == ranks["query_id"].tolist()
    )
    assert qrels["corpus-id"].tolist() == (ranks["code"] + "/" + ranks["edition"] + ":" + ranks["article"]).tolist()
    for described, hidden in zip(queries["metadata"], qrels["corpus-id"], strict=True):
        assert hidden not in described["context"] and {hidden, *described["context"]} <= set(corpus["_id"])
    used = decaying.receipt("decay_trends").settings
    assert load_settings(released / "settings.toml").values(*settings_groups()).items() >= used.items()
    verdict = pd.read_csv(released / "study/decay_verdict.csv")
    assert verdict["verdict"].tolist() == ua.export("decay_verdict", decaying.home)["verdict"].to_pylist()
    assert (released / "report/figures/decay.svg").read_bytes() == (
        decaying.home.report.parent / "figures/decay.svg"
    ).read_bytes()
