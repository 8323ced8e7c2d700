"""From two years' vectors to the tables of drift by article and by group."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from ..cores import one_blas_thread
from ..evaluation.intervals import holm
from ..graph.articles import Article
from .permutation import (
    Samples,
    cosine_distance,
    detectable_drift,
    permute_articles,
    permute_group,
    permute_net_of_corpus,
)
from .tables import EMBEDDING_DRIFT, GROUP_DRIFT

Row = dict[str, Any]

LEAST_ARTICLES_FOR_NET = 5
LEAST_ARTICLES_FOR_LINK = 10


@dataclass(frozen=True)
class Findings:
    articles: pa.Table
    """As `embedding_drift`."""
    groups: pa.Table
    """As `group_drift`; the first row is the whole corpus."""


def find_drift(
    samples: Mapping[Article, Samples],
    years: tuple[int, int],
    error_rate: float,
    mrr: Mapping[Article, tuple[float, float]],
    words: Callable[[list[Article]], Iterable[Row]] = lambda articles: (),
) -> Findings:
    """`mrr` has both years' values for the articles that were evaluated. `words` is asked of those that drifted."""
    span = {"year_from": years[0], "year_to": years[1]}
    of_group: dict[str, list[Article]] = {"all": list(samples)}
    for article in samples:
        of_group.setdefault(f"code={article[0]}", []).append(article)
    with one_blas_thread():
        rows = _article_rows(samples, error_rate, mrr)
        groups = [
            {"group": name, **_group_row([samples[each] for each in members], [rows[each] for each in members])}
            for name, members in of_group.items()
        ]
    drifted = [article for article, row in rows.items() if row["drifted"] or row.get("net_drifted")]
    for article, found in zip(drifted, words(drifted), strict=False):
        rows[article] |= found
    for group, p_value in zip(groups[1:], holm([group["p_value"] for group in groups[1:]]), strict=True):
        group["p_value"] = p_value
    return Findings(
        pa.Table.from_pylist([row | span for row in rows.values()], EMBEDDING_DRIFT.schema),
        pa.Table.from_pylist([row | span for row in groups], GROUP_DRIFT.schema),
    )


def _article_rows(
    samples: Mapping[Article, Samples], error_rate: float, mrr: Mapping[Article, tuple[float, float]]
) -> dict[Article, Row]:
    results = permute_articles(list(samples.values()), error_rate)
    corrected = holm([result.p_value for result in results])
    rows: dict[Article, Row] = {}
    for (article, each), result, p_value in zip(samples.items(), results, corrected, strict=True):
        mrr_from, mrr_to = mrr.get(article, (None, None))
        rows[article] = {
            **dict(zip(("code", "edition", "article"), article, strict=True)),
            **result._asdict(),
            "uncorrected_p_value": result.p_value,
            "p_value": p_value,
            "drifted": bool(p_value <= error_rate),
            "snippets_from": len(each.before),
            "snippets_to": len(each.after),
            "mrr_from": mrr_from,
            "mrr_to": mrr_to,
            "detectable_drift": detectable_drift(each, error_rate / len(samples)),
        }
    if len(samples) >= LEAST_ARTICLES_FOR_NET:
        net = permute_net_of_corpus(list(samples.values()), error_rate)
        for row, result, p_value in zip(rows.values(), net, holm([each.p_value for each in net]), strict=True):
            row.update(net_drift=result.drift, net_p_value=p_value, net_drifted=bool(p_value <= error_rate))
    return rows


def _group_row(samples: Sequence[Samples], rows: Sequence[Row]) -> Row:
    measures = [name for name in ("drift", "noise_floor", "net_drift") if name in rows[0]]
    ranked = [row for row in rows if row["mrr_from"] is not None]
    return {
        "articles": len(rows),
        "drifted": sum(row["drifted"] for row in rows),
        **{f"mean_{name}": np.mean([row[name] for row in rows]) for name in measures},
        **permute_group(samples)._asdict(),
        **_detectable(samples, rows),
        "mrr_articles": len(ranked),
        **_link(
            [row["drift"] - row["noise_floor"] for row in ranked], [row["mrr_to"] - row["mrr_from"] for row in ranked]
        ),
    }


def _detectable(samples: Sequence[Samples], rows: Sequence[Row]) -> Row:
    """Drift grows with the square of the share of snippets that change, up to the distance between two articles."""
    drift = float(np.median([row["detectable_drift"] or math.inf for row in rows]))
    if math.isinf(drift):
        return {}
    if len(samples) < LEAST_ARTICLES_FOR_NET:
        return {"detectable_drift": drift}
    before, after = (np.array([getattr(each, year).mean(0) for each in samples]) for year in ("before", "after"))
    others = np.roll(after, len(after) // 2, 0)
    apart = float(np.median(cosine_distance(before, others) - [row["noise_floor"] for row in rows]))
    return {"detectable_drift": drift, "detectable_share": math.sqrt(drift / apart) if apart > drift else None}


def _link(excess_drifts: Sequence[float], mrr_changes: Sequence[float]) -> Row:
    """Spearman's correlation; its interval and p-value by Fisher's z with Bonett and Wright's (2000) variance."""
    count = len(excess_drifts)
    if count < LEAST_ARTICLES_FOR_LINK or min(len(set(excess_drifts)), len(set(mrr_changes))) < 2:
        return {}
    from scipy.stats import spearmanr

    correlation = float(spearmanr(excess_drifts, mrr_changes).statistic)
    z = math.atanh(correlation * (1 - 1e-12))
    error = math.sqrt((1 + correlation**2 / 2) / (count - 3))
    return {
        "mrr_correlation": correlation,
        "mrr_ci_low": math.tanh(z - 1.96 * error),
        "mrr_ci_high": math.tanh(z + 1.96 * error),
        "mrr_p_value": math.erfc(abs(z) / error / math.sqrt(2)),
    }
