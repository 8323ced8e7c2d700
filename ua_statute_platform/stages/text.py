"""The rankers that read a decision's text: their results by year, and the model that `suggest` answers from."""

from typing import cast

from ..settings.drift import EmbeddingSettings
from ..settings.graph import EvaluationSettings, SnapshotSettings
from ..settings.text import SimilarSettings, TextSettings
from ..store.schema import BY_YEAR
from ..store.store import Summary
from ..store.tables.text import SIMILAR_DECISIONS, SIMILAR_TERMS, TEXT_METRICS
from ..text.models import model_identity
from .graph import COCITATION_MATRIX_STAGE, SNAPSHOT_STAGE, sampling_rate
from .stage import Build, Stage
from .statutes import STATUTE_ARTICLES_STAGE


def _text_metrics(build: Build) -> Summary:
    """MRR and Hit@k of the rankers that read a decision's text, its citations removed, on a sample of the year."""
    import pyarrow as pa

    from ..evaluation.text_yearly import evaluate_texts

    metrics, summary = evaluate_texts(build.store, build.year, build.settings, sampling_rate(build.store, build.year))
    if metrics:
        build.draft.write(TEXT_METRICS, pa.concat_tables(metrics))
    return summary


def _similar_decisions(build: Build) -> Summary:
    """The latest decisions as hashed words with the articles that they cite, for a draft that cites nothing yet."""
    from ..suggestion.similar_fitting import fit_similar

    rows = fit_similar(build.store, cast(list[int], build.built_keys(SNAPSHOT_STAGE)), build.settings)
    if rows is None:
        return {"note": "too few decisions have both a text and citations"}
    decisions, terms = rows
    return {
        "decisions": build.draft.write(SIMILAR_DECISIONS, decisions),
        "terms": build.draft.write(SIMILAR_TERMS, terms),
    }


TEXT_METRICS_STAGE = Stage(
    "text_metrics",
    _text_metrics,
    [TEXT_METRICS],
    BY_YEAR,
    needs=[SNAPSHOT_STAGE, COCITATION_MATRIX_STAGE, STATUTE_ARTICLES_STAGE],
    settings=[SnapshotSettings, EvaluationSettings, TextSettings, EmbeddingSettings],
    source=lambda store, settings, year: model_identity(settings.embedding_model),
)
SIMILAR_DECISIONS_STAGE = Stage(
    SIMILAR_DECISIONS.name,
    _similar_decisions,
    [SIMILAR_DECISIONS, SIMILAR_TERMS],
    needs=[SNAPSHOT_STAGE],
    settings=[SnapshotSettings, SimilarSettings],
)
