"""The section on drift: whether the language around articles moved by more than sampling noise."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from ...drift.tables import EMBEDDING_DRIFT, GROUP_DRIFT
from ..paper.study_tables import drift_table
from .blocks import Block, Figure, Finding, Listing, Section
from .canvas import BLUE, GREY, INK, VERMILION, Canvas
from .dot_plots import Dot, dot_plot
from .results import Results
from .wording import NOTHING, article_names, code_name, counted, interval, number, p_value

MOST_ARTICLES = 20


def drift_section(results: Results) -> Section:
    articles = results.frame(EMBEDDING_DRIFT)
    if articles.empty:
        return Section("drift", "Drift", [results.why_missing(EMBEDDING_DRIFT, "drift was measured")])
    whole = results.frame(GROUP_DRIFT).query("group == 'all'").iloc[0]
    error_rate = results.store.summary(EMBEDDING_DRIFT.name)["error_rate"]
    model = results.model_of(EMBEDDING_DRIFT)
    named = articles.assign(name=article_names(articles), excess=articles["drift"] - articles["noise_floor"])
    shown = named.sort_values(["drifted", "excess"], ascending=False, kind="stable").head(MOST_ARTICLES)
    dots = [
        Dot(row.name, row.drift, row.noise_floor, row.drift, VERMILION if row.drifted else GREY, row.noise_floor)
        for row in shown.itertuples()
    ]

    def draw(canvas: Canvas) -> None:
        marks = {"drifted": ("o", VERMILION), "within chance": ("o", GREY), "noise floor": ("|", INK)}
        canvas.key({name: {"marker": mark, "color": ink, "linestyle": ""} for name, (mark, ink) in marks.items()})
        dot_plot(canvas, {"": dots}, ".3f")

    figure = Figure(
        "drift",
        "Drift against its noise floor",
        f"1 − cosine between an article's contexts in {whole.year_from} and in {whole.year_to}",
        articles,
        draw,
        [
            f"The {len(shown)} of {counted(len(articles), 'article')} that lie furthest above their floor.",
            f"Embedded by {model}.",
            f"Drifted: p ≤ {error_rate:g} in a permutation test, corrected for all the articles.",
        ],
        by_year=False,
    )
    introduction = (
        "The text around each citation is embedded, and an article's drift is how far the mean of its vectors moves "
        "between two years. Two samples of one year differ too: that much is the noise floor. Spelling is "
        "normalised, templates are capped, and both years have the same kinds of decisions."
    )
    finding = Finding(
        f"The language around {whole.drifted or 'none'} of {counted(whole.articles, 'article')} moved beyond chance.",
        f"From {whole.year_from} to {whole.year_to} the mean drift is {whole.mean_drift:.3f}, where sampling alone "
        f"gives {whole.mean_noise_floor:.3f}.{_link_to_mrr(whole)} {_sensitivity(whole)}",
    )
    corpus = (
        f"All these articles taken together drift by {whole.drift:.4f}, against a floor of {whole.noise_floor:.4f} "
        f"({p_value(whole.p_value)})."
    )
    return Section(
        "drift", "Drift", [introduction, figure, *_words(shown, whole), corpus, *_by_code(results)], [finding]
    )


def _by_code(results: Results) -> Iterator[Block]:
    codes = results.frame(GROUP_DRIFT).query("group != 'all'").sort_values("mean_drift", ascending=False, kind="stable")
    dots = [
        Dot(
            code_name(row.group.removeprefix("code=")),
            row.mean_drift,
            row.mean_noise_floor,
            row.mean_drift,
            BLUE,
            row.mean_noise_floor,
        )
        for row in codes.head(MOST_ARTICLES).itertuples()
    ]
    if dots:
        yield Figure(
            "drift_by_code",
            "Drift by code",
            "The mean drift of each code's articles; the tick is what sampling alone gives",
            codes,
            lambda canvas: dot_plot(canvas, {"": dots}, ".3f"),
            by_year=False,
        )
    yield from (part for table in drift_table(results) for part in table.as_blocks())


def _sensitivity(whole: Any) -> str:
    if pd.isna(whole.detectable_drift):
        return "The snippets are too few for the test to flag the median article, whatever its change."
    share = (
        ""
        if pd.isna(whole.detectable_share)
        else f", as if {whole.detectable_share:.0%} of its contexts changed subject"
    )
    return f"The test would often miss an article's drift of under {whole.detectable_drift:.3f}{share}."


def _words(shown: pd.DataFrame, whole: Any) -> list[Listing]:
    rows = [
        [row.name, row.words_from or NOTHING, row.words_to or NOTHING] for row in shown.query("drifted").itertuples()
    ]
    header = ["Article", f"More in {whole.year_from}", f"More in {whole.year_to}"]
    return [Listing("The words that tell the two years apart", header, rows)] if rows else []


def _link_to_mrr(whole: Any) -> str:
    if pd.isna(whole.mrr_correlation):
        return ""
    established = whole.mrr_ci_low > 0 or whole.mrr_ci_high < 0
    return (
        f" An article's drift {'goes with' if established else 'has no established link to'} its change in MRR: "
        f"rank correlation {number(whole.mrr_correlation, '.2f')} "
        f"({interval(whole.mrr_ci_low, whole.mrr_ci_high, '.2f')})."
    )
