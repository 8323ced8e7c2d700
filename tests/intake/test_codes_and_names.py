"""The register's codes, each dump's dictionaries, choosing decisions by them, and the defaults that follow the data."""

import zipfile
from datetime import date

import pyarrow as pa
import pytest

import ua_statute_platform as ua
from tests.driving import build
from tests.stand_in.register import Register
from ua_statute_platform.graph.settings import SnapshotSettings
from ua_statute_platform.intake.defaults import fitted_defaults
from ua_statute_platform.store.settings import YearSettings

CORPUS = ua.SyntheticCorpus.plain(years=range(2020, 2021), decisions=400, articles=100, courts=(8, 8))
SMALL = {"min_citations": 3, "protocols": "strict", "rankers": "degree"}


def dump(register, year, folder):
    (file := folder / f"edrsr_data_{year}.zip").write_bytes(register.answer(f"/dataset/new/{file.name}", {}).body)
    return file


@pytest.fixture
def named(store, tmp_path):
    rows = pa.concat_tables(ua.synthetic_decisions(CORPUS))
    register = Register(row | {"receipt_date": date(2020, 12, 31)} for row in rows.to_pylist())
    ua.ingest([dump(register, 2020, tmp_path), rows.select(["doc_id", "text", "synthetic"])], store.home)
    return store


def groups(store, **settings):
    build(store, "evaluation_metrics", **SMALL, **settings)
    rows = ua.export("evaluation_metrics", store.home).to_pandas().query("metric == 'mrr'")
    return rows.set_index("group")["predictions"].to_dict()


def test_results_are_broken_down_by_name_and_a_setting_chooses_by_name_or_code(named):
    whole = groups(named)
    assert {"form=Рішення", "instance=Апеляційна", "region=Перша область", "category=Перша категорія"} <= set(whole)
    assert whole["form=Рішення"] + whole["form=Ухвала"] == whole["all"]
    chosen = groups(named, only_forms="рішення", only_instances="3")
    assert chosen["all"] == chosen["form=Рішення"] == chosen["instance=Перша"] < whole["form=Рішення"]
    assert groups(named, only_forms=[3], only_instances="Перша") == chosen


def test_a_name_that_no_decision_has_is_told_with_those_that_they_have(named):
    build(named, "snapshot", only_forms="judgment")
    assert "no decision has the form 'judgment' (the commonest are " in named.summary("snapshot", 2020)["unmatched"]
    with pytest.raises(ua.InputError, match="no region is known"):
        ua.evaluate(ua.synthetic_edges(CORPUS), settings={"only_regions": "1"})


def test_each_dump_is_read_with_its_own_dictionary(store, tmp_path):
    listed = {"adjudication_date": "2018-12-30", "category_code": 1, "text": "Суд"}
    register = Register([listed | {"doc_id": 1}, listed | {"doc_id": 2, "receipt_date": "2019-01-03"}])
    register.dictionaries[2019]["cause_categories"] = 'category_code\tname\n1\t"Нове значення"\n'
    ua.ingest([dump(register, year, tmp_path) for year in (2019, 2018)], store.home)
    build(store, "raw_decisions")
    rows = ua.export("raw_decisions", store.home).select(["court_code", "court", "category"]).to_pylist()
    assert [list(row.values()) for row in rows] == [
        ["0814", "Суд 814", "Перша категорія"],
        ["0814", "Суд 814", "Нове значення"],
    ]

    for file in store.home.intake.glob("dictionaries/*"):
        file.write_bytes(b"damaged")
    assert ua.repair(store.home).lost == []
    assert ua.ingest(tmp_path / "edrsr_data_2018.zip", store.home).unchanged == 1
    assert build(store, "raw_decisions") == {}


def test_the_real_dump_and_dictionaries(reference_data, store, tmp_path):
    with zipfile.ZipFile(tmp_path / "dump.zip", "w") as archive:
        for file in (*(reference_data / "register").glob("*.csv"), *(reference_data / "dictionaries").glob("*.csv")):
            archive.write(file, file.name)
    assert ua.ingest(tmp_path / "dump.zip", store.home).names > 4800
    build(store, "raw_decisions")
    row = ua.export("raw_decisions", store.home).to_pandas().set_index("doc_id").loc["86740017"]
    assert row[["court_code", "form", "instance", "region"]].tolist() == [
        "0814",
        "Ухвала",
        "Перша",
        "Запорізька область",
    ]
    assert not row["category"].isdigit()


def test_only_another_countrys_data_changes_the_defaults(store, tmp_path):
    def defaults(home):
        settings = home.settings()
        return settings.of(YearSettings).first_year, settings.of(SnapshotSettings).min_citations

    def edges(code):
        return pa.table(
            {"decision_id": range(3000), "year": [1990, 1991] * 1500, "code": [code] * 3000, "article": ["1"] * 3000}
        )

    ua.ingest(edges("ЦК"), store.home)
    assert defaults(store.home) == (2007, 50)
    ua.ingest(edges("BGB"), store.home)
    assert defaults(store.home) == (1990, 5)
    store.home.settings_file.write_text("min_citations = 50")
    assert defaults(store.home) == (1990, 50)


def test_a_mistyped_date_is_not_the_first_year():
    assert fitted_defaults({211: 1, 1901: 1, 1995: 200_000, 1996: 300_000}) == {"first_year": 1995, "min_citations": 50}


def test_a_snapshot_with_too_few_rivals_is_not_evaluated(store):
    ua.ingest(ua.synthetic_edges(CORPUS), store.home)
    build(store, "evaluation_metrics", **SMALL | {"max_articles": 12})
    assert "too few rivals" in store.summary("evaluation_metrics", 2020)["note"]
