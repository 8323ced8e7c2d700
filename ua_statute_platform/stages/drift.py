"""The assets that measure how the language around each article moves."""

from functools import partial

from ..settings import Settings
from ..settings.drift import DriftSettings, EmbeddingSettings, SnippetSettings
from ..store.fingerprint import fingerprint
from ..store.schema import BY_YEAR, Key
from ..store.store import Store, Summary
from ..store.tables.citations import CITATIONS
from ..store.tables.decisions import RAW_DECISIONS
from ..store.tables.drift import DRIFT_EMBEDDINGS, EMBEDDING_DRIFT, GROUP_DRIFT
from ..text.models import model_identity
from .citations import CITATIONS_STAGE
from .decisions import RAW_DECISIONS_STAGE
from .graph import EVALUATION_METRICS_STAGE
from .stage import Build, Stage


def drift_embeddings(build: Build) -> Summary:
    """Vectors of the text around citations of the year's most cited articles, each from another case."""
    from ..drift.embedding import embed_snippets
    from ..drift.snippets import cut_snippets, sample_citations
    from ..intake.holdings import read_texts
    from ..text.encoder import Encoder

    settings, year = build.settings, build.year
    if not settings.embeds(year):
        return {"note": "the year is not among drift_years"}
    sample = sample_citations(build.sql, build.scan(CITATIONS, year), build.scan(RAW_DECISIONS, year), year, settings)
    snippets = cut_snippets(sample, partial(read_texts, build.store, year), settings)
    if not any(snippets):
        return {"note": "no decision of the year has a text that cites an article; edges alone give no snippets"}
    embedded = embed_snippets(sample, snippets, Encoder.from_settings(settings, build.store.home.cache))
    model = model_identity(settings.embedding_model)
    return {
        "snippets": build.draft.write(DRIFT_EMBEDDINGS, embedded),
        "articles": embedded.group_by(["code", "edition", "article"]).aggregate([]).num_rows,
        "dimensions": len(embedded["vector"][0]),
        "method": fingerprint(model, settings.passage_prefix, settings.snippet, settings.snippet_length),
    }


def embedding_drift(build: Build) -> Summary:
    """Drift between two years by article, by code and overall, against sampling noise and the change in MRR."""
    from ..drift.comparison import NothingToCompareError, compare_years

    try:
        found = compare_years(build.store, build.settings)
    except NothingToCompareError as reason:
        return {"note": str(reason)}
    build.draft.write(EMBEDDING_DRIFT, found.articles)
    build.draft.write(GROUP_DRIFT, found.groups)
    corpus = found.groups.drop_columns("group").to_pylist()[0]
    summary = {**corpus, "error_rate": build.settings.drift_error_rate, "mrr_source": found.mrr_source}
    return {name: value for name, value in summary.items() if value is not None}


def _model_if_embedded(store: Store, settings: Settings, year: Key) -> str | None:
    """Kept out of the stage's settings, so that naming other years to compare embeds none of them again."""
    return model_identity(settings.embedding_model) if isinstance(year, int) and settings.embeds(year) else None


DRIFT_EMBEDDINGS_STAGE = Stage(
    "drift_embeddings",
    drift_embeddings,
    [DRIFT_EMBEDDINGS],
    BY_YEAR,
    needs=[CITATIONS_STAGE, RAW_DECISIONS_STAGE],
    settings=[EmbeddingSettings, SnippetSettings],
    source=_model_if_embedded,
)

EMBEDDING_DRIFT_STAGE = Stage(
    "embedding_drift",
    embedding_drift,
    [EMBEDDING_DRIFT, GROUP_DRIFT],
    needs=[DRIFT_EMBEDDINGS_STAGE, EVALUATION_METRICS_STAGE],
    settings=[DriftSettings],
)
