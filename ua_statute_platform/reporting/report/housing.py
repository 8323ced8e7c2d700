"""The section on Housing Statute QA. Retrievers that use labels are shown apart from the zero-shot ones."""

from collections.abc import Iterator, Mapping

import pandas as pd

from ...qa.tables import HOUSING_ANSWERS, HOUSING_METRICS
from .blocks import Block, Figure, Finding, Listing, Section
from .canvas import BLUE, GREY, VERMILION
from .dot_plots import Dot, dot_plot
from .results import Results
from .wording import counted, interval, number

TITLE = "Housing Statute QA"
HEADLINE = "recall_at_10_upper"
_KINDS = {False: "Zero-shot", True: "Uses labels, so not comparable"}
_ANSWERS = {"accuracy": "Accuracy", "balanced_accuracy": "Balanced accuracy", "unreadable": "Neither Yes nor No"}
_RETRIEVAL = {
    "recall_at_1_upper": "R@1",
    HEADLINE: "R@10",
    "recall_at_100_upper": "R@100",
    "recall_at_1000_upper": "R@1000",
    "recall_at_10_lower": "Lower R@10",
    "mrr_at_10": "MRR@10",
}


def housing_section(results: Results) -> Section:
    rows = results.frame(HOUSING_METRICS)
    if rows.empty:
        unread = "This second benchmark was not run: the setting `housing_source` names its files."
        built = results.store.receipt(HOUSING_METRICS.name)
        return Section("housing", TITLE, [results.why_missing(HOUSING_METRICS, "results") if built else unread])
    overall = rows.query("group == 'all'")
    states = rows["group"][rows["group"].str.startswith("state=")].nunique()
    scope = f"{counted(overall['questions'].max(), 'question')} in {counted(states, 'state')}"
    blocks: list[Block] = [
        f"A lay question is put to the statutes of its own state. These figures are of {scope}, and compare with "
        "published ones only if those are the benchmark's official files. Upper recall counts a question if some gold "
        "passage is among the first k, and lower recall if all are. `transfer` learns from other states' answers to "
        "the very same questions; `transfer_unseen` is denied those, and shows what to expect of a new question.",
        _figure("housing_retrieval", "Finding the statute", f"Upper Recall@10 on {scope}", rows, "retriever", HEADLINE),
        *_listings(rows, "retriever", _RETRIEVAL),
    ]
    if len(answers := results.frame(HOUSING_ANSWERS)):
        subtitle = "Accuracy of the language model, by the passages that it was shown"
        blocks.append(_figure("housing_answers", "Answering Yes or No", subtitle, answers, "passages", "accuracy"))
        blocks += _listings(answers, "passages", _ANSWERS)
    else:
        blocks.append(results.why_missing(HOUSING_ANSWERS, "questions were answered"))
    return Section("housing", TITLE, blocks, list(_finding(overall, scope)))


def _figure(name: str, title: str, subtitle: str, rows: pd.DataFrame, by: str, metric: str) -> Figure:
    shown = rows[(rows["group"] == "all") & (rows["metric"] == metric)].sort_values("value", ascending=False)
    panels = {
        _KINDS[labelled]: [
            Dot(label, row.value, row.ci_low, row.ci_high, GREY if label == "always_no" else colour)
            for label, row in own.set_index(by).iterrows()
        ]
        for labelled, colour in ((False, BLUE), (True, VERMILION))
        if len(own := shown[shown["uses_labels"] == labelled])
    }
    notes = ["Bars are 95% intervals over clusters of questions. Benchmark: Zheng et al., arXiv 2505.03970."]
    return Figure(
        name,
        title,
        subtitle,
        rows,
        lambda canvas: dot_plot(canvas, panels, ".1%"),
        notes,
        by_year=False,
        of_decisions=False,
    )


def _listings(rows: pd.DataFrame, by: str, columns: Mapping[str, str]) -> Iterator[Listing]:
    for labelled, own in rows.query("group == 'all'").groupby("uses_labels"):
        table = 100 * own.pivot(index=by, columns="metric", values="value").reindex(columns=list(columns))
        cells = [[f"`{name}`", *(number(value, ".1f") for value in row)] for name, row in table.iterrows()]
        header = [by.capitalize(), *columns.values()]
        yield Listing(f"{_KINDS[labelled]} (percent)", header, cells, numeric=range(1, len(header)))


def _finding(overall: pd.DataFrame, scope: str) -> Iterator[Finding]:
    zero_shot = overall[~overall["uses_labels"]]
    recalls = zero_shot[zero_shot["metric"] == HEADLINE]
    if recalls.empty:
        return
    best = recalls.loc[recalls["value"].idxmax()]
    gains = zero_shot[(zero_shot["retriever"] == best.retriever) & (zero_shot["metric"] == "gain_over_bm25")]
    evidence = [
        f"It has the highest zero-shot upper Recall@10 on {scope} ({interval(best.ci_low, best.ci_high, '.0%')}).",
        *(
            f"Its gain over `bm25` is {100 * gain.value:.1f} points "
            f"({interval(100 * gain.ci_low, 100 * gain.ci_high, '.1f')})"
            + ("." if gain.ci_low > 0 else ", which may be chance.")
            for gain in gains.itertuples()
        ),
    ]
    headline = (
        f"On {TITLE}, `{best.retriever}` puts a right statute in the first ten for {best.value:.0%} of questions."
    )
    yield Finding(headline, " ".join(evidence))
