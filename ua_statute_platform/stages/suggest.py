"""The stored models that `suggest` answers from."""

from functools import lru_cache
from typing import cast

from ..settings.graph import SnapshotSettings
from ..settings.suggest import SuggestSettings
from ..store.fingerprint import fingerprint
from ..store.store import Summary
from ..store.tables.suggestions import SUGGESTION_MODEL
from .graph import SNAPSHOT_STAGE
from .stage import Build, Stage

VERSION = 1


def _suggestion_model(build: Build) -> Summary:
    """For each year, EASE fitted on it and the years before it. Only the years whose decisions changed are refitted."""
    import pyarrow.parquet as pq

    from ..graph.storage import read_graph
    from ..suggestion.fitting import fit_model, teaching_decisions

    store, settings = build.store, build.settings
    receipts = {cast(int, year): store.receipt(SNAPSHOT_STAGE.name, year) for year in build.built_keys(SNAPSHOT_STAGE)}
    sources = {year: each.fingerprint for year, each in receipts.items() if each and each.summary["citing_decisions"]}
    decisions_of = lru_cache(settings.suggest_years)(lambda year: teaching_decisions(read_graph(store, year), settings))
    years = []
    for year in sources:
        window = {each: source for each, source in sources.items() if 0 <= year - each < settings.suggest_years}
        part = f"{year}-{fingerprint(VERSION, window, settings.values(SuggestSettings))}"
        if not build.draft.reuse(SUGGESTION_MODEL, part):
            model = fit_model(year, {each: decisions_of(each) for each in window}, settings)
            build.draft.write(SUGGESTION_MODEL, model or [], part)
        if pq.read_metadata(build.draft.path(SUGGESTION_MODEL, part)).num_rows:
            years.append(year)
    return {"years": years} if years else {"note": "too few decisions cite articles together"}


SUGGESTION_MODEL_STAGE = Stage(
    "suggestion_model",
    _suggestion_model,
    [SUGGESTION_MODEL],
    needs=[SNAPSHOT_STAGE],
    settings=[SnapshotSettings, SuggestSettings],
    version=VERSION,
)
