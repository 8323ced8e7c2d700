"""The study on synthetic corpora with one thing planted. `benchmarks.study_truth` does the same over more seeds."""

from dataclasses import replace

import pytest

from benchmarks.study_truth import PLANTED, cliff, verdicts


@pytest.mark.parametrize(("planted", "seed"), [("nothing", 0), ("nothing", 1), ("renumberings", 2)])
def test_no_trend_is_found_where_no_year_is_harder(planted, seed):
    assert set(verdicts(replace(PLANTED[planted], seed=seed))["verdict"]) == {"no trend"}


@pytest.mark.parametrize("seed", [0, 1])
def test_planted_decay_is_found_and_survives_every_control(seed):
    found = verdicts(replace(PLANTED["decay"], seed=seed))
    assert found["verdict"].tolist() == ["survives"] * 5
    assert (found["raw_change"] < -0.2).all()
    assert (found["surviving_share"] > 0.8).all()


@pytest.mark.parametrize(
    ("planted", "matching", "other"),
    [("volume", "equal_decisions", "equal_recall"), ("recall", "equal_recall", "equal_decisions")],
)
def test_an_artefact_is_taken_away_by_its_own_control_and_not_by_another(planted, matching, other):
    found = verdicts(replace(PLANTED[planted], seed=1))
    assert found.loc[[matching, other], "verdict"].tolist() == ["explained", "survives"]
    assert abs(found.loc[matching, "surviving_share"]) < 0.35


def test_a_renumbering_is_a_cliff_that_is_steeper_when_numbers_are_confused():
    renumbered, plain = cliff(PLANTED["renumberings"]), cliff(PLANTED["nothing"])
    assert renumbered["number"] < renumbered["edition"] < 0.9
    assert plain["number"] == plain["edition"] == pytest.approx(1, abs=0.03)
