"""The settings, tables and imports that the manual of release 0.1 shows are all still there."""

from importlib import import_module

import pytest

from ua_statute_platform.store.catalog import declared_tables
from ua_statute_platform.store.configuration import setting_fields

SETTINGS = """
answer_characters answer_passages blend_sample change_years dense_passages dense_sample drift_articles
drift_error_rate drift_from drift_min_snippets drift_ranker drift_snippets drift_to drift_years embedding_model
exact_embeddings expansion_base fetch_attempts fetch_backoff_seconds fetch_connections fetch_timeout_seconds
first_year fixed_years housing_b housing_embedding_model housing_examples housing_k1 housing_retrievers
housing_source hub_url inbox_quiet_seconds include_constitution language_model language_model_url max_articles
max_cited max_download_mb max_expansion max_text_mb min_citations min_cited min_decisions parallel_years
passage_prefix portal_url protocols query_memory_mb query_prefix rada_requests_per_minute rada_url rankers
recency_rates register_url requests_per_second rerank_base rerank_depth rerank_model sample similar_sample snippet
snippet_characters study_rankers study_sample suggest_half_life suggest_years text_rankers text_sample
tolerated_loss windows
"""
TABLES = """
raw_decisions housing_questions housing_statutes statute_articles citations extraction_quality unresolved_phrases
unresolved_by_decision extracted_versions housing_retrieval housing_ranks housing_runs snapshot vocabulary
citing_decisions cited_articles year_flags drift_embeddings housing_answers housing_metrics similar_decisions
similar_terms suggestion_model cocitation_matrix fixed_metrics fixed_coverage decay_controls staleness
staleness_cliffs training_windows model_ageing text_metrics evaluation_metrics article_metrics mlflow_runs
decay_trends decay_survival ranker_comparisons embedding_drift group_drift
"""
IMPORTS = {
    "drift.comparison": "measure_drift",
    "evaluation.edge_list": "evaluate",
    "evaluation.intervals": "estimate_mean paired_difference",
    "extraction.citations": "extract_citations",
    "extraction.masking": "mask_citations",
    "fetching.codes": "fetch_codes",
    "fetching.dumps": "fetch_register",
    "fetching.texts": "fetch_texts",
    "intake.inbox": "take_inbox",
    "intake.ingesting": "ingest",
    "qa.benchmark": "qa",
    "ranking.ranker": "LinearRanker",
    "reporting.release": "export_release",
    "sources.extracting": "extract",
    "sources.reading": "read_decisions read_edges",
    "suggestion.suggesting": "suggest",
    "synthetic.corpus": "Corpus",
    "synthetic.tables": "decisions statute_articles write_edges",
    "text.encoder": "Encoder",
}


def test_settings_and_tables():
    assert set(SETTINGS.split()) <= setting_fields().keys()
    assert set(TABLES.split()) <= declared_tables().keys()


@pytest.mark.parametrize("path", IMPORTS)
def test_each_import_is_the_real_home_of_its_code(path):
    module = import_module(f"ua_statute_platform.{path}")
    assert {getattr(module, name).__module__ for name in IMPORTS[path].split()} == {module.__name__}
