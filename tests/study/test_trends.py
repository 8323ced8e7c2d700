import numpy as np
import pyarrow as pa
import pytest
from scipy.stats import kendalltau, theilslopes, ttest_rel

from ua_statute_platform.study.series import autoregressive, change_points, find_trend
from ua_statute_platform.study.tables import DECAY_CONTROLS
from ua_statute_platform.study.trends import compare_rankers, curve_trends, decay_survival

YEARS = np.arange(2007, 2027)
NO_CONTROLS = DECAY_CONTROLS.schema.empty_table()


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


@pytest.mark.parametrize(("correlation", "plain_errs"), [(0, 0.02), (0.5, 0.18), (0.7, 0.3)])
def test_the_corrected_test_keeps_its_error_rate_where_the_plain_one_does_not(correlation, plain_errs):
    drawn = autoregressive(np.full(600, correlation), 20, np.random.default_rng(7)).T
    assert np.mean([find_trend(YEARS, values).p_value < 0.05 for values in drawn]) <= 0.05
    assert np.mean([kendalltau(YEARS, values).pvalue < 0.05 for values in drawn]) > plain_errs


@pytest.mark.parametrize("seed", range(12))
def test_tau_and_slope_are_scipys_and_the_interval_agrees_with_the_test(seed):
    years = np.delete(YEARS, [2, 11])
    values = noise(seed, 18) - seed * 1e-4 * years
    trend = find_trend(years, values)
    assert trend.tau == pytest.approx(kendalltau(years, values).statistic)
    assert trend.slope == pytest.approx(theilslopes(values, years).slope)
    assert trend.slope_low <= trend.slope <= trend.slope_high
    assert (trend.slope_low <= 0 <= trend.slope_high) == (trend.p_value >= 0.05)


def test_change_points_are_the_planted_steps():
    assert change_points(YEARS, 0.4 - 0.05 * (YEARS >= 2014) - 0.03 * (YEARS >= 2019) + noise(0)) == [2014, 2019]
    assert change_points(YEARS, 0.4 + noise(0)) == []


def test_a_constant_curve_has_no_trend_and_no_change_point():
    row = curve_trends(metrics(flat=[0.3] * 20), NO_CONTROLS, (), (2012, 2024)).to_pylist()[0]
    assert (row["p_value"], row["slope"], row["change"], row["change_points"]) == (1, 0, 0, "")


def test_the_change_falls_back_to_the_ends_when_a_chosen_year_is_flagged():
    kept, dropped = curve_trends(
        metrics(a=0.5 - 0.01 * np.arange(20)), NO_CONTROLS, {2007, 2012}, (2012, 2024)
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
    row = curve_trends(metrics(a=[0, 0.2]), NO_CONTROLS, (), (2012, 2024)).to_pylist()[0]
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
    found = decay_survival(pa.Table.from_pylist(rows), ()).to_pandas().query("with_flagged")
    assert found["verdict"].tolist() == ["survives", "explained", "undecided", "reversed"]
    assert found["surviving_share"].iloc[0] == pytest.approx(0.5, abs=0.08)


def test_rankers_are_paired_by_year_with_holms_correction():
    base = np.linspace(0.5, 0.2, 20)
    curves = {"a": base + noise(0), "b": base + noise(1), "best": base + 0.005 + noise(2)}
    found = compare_rankers(metrics(**curves), ()).to_pandas().query("with_flagged").sort_values("p_value")
    plain = [ttest_rel(curves[row.ranker], curves[row.rival]) for row in found.itertuples()]
    assert found["ranker"].tolist()[:2] == ["best", "best"]
    assert found["p_value"].tolist() == pytest.approx([3 * plain[0].pvalue, 2 * plain[1].pvalue, plain[2].pvalue])
    assert found["difference_low"].tolist() == pytest.approx([test.confidence_interval().low for test in plain])
