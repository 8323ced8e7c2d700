"""The sentences against tables whose truth is known."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.study.curves import steps
from ua_statute_platform.reporting.report.canvas import shorten_to_fit, text_width
from ua_statute_platform.reporting.report.rankers import leader_finding
from ua_statute_platform.reporting.report.wording import year_ranges
from ua_statute_platform.reporting.verdict_words import evidence, headline
from ua_statute_platform.study.comparisons import compare_rankers
from ua_statute_platform.study.verdicts import decay_verdicts

YEARS = np.arange(2007, 2027)
NOISE = np.resize([0.01, -0.012, 0.004, -0.003, -0.008, 0.011, 0.0], len(YEARS))
FALL = np.linspace(0.5, 0.2, len(YEARS)) + NOISE
FLAT = 0.3 + NOISE


def metrics(**curves):
    rows = pd.concat(pd.DataFrame({"year": YEARS, "ranker": name, "value": each}) for name, each in curves.items())
    rows = rows.assign(
        protocol="strict", group="all", metric="mrr", ci_low=rows.value - 0.01, ci_high=rows.value + 0.01
    )
    return rows.reset_index(drop=True)


def results(rows, flagged=()):
    return SimpleNamespace(protocol="strict", ranker="a", overall=rows, excluded_years=list(flagged))


@pytest.mark.parametrize(
    ("raw", "alike", "opening", "words"),
    [
        (FALL, FALL, "There is decay", "it changed by −59%"),
        (FALL, FLAT, "No decay is established", "is due to the mix of cases"),
        (FALL[::-1], FALL, "There is decay", "changed by +143%"),
        (FLAT, FALL[::-1], "There is no decay", "rest on 40%"),
        (FLAT, np.linspace(0.3, 0.285, 20) + NOISE / 20, "Like for like, the hidden article gets harder", "−5%"),
        (FLAT, np.where(YEARS == 2024, 0.1, FLAT), "No decay is established", "95% interval"),
        (FALL[:4], FALL[:4], "There are too few years", "needs 5 ordinary years"),
        (FALL, FALL[:2], "No decay is established", "too few decisions in common once `kind_of_case`"),
    ],
)
def test_only_the_like_for_like_trend_may_declare_decay(raw, alike, opening, words):
    verdicts, parts = decay_verdicts(steps(raw, kind_of_case=alike), ["a"], {"matched_share": 0.4, "covered_share": 1})
    (verdict,) = verdicts.to_pylist()
    assert headline(verdict).startswith(opening)
    assert words in evidence(verdict, parts.to_pylist())


@pytest.mark.parametrize(
    ("lead", "words"),
    [(0.05, "`b` leads the graph rankers."), (0.001, "`b` scores highest, but not clearly above `a`.")],
)
def test_a_ranker_leads_only_if_it_beats_every_other(lead, words):
    rows = metrics(a=FALL, b=FALL + lead + NOISE, c=FALL / 2)
    (finding,) = leader_finding(compare_rankers(pa.table(rows), []).to_pandas(), results(rows))
    assert finding.headline == words


@given(st.sets(st.integers(1990, 2030)))
def test_ranges_name_exactly_the_years(years):
    spans = [[int(end) for end in span.split("–")] for span in year_ranges(years).split(", ") if span]
    assert [year for span in spans for year in range(span[0], span[-1] + 1)] == sorted(years)


@given(st.text(), st.integers(30, 300))
def test_any_name_becomes_one_printable_line_that_fits(name, room):
    line = shorten_to_fit(name, room)
    assert line.isprintable() and text_width(line) <= room + 1e-6
