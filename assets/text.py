"""The text side: statute texts, text rankers and embedding drift."""

from ua_statute_platform.orchestration.stage_assets import StageAsset
from ua_statute_platform.stages.drift import DRIFT_EMBEDDINGS_STAGE, EMBEDDING_DRIFT_STAGE
from ua_statute_platform.stages.statutes import STATUTE_ARTICLES_STAGE
from ua_statute_platform.stages.text import SIMILAR_DECISIONS_STAGE, TEXT_METRICS_STAGE

ASSETS = [
    StageAsset(STATUTE_ARTICLES_STAGE, "text", {"parquet"}),
    StageAsset(TEXT_METRICS_STAGE, "text", {"numpy"}),
    StageAsset(SIMILAR_DECISIONS_STAGE, "text", {"scipy"}),
    StageAsset(DRIFT_EMBEDDINGS_STAGE, "text", {"huggingface"}),
    StageAsset(EMBEDDING_DRIFT_STAGE, "text", {"numpy"}),
]
