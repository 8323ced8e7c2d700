import json

import dagster as dg
import pandas as pd
import pytest

from tests.driving import build, mark_sampled
from tests.report.homes import as_real
from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.orchestration.instance import open_instance
from ua_statute_platform.orchestration.running import run
from ua_statute_platform.qa import tables as housing
from ua_statute_platform.reporting.exports import export
from ua_statute_platform.reporting.report_files import EXPERIMENT
from ua_statute_platform.reporting.tracking_store import artifact_folder, open_client


def page(store):
    return store.home.report.read_text("utf-8")


def figure_data(store, name):
    return pd.read_csv(store.home.report.parent / "figures" / f"{name}.csv")


def findings(store):
    return store.summary("report")["findings"]


def logged(store):
    client = open_client(store.home)
    return client.search_runs([client.get_experiment_by_name(EXPERIMENT).experiment_id])


@pytest.mark.parametrize(
    ("home", "opening"),
    [
        ("decaying", "There is decay"),
        ("two_odd_years", "There are too few years to tell"),
        ("one_real_year", "One year cannot show decay"),
        ("no_results", "There are no results on the decisions yet. No year could be evaluated. In 2024, too few"),
    ],
)
def test_the_first_finding_says_what_the_data_allows(request, home, opening):
    assert findings(request.getfixturevalue(home))[0].startswith(opening)


def test_the_figure_and_the_finding_hold_the_stored_results(decaying):
    stored = export("evaluation_metrics", decaying.home.root).to_pandas()
    stored = stored.query("protocol == 'strict' and group == 'all' and metric == 'mrr'").reset_index(drop=True)
    pd.testing.assert_frame_equal(figure_data(decaying, "decay"), stored, check_dtype=False)
    (verdict,) = export("decay_verdict", decaying.home.root).to_pylist()
    for change in (verdict["raw_change"], verdict["adjusted_change"]):
        assert f"changed by −{-change:.0%}" in findings(decaying)[0]
    total, *parts = figure_data(decaying, "waterfall")["change"]
    assert sum(parts) == pytest.approx(total) == verdict["raw_change"]
    assert "control" not in " ".join(findings(decaying))


def test_a_sampled_year_is_called_another_quantity_and_its_whole_is_estimated(decaying):
    rows = export("evaluation_metrics", decaying.home.root).to_pandas().query("group == 'whole_year'")
    assert set(rows["year"]) == {2019}
    assert "is not its year" in page(decaying) and "The whole year&#39;s, estimated" in page(decaying)


def test_the_published_curve_is_drawn_only_beside_whole_years(movable):
    assert "paper, as published" in page(movable)
    mark_sampled(movable.home, 2024, "c")
    build(movable, "report")
    assert "paper, as published" not in page(movable) and "The published curve is not drawn" in page(movable)


def test_a_year_with_too_little_data_says_so_and_has_no_value(decaying):
    assert 2021 not in set(figure_data(decaying, "decay")["year"])
    assert "No result for 2021" in page(decaying) and "Too little data (too few decisions" in page(decaying)


@pytest.mark.parametrize(("home", "shown"), [("one_real_year", True), ("decaying", False), ("two_odd_years", False)])
def test_the_published_curve_stands_only_beside_real_ukrainian_data(request, home, shown):
    store = request.getfixturevalue(home)
    assert ("paper, as published" in page(store)) == ("reproduction" in page(store)) == shown
    if shown:
        assert figure_data(store, "protocols").dropna(subset="published_in")["value"].round(3).tolist() == [0.272]


def test_reforms_are_marked_only_for_their_own_codes(decaying, two_odd_years):
    assert "2017-12-15" in page(decaying) and "renumberings:" not in page(two_odd_years)


def test_what_edges_cannot_give_leaves_a_sentence(decaying):
    for sentence in ("No drift was measured: ", "No text ranker was evaluated. In 2024, ", "extraction is not known"):
        assert sentence in page(decaying)


def test_a_deleted_page_comes_back_the_same_and_nothing_is_logged_twice(movable):
    before = page(movable)
    assert build(movable, "report") == {}
    movable.home.report.unlink()
    assert list(build(movable, "report")) == ["report"]
    assert page(movable) == before and build(movable, "report") == {}
    (only,) = logged(movable)
    artifacts = artifact_folder(movable.home) / EXPERIMENT / only.info.run_id / "artifacts"
    assert (artifacts / "decay.svg").read_text("utf-8") in before


def test_through_dagster_it_has_figures_checks_and_a_word_on_what_is_stale(movable):
    ingest(as_real(range(2024, 2025)).slice(0, 5).set_column(0, "decision_id", [[1] * 5]), movable.home.root)
    run(movable.home.root, select="+citations,report")
    assert "Left out, as out of date or built with other settings: " in page(movable)
    assert (
        "<code>snapshot</code> of 2024" in page(movable)
        and not (movable.home.report.parent / "figures/decay.csv").exists()
    )
    run(movable.home.root, select="evaluation_metrics,report")
    assert 'href="data_docs/index.html"' in page(movable) and "<code>citations</code>" in page(movable)
    docs = (movable.home.data_docs / "index.html").read_text("utf-8")
    assert "citations/schema/2024.html" in docs
    with open_instance(movable.home) as instance:
        (record,) = instance.fetch_materializations(dg.AssetKey("report"), limit=1).records
    assert record.asset_materialization.metadata["decay"].value.startswith("![decay](data:image/svg+xml;base64,")


def test_housing_alone_gets_a_report_with_labelled_results_apart(store, tmp_path, monkeypatch):
    monkeypatch.setattr(housing, "STATES", ("ohio", "utah"))
    texts = ["The landlord shall return the deposit.", "A sheriff executes the writ.", "Nets are licensed."]
    ids = {(state, place): first + place for state, first in (("ohio", 0), ("utah", 10)) for place in range(3)}
    statutes = [
        {"idx": idx, "state": state, "citation": "§", "path": "Title", "text": texts[place]}
        for (state, place), idx in ids.items()
    ]
    questions = [
        {"idx": ids[state, place], "state": state, "question": asked, "original_question": asked, "answer": "Yes"}
        | {"statutes": [{"statute_idx": ids[state, place], "excerpt": texts[place]}]}
        for state in housing.STATES
        for place, asked in enumerate(["Is the deposit returned?", "Who removes a renter?"])
    ]
    pd.DataFrame(statutes).to_csv(tmp_path / "statutes.tsv", sep="\t", index=False)
    (tmp_path / "questions.json").write_text(json.dumps(questions))
    build(store, "report", housing_source=str(tmp_path), language_model=None)
    zero_shot, _, with_labels = page(store).partition("<h3>Uses labels")
    assert "><code>transfer</code></td>" in with_labels and "><code>transfer</code></td>" not in zero_shot
    assert len(findings(store)) == 1 and "4 questions in 2 states" in findings(store)[0]
