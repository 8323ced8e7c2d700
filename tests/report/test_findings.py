"""The sentences against tables whose truth is known."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ua_statute_platform.reporting.report.canvas import shorten_to_fit, text_width
from ua_statute_platform.reporting.report.controls import survival_finding
from ua_statute_platform.reporting.report.decay import decay_finding
from ua_statute_platform.reporting.report.rankers import leader_finding
from ua_statute_platform.reporting.report.wording import year_ranges
from ua_statute_platform.study.tables import DECAY_CONTROLS
from ua_statute_platform.study.trends import compare_rankers, curve_trends

YEARS = np.arange(2007, 2027)
NOISE = np.resize([0.01, -0.012, 0.004, -0.003, -0.008, 0.011, 0.0], len(YEARS))
FALL = np.linspace(0.5, 0.2, len(YEARS)) + NOISE


def metrics(**curves):
    rows = pd.concat(pd.DataFrame({"year": YEARS, "ranker": name, "value": each}) for name, each in curves.items())
    rows = rows.assign(
        protocol="strict", group="all", metric="mrr", ci_low=rows.value - 0.01, ci_high=rows.value + 0.01
    )
    return rows.reset_index(drop=True)


def results(rows, flagged=()):
    return SimpleNamespace(protocol="strict", ranker="a", overall=rows, excluded_years=list(flagged))


@pytest.mark.parametrize(
    ("values", "flagged", "headline"),
    [
        (FALL, [], "There is decay"),
        (FALL[::-1], [], "There is no decay"),
        (0.3 + NOISE, [], "No trend is established"),
        (np.where(YEARS == 2024, 0.1, 0.3 + NOISE), [], "No trend is established"),  # two years differ, no more
        (FALL, YEARS[3:], "There are too few years"),
    ],
)
def test_only_the_trend_test_may_declare_decay(values, flagged, headline):
    rows = metrics(a=values)
    trends = curve_trends(pa.table(rows), DECAY_CONTROLS.schema.empty_table(), flagged, (2012, 2024)).to_pandas()
    assert decay_finding(trends, results(rows, flagged)).headline.startswith(headline)


@pytest.mark.parametrize(
    ("lead", "headline"),
    [(0.05, "`b` leads the graph rankers."), (0.001, "`b` scores highest, but not clearly above `a`.")],
)
def test_a_ranker_leads_only_if_it_beats_every_other(lead, headline):
    rows = metrics(a=FALL, b=FALL + lead + NOISE, c=FALL / 2)
    (finding,) = leader_finding(compare_rankers(pa.table(rows), []).to_pandas(), results(rows))
    assert finding.headline == headline


@pytest.mark.parametrize(
    ("verdicts", "headline", "evidence"),
    [
        (["survives", "undecided"], "The decay survives 1 of 2 controls.", "cannot decide for equal extraction"),
        (["explained", "reversed"], "The decay survives none of 2 controls.", "explained by equal volume"),
        (["no trend", "appears"], "The controls have no trend to explain.", "appears only under equal extraction"),
    ],
)
def test_an_undecided_control_neither_confirms_nor_explains(verdicts, headline, evidence):
    rows = pd.DataFrame({"control": ["equal_decisions", "equal_recall"], "verdict": verdicts})
    finding = survival_finding(rows.assign(ranker="a", raw_change=-0.4, surviving_share=0.9))
    assert finding.headline == headline and evidence in finding.evidence


@given(st.sets(st.integers(1990, 2030)))
def test_ranges_name_exactly_the_years(years):
    spans = [[int(end) for end in span.split("–")] for span in year_ranges(years).split(", ") if span]
    assert [year for span in spans for year in range(span[0], span[-1] + 1)] == sorted(years)


@given(st.text(), st.integers(30, 300))
def test_any_name_becomes_one_printable_line_that_fits(name, room):
    line = shorten_to_fit(name, room)
    assert line.isprintable() and text_width(line) <= room + 1e-6
