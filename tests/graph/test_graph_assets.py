from datetime import date

import numpy as np
import pyarrow.compute as pc
import pytest

from tests.driving import build, mark_sampled
from tests.graph.plain import edge_table, random_rows
from ua_statute_platform.evaluation.breakdowns import frequency_bins
from ua_statute_platform.evaluation.edge_list import evaluate
from ua_statute_platform.evaluation.protocols import PROTOCOLS as PROTOCOL_RULES
from ua_statute_platform.evaluation.tables import ARTICLE_METRICS, EVALUATION_METRICS
from ua_statute_platform.graph.counts import count_cocitations
from ua_statute_platform.graph.settings import SnapshotSettings
from ua_statute_platform.graph.storage import read_counts, read_snapshot
from ua_statute_platform.graph.tables import COCITATION_MATRIX
from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store

PROTOCOLS = ["strict", "forward", "paper", "paper-split"]
SETTINGS = {"min_citations": 4, "protocols": PROTOCOLS}
ROWS = edge_table([*random_rows(0, 300), ("5000", date(2015, 1, 1), "B", "", "1")])
IDS = [int(doc_id) for doc_id in ROWS["doc_id"].to_pylist()]
EDGES = ROWS.append_column("cause_num", [[f"{i // 9}/20" for i in IDS]]).append_column(
    "justice_kind", [[i % 2 + 1 for i in IDS]]
)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    store = Store(Home.create(tmp_path_factory.mktemp("graph") / "home"))
    ingest(EDGES, store.home)
    build(store, "evaluation_metrics", **SETTINGS)
    return store


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_stored_year_gives_what_evaluate_gives_on_its_edges(built, protocol):
    stored = built.read(EVALUATION_METRICS, 2020).filter(pc.field("protocol") == protocol)
    edges = EDGES.filter(pc.equal(pc.year(EDGES["adjudication_date"]), 2020))
    direct = evaluate(edges, protocol, settings=SETTINGS, breakdowns=True)
    assert stored.to_pylist() == direct.select(stored.column_names).to_pylist()
    assert built.summary("evaluation_metrics", 2020)[f"{protocol}/common_neighbours/mrr"] == stored["value"][0].as_py()


def test_per_article_results_average_to_the_whole(built):
    rows = built.read(ARTICLE_METRICS, 2020).filter((pc.field("protocol") == "strict") & (pc.field("ranker") == "ease"))
    overall = built.summary("evaluation_metrics", 2020)["strict/ease/mrr"]
    assert np.average(rows["mrr"], weights=rows["predictions"]) == pytest.approx(overall)


@pytest.mark.parametrize("identity", ["edition", "number"])
def test_the_stored_matrix_holds_the_snapshot_s_counts(built, identity):
    assert (read_counts(built, 2020, identity) == count_cocitations(read_snapshot(built, 2020, identity))).all()
    pairs = built.read(COCITATION_MATRIX, 2020)
    assert not pc.any(pc.equal(pairs["article_id"], pairs["other_id"])).as_py()


def test_a_year_with_too_few_decisions_has_a_note_and_no_rows(built):
    assert "too few decisions" in built.summary("evaluation_metrics", 2015)["note"]
    assert not len(built.read(EVALUATION_METRICS, 2015))


def test_the_papers_bins_follow_the_sampling_rate_and_ours_are_shares(built):
    def bins(rate, protocol="paper"):
        rules = PROTOCOL_RULES[protocol]
        found = frequency_bins(
            read_snapshot(built, 2020, rules.identity), rules, SnapshotSettings(min_citations=4), rate
        )
        return {found.names[group] for group in found.groups if group >= 0}

    assert bins(1) == {"bin=(0, 100]"}
    assert "bin=(0, 100]" not in bins(0.001)
    assert all("%" in name for name in bins(1, "strict")) and bins(1, "strict")


def test_a_sampled_year_lowers_min_citations(store):
    ingest(EDGES, store.home)
    mark_sampled(store.home, 2020, "7" + "f" * 31)
    build(store, "snapshot", min_citations=20)
    rate = store.summary("raw_decisions", 2020)["sampling_rate"]
    assert 0.3 < rate < 0.7
    assert [store.summary("snapshot", year)["min_citations"] for year in (2020, 2021)] == [round(20 * rate), 20]
