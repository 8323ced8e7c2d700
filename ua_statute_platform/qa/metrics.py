"""Recall bounds, MRR and Yes/No accuracy, with intervals that resample question clusters."""

from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..evaluation.intervals import interval, resample_sums, resampling_units
from .tables import HOUSING_ANSWERS, HOUSING_METRICS

CUTOFFS = (1, 10, 100, 1000)
OVERLAP_EDGES = (0, 0.05, 0.1, 0.2, np.inf)
USES_LABELS = {"transfer", "transfer_unseen", "gold"}

Values = Mapping[str, NDArray[Any]]
"""Named arrays of one length: a value a question, or a mean a resample."""
Groups = dict[str, NDArray[np.bool_]]


def retrieval_metrics(ranks: pa.Table, *, breakdowns: bool = True) -> pa.Table:
    """Rows of `housing_metrics` from those of `housing_ranks`.

    Upper Recall@k: some gold passage is in the top k. Lower: all are. MRR@10 is of the first gold passage.
    """
    by_retriever = dict(_split(ranks, "retriever"))
    results = []
    for name, rows in by_retriever.items():
        values = _retrieval_values(rows)
        if name != "bm25" and "bm25" in by_retriever:
            paired = by_retriever["bm25"].take(pc.index_in(rows["question_idx"], by_retriever["bm25"]["question_idx"]))
            values["gain_over_bm25"] = values["recall_at_10_upper"] - _retrieval_values(paired)["recall_at_10_upper"]
        groups = {**_state_groups(rows), **_overlap_groups(rows)} if breakdowns else {}
        results += [{"retriever": name, **row} for row in _estimates(name, rows, groups, values, lambda means: means)]
    return pa.Table.from_pylist(results, HOUSING_METRICS.schema)


def answer_metrics(answers: pa.Table) -> pa.Table:
    """Rows of `housing_answers`. Balanced accuracy is the mean of the accuracies on Yes and on No questions."""
    results = []
    for name, rows in _split(answers, "passages"):
        yes = np.asarray(pc.equal(rows["answer"], "Yes"))
        right = np.asarray(pc.equal(rows["answer"], rows["predicted"]).fill_null(False))
        values = {
            "right": right,
            "yes": yes,
            "right_yes": right & yes,
            "unread": np.asarray(rows["predicted"].is_null()),
        }
        results += [
            {"passages": name, **row} for row in _estimates(name, rows, _state_groups(rows), values, _accuracies)
        ]
    return pa.Table.from_pylist(results, HOUSING_ANSWERS.schema)


def question_facts(ranks: pa.Table) -> dict[str, Any]:
    """What `housing_ranks` says about the questions, whatever the retriever."""
    questions = ranks.take(pc.index_in(pc.unique(ranks["question_idx"]), ranks["question_idx"]))
    return {
        "questions": len(questions),
        "clusters": len(pc.unique(questions["cluster"])),
        "missing_gold": pc.sum(questions["missing_gold"]).as_py(),
        **{name: pc.mean(questions[name]).as_py() for name in ("question_gold_overlap", "gold_answer_overlap")},
    }


def _retrieval_values(rows: pa.Table) -> dict[str, NDArray[np.float64]]:
    first, last = (
        np.asarray(rows[f"{end}_gold_rank"].cast(pa.float64()).fill_null(np.inf)) for end in ("first", "last")
    )
    bounds = {"upper": first, "lower": last}
    recalls = {f"recall_at_{k}_{bound}": (rank <= k).astype(float) for bound, rank in bounds.items() for k in CUTOFFS}
    return {**recalls, "mrr_at_10": (first <= 10) / first}


def _accuracies(means: Values) -> Values:
    right, yes, right_yes = means["right"], means["yes"], means["right_yes"]
    both = np.where((yes > 0) & (yes < 1), yes, np.nan)
    balanced = (right_yes / both + (right - right_yes) / (1 - both)) / 2
    return {"accuracy": right, "balanced_accuracy": balanced, "unreadable": means["unread"]}


def _estimates(
    name: str, rows: pa.Table, groups: Groups, values: Values, metrics: Callable[[Values], Values]
) -> Iterator[dict[str, Any]]:
    """`metrics` turns the means of `values` into figures; one that a group leaves undefined gets no row."""
    clusters, matrix = np.array(rows["cluster"].to_pylist()), np.column_stack(list(values.values())).astype(float)
    for group, chosen in {"all": np.ones(len(rows), bool), **groups}.items():
        if not chosen.any():
            continue
        units = resampling_units(clusters[chosen])
        sums = np.column_stack([np.bincount(units, column) for column in matrix[chosen].T])
        means = np.vstack([matrix[chosen].mean(axis=0), resample_sums(sums, np.bincount(units))])
        for metric, figures in metrics(dict(zip(values, means.T, strict=True))).items():
            if not np.isnan(figures[0]):
                low, high = interval(figures[1:][~np.isnan(figures[1:])])
                estimate = {"value": figures[0], "ci_low": low, "ci_high": high, "questions": int(chosen.sum())}
                yield {"uses_labels": name in USES_LABELS, "group": group, "metric": metric, **estimate}


def _split(rows: pa.Table, column: str) -> Iterator[tuple[str, pa.Table]]:
    for name in pc.unique(rows[column]).to_pylist():
        yield name, rows.filter(pc.field(column) == name).sort_by("question_idx")


def _state_groups(rows: pa.Table) -> Groups:
    states = np.array(rows["state"].to_pylist())
    return {f"state={state}": states == state for state in np.unique(states)}


def _overlap_groups(rows: pa.Table) -> Groups:
    overlap = np.asarray(rows["question_gold_overlap"].fill_null(np.nan))
    return {
        f"overlap=[{low}, {f'{high})' if high < 1 else '1]'}": (overlap >= low) & (overlap < high)
        for low, high in pairwise(OVERLAP_EDGES)
    }
