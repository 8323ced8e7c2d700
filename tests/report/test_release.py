import hashlib
import re
import subprocess
import sys

import pandas as pd
import pytest

from tests.driving import build, ua_statute
from tests.report.homes import new_home
from ua_statute_platform.errors import InputError
from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.reporting import release
from ua_statute_platform.reporting.release import export_release
from ua_statute_platform.synthetic.corpus import Corpus
from ua_statute_platform.synthetic.tables import decisions


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def released(decaying, tmp_path_factory):
    folder = tmp_path_factory.mktemp("released") / "it's [a] випуск"
    ua_statute("export", "release", "--output", folder, "--home", decaying.home.root)
    return folder


def test_the_plain_loop_on_the_card_gets_our_strict_mrr_from_the_release_alone(released, decaying):
    (script,) = re.findall("```python\n(.*?)```", (released / "README.md").read_text("utf-8"), re.DOTALL)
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


def test_an_earlier_release_is_replaced_whole(decaying, one_real_year, tmp_path):
    (tmp_path / "out").mkdir()
    export_release(tmp_path / "out", decaying.home.root)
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
