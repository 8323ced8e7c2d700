"""The study on corpora with something planted. `benchmarks.study_truth` does the same over more seeds."""

from dataclasses import replace

import pytest

from benchmarks.sampled_years import by_bin, coverage, synthetic_year
from benchmarks.study_truth import METADATA, PLANTED, cliff, shuffled_in_time, verdict, years_of
from ua_statute_platform.evaluation.protocols import PAPER, STRICT
from ua_statute_platform.evaluation.settings import ScoringSettings
from ua_statute_platform.graph.edges import graph_from_edges
from ua_statute_platform.sources.reading import read_edges
from ua_statute_platform.study.trends import decay_survival


def judged(planted, without=METADATA, **changes):
    return verdict(years_of(replace(PLANTED[planted], years=range(2007, 2017), **changes), without))


def left_by(found):
    return decay_survival(found["controls"], ()).to_pandas().query("with_flagged").set_index("control")


@pytest.mark.parametrize(
    ("planted", "part"),
    [
        ("mass cases fall", "kind_of_case"),
        ("ranges", "ranges"),
        ("courts", "courts"),
        ("recall", "extraction"),
        ("mass cases, ranges and volume", "kind_of_case"),
    ],
)
def test_an_artefact_goes_to_its_own_part_and_leaves_no_verdict(planted, part):
    found = judged(planted)
    assert found["raw_change"] < -0.1 and abs(found["adjusted_change"]) < 0.08
    assert found[part] < found["raw_change"] / 3
    assert found["verdict"] not in ("harder", "easier")


def test_with_nothing_planted_the_controls_are_idle():
    found = judged("nothing")
    assert found["verdict"] == "not established"
    assert (
        left_by(found).loc[["equal_decisions", "equal_recall", "equal_citations"], "verdict"].tolist() == ["idle"] * 3
    )


def test_decay_is_found_though_growing_mass_cases_hide_it():
    found = judged("decay while mass cases grow")
    assert (found["raw_change"] > 0.1, found["verdict"]) == (True, "harder")


def test_longer_decisions_make_no_trend_under_their_own_control():
    found = judged("length")
    assert found["verdict"] == "not established"
    assert abs(left_by(found).loc["equal_citations", "change"]) < 0.08 < found["raw_change"]


@pytest.mark.parametrize("planted", ["volume", "mass cases fall"])
def test_dropping_near_duplicates_makes_no_trend_of_volume_and_sees_through_templates(planted):
    assert abs(left_by(judged(planted, without=())).loc["distinct_sets", "change"]) < 0.08


def test_real_decisions_shuffled_in_time_give_no_verdict(reference_data):
    found = verdict(shuffled_in_time(graph_from_edges(read_edges(reference_data / "graphs" / "korea.parquet")), 0))
    assert (found["raw_change"] > 0.15, found["verdict"]) == (True, "not established")


def test_a_renumbering_is_a_cliff_that_is_steeper_when_numbers_are_confused():
    renumbered, plain = (cliff(replace(PLANTED[name], decisions=1500)) for name in ("renumberings", "nothing"))
    assert renumbered["number"] < renumbered["edition"] < 0.9
    assert plain["number"] == plain["edition"] == pytest.approx(1, abs=0.03)


@pytest.fixture(scope="module")
def large_year():
    return synthetic_year(250_000, 1000, seed=0)


def test_the_estimate_from_a_sample_covers_the_whole_year_where_the_samples_own_mrr_is_too_high(large_year):
    own_error, *_, error, _, covers = coverage(large_year, 2000, 10, ScoringSettings())
    assert covers >= 0.8 and abs(error) < own_error


def test_volume_moves_the_papers_bins_and_not_ours(large_year):
    half = large_year.take(large_year.cases % 2 == 0)
    ours, papers = ((by_bin(half, protocol), by_bin(large_year, protocol)) for protocol in (STRICT, PAPER))
    assert len(ours[0]) >= 2 and ours[0] == pytest.approx({name: ours[1][name] for name in ours[0]}, rel=0.05)
    assert papers[1]["bin=(1K, 10K]"] < 0.8 * papers[0]["bin=(1K, 10K]"]
