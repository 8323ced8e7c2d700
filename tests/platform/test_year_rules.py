import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ua_statute_platform.study.flags import jumps, outliers

YEARS = range(2007, 2027)


def flagged(verdicts):
    return {verdict.year for verdict in verdicts if verdict.flagged}


def growing(seed, growth=1.15):
    noise = np.random.default_rng(seed).normal(0, 0.07, len(YEARS))
    return {year: 1e6 * growth**age * np.exp(noise[age]) for age, year in enumerate(YEARS)}


@given(st.integers(0, 1000), st.floats(0.8, 1.4))
def test_growth_and_noise_are_not_flagged(seed, growth):
    assert flagged(outliers(growing(seed, growth), 2)) == set()


@given(st.integers(0, 1000), st.lists(st.sampled_from(YEARS), min_size=2, max_size=2, unique=True))
def test_a_spike_and_a_dip_are_found_in_any_years(seed, years):
    values = growing(seed)
    values[years[0]] *= 4
    values[years[1]] /= 20
    assert flagged(outliers(values, 2)) == set(years)


@pytest.mark.parametrize("step_year", [2012, 2018, 2022])
def test_a_lasting_step_is_no_outlier(step_year):
    assert flagged(outliers({year: 300 if year >= step_year else 100 for year in YEARS}, 2)) == set()


def test_three_years_are_too_few_to_judge():
    assert outliers({2010: 1, 2011: 100, 2012: 1}, 2) == []


def test_a_jump_flags_the_year_of_a_step_or_a_spike_and_not_those_after():
    shares = {year: 0.9 if year < 2020 else 0.7 for year in YEARS} | {2012: 0.5}
    assert flagged(jumps(shares, dict.fromkeys(YEARS, 10_000), 0.05)) == {2012, 2020}


def test_a_jump_within_the_noise_of_small_years_passes():
    assert flagged(jumps({2010: 0.9, 2011: 0.8}, {2010: 40, 2011: 40}, 0.05)) == set()
