"""What `suggest` answers from, and how well it does on new decisions."""

import dagster as dg

from ua_statute_platform import suggestion
from ua_statute_platform.orchestration.publishing import publishes
from ua_statute_platform.store.building import Build
from ua_statute_platform.store.configuration import Settings
from ua_statute_platform.store.receipts import Summary
from ua_statute_platform.suggestion import tables
from ua_statute_platform.suggestion.deployed import Deployment
from ua_statute_platform.suggestion.settings import SimilarModelSettings, StatuteIndexSettings, SuggestSettings
from ua_statute_platform.text.models import model_identity

from .decisions import statute_articles
from .graph import snapshot


def _embedding_model(settings: Settings) -> str | None:
    chosen = settings.of(StatuteIndexSettings)
    return model_identity(chosen.embedding_model) if chosen.suggest_by_meaning else None


@dg.asset(deps=[snapshot], group_name="suggestion", kinds={"numpy"})
@publishes(tables.SUGGESTION_MODEL, in_variants=False)
def suggestion_model(build: Build, settings: SuggestSettings) -> Summary:
    """For each year, EASE fitted on it and the years before it. Only the years whose decisions changed are refitted."""
    return suggestion.write_models(build, settings)


@dg.asset(deps=[snapshot], group_name="suggestion", kinds={"scipy"})
@publishes(tables.SIMILAR_DECISIONS, tables.SIMILAR_TERMS, tables.PRACTICE_TERMS, in_variants=False)
def similar_decisions(build: Build, settings: SimilarModelSettings) -> Summary:
    """The latest decisions as hashed words with their citations, and the words that go with each article."""
    return suggestion.write_similar(build, settings)


@dg.asset(deps=[statute_articles], group_name="suggestion", kinds={"huggingface"})
@publishes(tables.STATUTE_INDEX, models=_embedding_model, in_variants=False)
def statute_index(build: Build, settings: StatuteIndexSettings) -> Summary:
    """The articles' own texts as terms and embeddings, so that a draft's facts find them."""
    return suggestion.write_statute_index(build, settings)


@dg.asset(deps=[suggestion_model], group_name="suggestion", kinds={"numpy"})
@publishes(
    tables.SUGGESTION_QUALITY, source=lambda store, settings, key: [Deployment.latest(store.home)], in_variants=False
)
def suggestion_quality(build: Build, settings: SuggestSettings) -> Summary:
    """The MRR of the model in service by month, on decisions that it has not learnt from."""
    return suggestion.write_quality(build, settings)
