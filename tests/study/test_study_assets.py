from dataclasses import replace

import pyarrow as pa
import pytest

from tests.driving import build
from ua_statute_platform.errors import InputError
from ua_statute_platform.evaluation.tables import EVALUATION_METRICS
from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.orchestration.pipeline import load_pipeline
from ua_statute_platform.store.configuration import load_settings
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store
from ua_statute_platform.study.tables import (
    DECAY_CONTROLS,
    DECAY_STEPS,
    DECAY_SURVIVAL,
    DECAY_TRENDS,
    DECAY_VERDICT,
    FIXED_METRICS,
    LIKE_FOR_LIKE,
    STALENESS,
)
from ua_statute_platform.synthetic.corpus import Corpus
from ua_statute_platform.synthetic.tables import decisions, edges

ASSETS = ("fixed_metrics", "staleness", "decay_controls", "decay_trends")
CORPUS = Corpus(years=range(2014, 2022), decisions=300, articles=100, import_year=2016, recall_loss=0.2)
SETTINGS = {"min_citations": 5, "protocols": "strict", "rankers": "adamic_adar_candidate", "fixed_years": "2015,2020"}


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    store = Store(Home.create(tmp_path_factory.mktemp("study") / "home"))
    ingest(decisions(CORPUS), store.home.root)
    build(store, *ASSETS, **SETTINGS)
    return store


def curve(store, table, query, column="value"):
    return store.read_all(table).to_pandas().query(query).set_index("year")[column].to_dict()


def test_the_raw_curve_and_the_diagonal_are_strict(studied):
    strict = curve(studied, EVALUATION_METRICS, "group == 'all' and metric == 'mrr'")
    assert len(strict) == 8
    assert curve(studied, DECAY_CONTROLS, "control == 'raw'") == pytest.approx(strict)
    assert curve(studied, STALENESS, "identity == 'edition' and year == train_year", "mrr") == pytest.approx(strict)


def test_the_controls_level_what_they_name(studied):
    assert studied.summary("decay_controls")["equal_recall/level"] == pytest.approx(0.8, abs=0.03)
    assert len(set(curve(studied, DECAY_CONTROLS, "control == 'equal_decisions'", "decisions").values())) == 1
    raw, levelled = (
        curve(studied, DECAY_CONTROLS, f"control == '{c}'", "citations") for c in ("raw", "equal_citations")
    )
    assert max(raw.values()) > 1.2 * min(raw.values())
    assert max(levelled.values()) < 1.08 * min(levelled.values())


def test_trends_cover_every_curve_with_and_without_the_flagged_year(studied):
    assert studied.summary("decay_trends")["flagged_years"] == "2016"
    trends = studied.read(DECAY_TRENDS).to_pandas().query("group == 'all' and metric == 'mrr'")
    assert trends.query("protocol == 'paper-fixed'")["years"].tolist() == [8, 7]
    assert set(trends["protocol"]) == {"strict", *studied.read(FIXED_METRICS)["protocol"].to_pylist()}
    assert len(set(trends["control"])) == 8
    assert studied.read(DECAY_SURVIVAL).num_rows == 10
    assert trends.query("protocol == 'strict-fixed'")["verdict"].notna().all()
    assert set(studied.read(DECAY_STEPS)["year"].to_pylist()) == {2018}


def test_other_headline_rankers_redo_neither_controls_nor_staleness(studied):
    assert build(studied, "staleness", "decay_controls", **SETTINGS | {"rankers": "degree"}) == {}


@pytest.mark.parametrize("volumes", [{2020: 3}, {2020: 300}, {2020: 300, 2021: 3}])
def test_too_few_years_are_a_note(store, volumes):
    for year, volume in volumes.items():
        ingest(edges(replace(CORPUS, decisions=volume), [year]), store.home.root)
    build(store, *ASSETS, **SETTINGS)
    for asset in ASSETS:
        assert "fewer than two years" in store.summary(asset)["note"]
        assert not any(store.read(table).num_rows for table in load_pipeline()[asset].tables if table != DECAY_VERDICT)
    assert store.read(DECAY_VERDICT)["verdict"].to_pylist() == ["too few years"]


def test_two_distant_years_of_edges_without_the_reference_years(store):
    ingest(edges(CORPUS, [2014, 2021]), store.home.root)
    build(store, *ASSETS, **SETTINGS)
    assert "2015 and 2020" in store.summary("fixed_metrics")["note"]
    assert "edge lists" in curve(store, LIKE_FOR_LIKE, "step == 'extraction'", "idle")[2014]
    assert store.read(STALENESS).num_rows == 12
    trends = store.read(DECAY_TRENDS).to_pandas()
    assert set(trends["year_to"]) == {2021}
    assert trends["p_value"].isna().all()


def test_years_that_are_each_one_case_cannot_be_split_and_say_so(store):
    rows = pa.concat_tables(edges(replace(CORPUS, decisions=38), [2015, 2020]))
    ingest(rows.drop_columns("cause_num").append_column("cause_num", pa.repeat("1/1", len(rows))), store.home.root)
    build(store, *ASSETS, **SETTINGS, min_rivals=1)
    assert "note" in store.summary("staleness")
    assert "note" in store.summary("decay_controls")
    assert set(store.read(DECAY_TRENDS)["protocol"].to_pylist()) == {"paper-fixed"}


@pytest.mark.parametrize("wrong", [{"study_rankers": "blend"}, {"change_years": "2024,2012"}, {"windows": "0"}])
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        load_settings(overrides=wrong)
