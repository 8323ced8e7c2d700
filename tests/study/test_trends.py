from importlib.resources import files

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.stats import ttest_rel

from benchmarks.trend_test import simulated, steps_found, trends_found
from tests.study.curves import steps
from ua_statute_platform.study.comparisons import compare_rankers
from ua_statute_platform.study.series import change_points, find_steps, find_trend
from ua_statute_platform.study.tables import DECAY_CONTROLS
from ua_statute_platform.study.trends import curve_points, curve_trends, decay_survival
from ua_statute_platform.study.verdicts import decay_verdicts

YEARS = np.arange(2007, 2027)


def noise(seed, size=20):
    return np.random.default_rng(seed).normal(0, 0.002, size)


def points(values, **names):
    return [
        {"year": year, "value": value, "ci_low": value - 0.01, "ci_high": value + 0.01, **names}
        for year, value in zip(YEARS.tolist(), values, strict=False)
    ]


def metrics(**curves):
    names = {"protocol": "strict", "group": "all", "metric": "mrr"}
    return pa.Table.from_pylist(
        [row for name, values in curves.items() for row in points(values, ranker=name, **names)]
    )


@pytest.mark.parametrize("correlation", [0, 0.5, 0.8])
def test_the_trend_test_keeps_its_error_rate_and_has_power(correlation):
    curves = simulated(correlation, 18, 600, seed=7)
    assert trends_found(curves) <= 0.08
    assert trends_found(curves, 0.2) >= 0.36


def test_a_step_at_a_known_reform_is_found_and_a_slope_is_not_taken_for_one():
    curves = simulated(0.3, 18, 200)
    assert steps_found(curves, 1 / 3) > 0.85
    assert steps_found(curves * np.geomspace(1, 0.6, 18)) < 0.08
    assert find_steps(YEARS, np.where(YEARS < 2018, 0.42, 0.28), [2008, 2018])[2018].shares[0] == pytest.approx(-1 / 3)
    assert list(find_steps(YEARS, 0.3 + noise(0), [2008, 2013, 2014, 2018, 2026])) == [2013, 2018]


@pytest.mark.parametrize("seed", range(12))
def test_the_trend_is_near_least_squares_and_its_interval_agrees_with_its_test(seed):
    years = np.delete(YEARS, [2, 11])
    values = 0.3 + noise(seed, 18) - seed * 1e-4 * (years - 2007)
    trend = find_trend(years, values)
    assert trend.log == pytest.approx(np.polyfit(years, np.log(values), 1)[0] * 19, abs=0.01)
    assert trend.log_low <= trend.log <= trend.log_high
    assert (trend.log_low <= 0 <= trend.log_high) == (trend.p_value >= 0.05)


def test_five_years_can_show_a_trend_and_no_interval_passes_minus_one():
    assert find_trend(YEARS[:5], np.linspace(0.4, 0.3, 5) + noise(0, 5)).p_value < 0.05
    assert -1 < find_trend(YEARS[:5], [0.9, 0.01, 0.5, 0.002, 0.01]).shares[1] < -0.99


def test_the_published_curve_has_a_smaller_and_less_certain_fall_than_its_peak_suggests():
    published = pd.read_csv(files("ua_statute_platform.reporting.report") / "published.csv", comment="#")
    curve = published.query("ranker == 'adamic_adar_candidate' and year not in (2007, 2009)").sort_values("year")
    change, low, high = find_trend(curve["year"], curve["value"]).shares
    assert low < -0.41 < change < high and high - low > 0.2


def test_the_parts_add_up_and_an_idle_one_is_nothing():
    raw, mixed = np.linspace(0.5, 0.3, 20) + noise(0), np.linspace(0.4, 0.36, 20) + noise(1)
    verdicts, parts = decay_verdicts(steps(raw, ranges=(raw + mixed) / 2, kind_of_case=mixed), ["a"], {})
    parts = parts.to_pandas().set_index("part")
    assert parts["change"].sum() == pytest.approx(verdicts["raw_change"][0].as_py())
    assert parts.index[parts["change"] != 0].tolist() == ["ranges", "kind_of_case", "like_for_like"]
    assert parts["idle"].notna().tolist() == (parts["change"] == 0).tolist()
    assert ((parts["ci_low"] <= parts["change"]) & (parts["change"] <= parts["ci_high"])).all()


@pytest.mark.parametrize(("end", "verdict"), [(0.45, "easier"), (0.25, "not established")])
def test_a_trend_that_depends_on_how_lengths_are_made_equal_is_not_established(end, verdict):
    rising = np.linspace(0.3, 0.4, 20) + noise(0)
    verdicts, _ = decay_verdicts(steps(rising, np.linspace(0.3, end, 20) + noise(1), length=rising), ["a"], {})
    assert verdicts["verdict"].to_pylist() == [verdict]


def test_change_points_are_the_planted_steps():
    assert change_points(YEARS, 0.4 - 0.05 * (YEARS >= 2014) - 0.03 * (YEARS >= 2019) + noise(0)) == [2014, 2019]
    assert change_points(YEARS, 0.4 + noise(0)) == []


def test_a_constant_curve_has_no_trend_and_no_change_point():
    row = curve_trends(curve_points(metrics(flat=[0.3] * 20)), (), (2012, 2024)).to_pylist()[0]
    assert (row["p_value"], row["slope"], row["change"], row["change_points"]) == (1, 0, 0, "")


def test_the_change_falls_back_to_the_ends_when_a_chosen_year_is_flagged():
    kept, dropped = curve_trends(
        curve_points(metrics(a=0.5 - 0.01 * np.arange(20))), {2007, 2012}, (2012, 2024)
    ).to_pylist()
    assert (kept["years"], kept["year_from"], kept["year_to"]) == (20, 2012, 2024)
    assert kept["change"] == pytest.approx(-0.12)
    assert kept["change_high"] - kept["change"] == pytest.approx(0.01 * 2**0.5)
    assert kept["relative_change_low"] < kept["relative_change"] == pytest.approx(-0.12 / 0.45)
    assert (dropped["with_flagged"], dropped["years"], dropped["year_from"], dropped["year_to"]) == (
        False,
        18,
        2008,
        2026,
    )


def test_two_years_give_a_change_and_no_trend():
    row = curve_trends(curve_points(metrics(a=[0, 0.2])), (), (2012, 2024)).to_pylist()[0]
    assert (row["change"], row["relative_change"], row["p_value"], row["change_points"]) == (0.2, None, None, None)


def test_a_noisy_control_is_undecided_and_not_said_to_explain():
    falling = np.linspace(0.4, 0.3, 20)
    curves = {
        "raw": falling + noise(0),
        "half": (falling + 0.4) / 2 + noise(1),
        "flat": 0.4 + noise(2),
        "noisy": 0.4 + 50 * noise(2),
        "rising": falling[::-1] + noise(3),
    }
    rows = [row for name, values in curves.items() for row in points(values, control=name, ranker="a")]
    rows += points(falling, control="idle", ranker="a", idle="no reason")
    found = decay_survival(pa.Table.from_pylist(rows, DECAY_CONTROLS.schema), ()).to_pandas().query("with_flagged")
    assert found["verdict"].tolist() == ["survives", "explained", "undecided", "reversed", "idle"]
    assert found["surviving_share"].iloc[0] == pytest.approx(0.5, abs=0.08)


def test_rankers_are_paired_by_year_with_holms_correction():
    base = np.linspace(0.5, 0.2, 20)
    curves = {"a": base + noise(0), "b": base + noise(1), "best": base + 0.005 + noise(2)}
    found = compare_rankers(metrics(**curves), ()).to_pandas().query("with_flagged").sort_values("p_value")
    plain = [ttest_rel(curves[row.ranker], curves[row.rival]) for row in found.itertuples()]
    assert found["ranker"].tolist()[:2] == ["best", "best"]
    assert found["p_value"].tolist() == pytest.approx([3 * plain[0].pvalue, 2 * plain[1].pvalue, plain[2].pvalue])
    assert found["difference_low"].tolist() == pytest.approx([test.confidence_interval().low for test in plain])
