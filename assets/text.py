"""The text side: the rankers that read a decision's text, and embedding drift."""

import dagster as dg

from ua_statute_platform import drift, evaluation
from ua_statute_platform.drift.settings import DriftSettings, SnippetSettings
from ua_statute_platform.drift.tables import DRIFT_EMBEDDINGS, EMBEDDING_DRIFT, GROUP_DRIFT
from ua_statute_platform.evaluation.settings import TextEvaluationSettings
from ua_statute_platform.evaluation.tables import TEXT_METRICS, TEXT_RANKS
from ua_statute_platform.orchestration.publishing import YEARS, publishes
from ua_statute_platform.ranking.catalogue import ranker_sources
from ua_statute_platform.store.building import Build
from ua_statute_platform.store.configuration import Settings
from ua_statute_platform.store.receipts import Summary
from ua_statute_platform.text.models import model_identity
from ua_statute_platform.text.settings import EmbeddingSettings

from .decisions import citations, statute_articles
from .graph import article_lineage, cocitation_matrix, evaluation_metrics


def _embedding_model(settings: Settings) -> str:
    return model_identity(settings.of(EmbeddingSettings).embedding_model)


def _text_models(settings: Settings) -> object:
    return _embedding_model(settings), ranker_sources(settings.of(TextEvaluationSettings).text_rankers)


@dg.asset(partitions_def=YEARS, deps=[cocitation_matrix, statute_articles], group_name="text", kinds={"numpy"})
@publishes(TEXT_METRICS, TEXT_RANKS, models=_text_models)
def text_metrics(build: Build, settings: TextEvaluationSettings) -> Summary:
    """MRR and Hit@k of the rankers that read a decision's text, its citations removed, on a sample of the year."""
    return evaluation.write_text_metrics(build, settings)


@dg.asset(partitions_def=YEARS, deps=[citations], group_name="text", kinds={"huggingface"})
@publishes(
    DRIFT_EMBEDDINGS,
    source=lambda store, settings, year: settings.of(DriftSettings).embeds(year),
    models=_embedding_model,
)
def drift_embeddings(build: Build, settings: SnippetSettings) -> Summary:
    """Vectors of the text around citations of the most cited articles, for the years that `drift_years` allows."""
    return drift.embed_year(build, settings)


@dg.asset(deps=[article_lineage, drift_embeddings, evaluation_metrics], group_name="text", kinds={"numpy"})
@publishes(EMBEDDING_DRIFT, GROUP_DRIFT)
def embedding_drift(build: Build, settings: DriftSettings) -> Summary:
    """Drift between two years by article, by code and overall, against sampling noise and the change in MRR."""
    try:
        found = drift.compare_years(build.store, settings)
    except drift.NothingToCompareError as reason:
        return {"note": str(reason)}
    build.write(EMBEDDING_DRIFT, found.articles)
    build.write(GROUP_DRIFT, found.groups)
    corpus = found.groups.drop_columns("group").to_pylist()[0]
    summary = {**corpus, "error_rate": settings.drift_error_rate, "mrr_source": found.mrr_source}
    return {name: value for name, value in summary.items() if value is not None}
