"""`evaluate`: rankers scored on an edge list or a release, with no home."""

import os
from collections.abc import Collection, Mapping
from typing import Any

import pyarrow as pa

from ..ranking.choosing import GivenRankers
from ..sources.inputs import Inputs
from ..sources.reading import OnRejected
from .evaluating import evaluations


def evaluate(
    edges: Inputs,
    protocol: str = "strict",
    rankers: GivenRankers | None = None,
    settings: Mapping[str, Any] | None = None,
    *,
    breakdowns: bool = False,
    texts: Inputs = None,
    statutes: Inputs = None,
    years: Collection[int] | None = None,
    trec: str | os.PathLike[str] | None = None,
    predictions: bool = False,
    on_rejected: OnRejected = None,
) -> pa.Table:
    """Score rankers on an edge list taken as one snapshot, or on each year of a release. Needs no home.

    Args:
        edges: A path, several paths, or a pandas or Arrow table with `decision_id`, `date` or `year`, `code` and
            `article`; or the folder of a release.
        protocol: `strict`, `forward`, `paper`, `paper-fixed` or `paper-split`.
        rankers: Names such as `ease(lambda=50)` or `package.module:Class`, classes or instances, in a list or by name.
            By default those of the setting `rankers`, and those of `text_rankers` that the texts allow with no model.
        settings: Values in place of the defaults, such as `min_citations`.
        breakdowns: Also give each metric by code, frequency, kind of justice, form and category.
        texts: The decisions' texts, with `doc_id` and `text`, for the text rankers.
        statutes: The articles' texts, with `code`, `article` and `text`, for those that match against them.
        years: Only the decisions of these years.
        trec: A folder for `qrels.txt` and each ranker's `RANKER.run`.
        predictions: Return each prediction's rank, as in `prediction_ranks` and with its `query_id`, not the metrics.
        on_rejected: Is given each unreadable row. Without it, such a row is an error.

    Returns:
        Rows as in `evaluation_metrics`, with the `decisions` that each ranker scored and the vocabulary's `articles`.
        Those of a release have its `year` too.

    Example:
        >>> edges = ua.synthetic_edges(ua.SyntheticCorpus(decisions=200), years=[2024])
        >>> metrics = ua.evaluate(edges, "forward", ["ease", "degree"], {"min_citations": 3}).to_pandas()
        >>> metrics.query("metric == 'mrr'").sort_values("value")["ranker"].tolist()
        ['degree', 'ease']
    """
    evaluated = evaluations(edges, protocol, rankers, settings, texts, statutes, years, trec, on_rejected)
    return pa.concat_tables([each.predictions() if predictions else each.metrics(breakdowns) for each in evaluated])
