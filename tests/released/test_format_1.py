"""A small synthetic home that release 0.1 wrote opens whole, and runs."""

import re
import tarfile
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest

import ua_statute_platform as ua
from ua_statute_platform.intake.holdings import read_texts
from ua_statute_platform.intake.manifest import Manifest
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store

ARCHIVE = Path(__file__).with_name("format_1.tar.xz")
AS_IT_WAS_BUILT = {"language_model": None}
MEASURED_ANEW = (
    "evaluation_metrics",
    "text_metrics",
    "fixed_metrics",
    "fixed_coverage",
    "decay_controls",
    "decay_trends",
    "similar_decisions",
    "similar_terms",
)
"""They have other frequency bins, fixed years, controls or terms now."""


@pytest.fixture
def folder(tmp_path):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def differing(folder):
    released = {file.stem: pq.read_table(file) for file in (folder / "exports").glob("*.parquet")}
    assert len(released) >= 39
    now = {name: ua.export(name, folder / "home").select(rows.column_names) for name, rows in released.items()}
    return {name for name, rows in released.items() if plain(now[name]) != plain(rows)}


def plain(rows):
    """Less the last digits, which the order of a sum decides."""
    return [(pc.round(each, 12) if pa.types.is_float64(each.type) else each).to_pylist() for each in rows.columns]


def test_it_reads_as_it_was_and_is_built_again_the_same(folder):
    home, texts = folder / "home", pq.read_table(folder / "exports" / "texts").to_pandas()
    assert differing(folder) == set()
    assert ua.status(home, AS_IT_WAS_BUILT)["listed"].to_pylist()[:3] == [39, 41, 40]
    assert ua.repair(home).lost == []

    done = ua.run(home, settings=AS_IT_WAS_BUILT)  # the housing files that it was built from are gone
    assert {"citations", "housing_metrics", "report"} <= set(done["asset"].to_pylist())
    assert len(ua.run(home, settings=AS_IT_WAS_BUILT)) == 0
    with pytest.raises(ua.InputError, match="has not been materialised"):
        ua.export("drift_embeddings", home)  # it had no rows, since drift_years names no year of the home
    (folder / "exports" / "drift_embeddings.parquet").rename(folder / "exports" / "unbuilt")
    assert differing(folder) <= {"mlflow_runs", *MEASURED_ANEW}
    before, after = (
        rows.filter(pc.field("group") == "all").select(["year", "metric", "value"])
        for rows in (
            pq.read_table(folder / "exports" / "evaluation_metrics.parquet"),
            ua.export("evaluation_metrics", home),
        )
    )
    assert before.to_pylist() == after.to_pylist()
    assert (home / "format_version").read_text() == "2\n"
    for year, rows in texts.groupby(lambda row: texts.adjudication_date[row].year):
        stored = read_texts(Store(Home.existing(home)), year, rows.doc_id.astype(str))
        assert stored["text"].to_pylist() == rows.text.tolist()


def test_it_takes_new_decisions_and_keeps_its_withdrawal(folder):
    home = folder / "home"
    texts = pq.read_table(folder / "exports" / "texts").select(["doc_id", "adjudication_date", "text"])
    held = texts.filter(pc.equal(pc.year(texts["adjudication_date"]), 2020))
    listed = ua.synthetic_decisions(
        ua.SyntheticCorpus.plain(years=range(2020, 2023), decisions=40, articles=100), [2020]
    )
    again = pa.concat_tables(listed).to_pandas()
    again["text"] = again.doc_id.map(
        dict(zip(map(int, held["doc_id"].to_pylist()), held["text"].to_pylist(), strict=True))
    ).fillna(again.text)
    assert ua.ingest(again, home).unchanged == 40
    assert ua.status(home)["listed"][0].as_py() == 39


def test_it_holds_no_absolute_path():
    with tarfile.open(ARCHIVE) as archive:
        contents = {member.name: archive.extractfile(member).read() for member in archive if member.isfile()}
    assert [name for name, data in contents.items() if re.search(rb"(?<![\w.])/(tmp|home|root|work|usr)/", data)] == []


def test_it_says_how_to_fill_the_new_columns_and_that_works(folder):
    home, corpus = folder / "home", ua.SyntheticCorpus.plain(years=range(2020, 2023), decisions=40, articles=100)
    assert "fetch register" in Manifest.load(Home.existing(home)).codes_notice
    listed = pa.concat_tables(ua.synthetic_decisions(corpus, [2020])).select(
        ["doc_id", "adjudication_date", "synthetic"]
    )
    ua.ingest(listed.append_column("judgment_code", pa.repeat("3", len(listed))), home)
    ua.run(home, select="raw_decisions", years=[2020])
    rows = ua.export("raw_decisions", home).filter(pc.field("year") == 2020)
    assert set(zip(rows["form"].to_pylist(), rows["content"].to_pylist(), strict=True)) == {("Рішення", "text")}
