"""How well the model in service does, month by month, on decisions that it has not learnt from."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from ..evaluation.intervals import estimate_mean
from ..graph.graph import Graph
from ..graph.snapshot import sample_mask
from ..graph.storage import read_graph
from ..graph.tables import SNAPSHOT
from ..ranking.kernel import rank_by_weights
from ..ranking.ranks import Ranks
from ..store.building import Build
from ..store.receipts import Summary
from .deployed import DATA, Deployment
from .knowledge import Knowledge
from .model import Model, model_file, read_model
from .settings import SuggestSettings
from .tables import SUGGESTION_MODEL, SUGGESTION_QUALITY

YEARS = 3
DECISIONS_PER_MONTH = 1000


def write_quality(build: Build, settings: SuggestSettings) -> Summary:
    store, rows = build.store, list[dict[str, Any]]()
    years = store.summary(SUGGESTION_MODEL.name).get("years", [])
    deployment = Deployment.latest(store.home)
    deployed = Knowledge.of_folder(deployment.folder(store.home) / DATA) if deployment else None
    for year in store.years(SNAPSHOT)[-YEARS:]:
        graph = read_graph(store, year)
        usable = (graph.sizes >= 2) & (graph.sizes <= settings.max_cited)
        if deployment and deployed and "learnt_until" in deployed.facts and (model := deployed.citations(year)):
            later = graph.dates > np.datetime64(deployed.facts["learnt_until"])
            rows += _by_month(graph.take(usable & later), model, f"version {deployment.version}")
            usable &= ~np.isin(graph.dates.astype("datetime64[M]"), graph.dates[usable & later].astype("datetime64[M]"))
        if file := model_file(store.files(SUGGESTION_MODEL), [each for each in years if each < year], year):
            model = read_model(file)
            rows += _by_month(graph.take(usable), model, f"of {model.year}")
    if not build.write(SUGGESTION_QUALITY, pa.Table.from_pylist(rows, SUGGESTION_QUALITY.schema).sort_by("month")):
        return {"note": "no decision is later than a model"}
    latest = max(rows, key=lambda row: row["month"])
    return {"months": len(rows), "latest_month": f"{latest['month']:%Y-%m}", "latest_mrr": latest["mrr"]}


def _by_month(decisions: Graph, model: Model, name: str) -> Iterator[dict[str, Any]]:
    if not len(decisions):
        return
    months = decisions.dates.astype("datetime64[M]")
    picked = np.any([sample_mask(decisions, DECISIONS_PER_MONTH, months == each) for each in np.unique(months)], axis=0)
    scored, months = decisions.take(picked), months[picked]
    known = scored.with_vocabulary(model.articles)
    reciprocal = Ranks(*rank_by_weights(model.votes(model.articles), known.starts, known.cited, False)).reciprocal()
    lost = scored.sizes - known.sizes
    values = np.concatenate([reciprocal, np.zeros(lost.sum())])
    owners = np.concatenate([known.citing, np.repeat(np.arange(len(scored)), lost)])
    for month in np.unique(months):
        own = months[owners] == month
        yield dict(
            zip(("mrr", "ci_low", "ci_high"), estimate_mean(values[own], scored.cases[owners[own]]), strict=True)
        ) | {
            "month": month.item(),
            "model": name,
            "known_share": own[: len(reciprocal)].sum() / own.sum(),
            "predictions": int(own.sum()),
        }
