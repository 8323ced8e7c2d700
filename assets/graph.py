"""From a year's citations to how well co-citation predicts them."""

from ua_statute_platform.orchestration.stage_assets import StageAsset
from ua_statute_platform.stages.graph import COCITATION_MATRIX_STAGE, EVALUATION_METRICS_STAGE, SNAPSHOT_STAGE
from ua_statute_platform.stages.suggest import SUGGESTION_MODEL_STAGE

ASSETS = [
    StageAsset(SNAPSHOT_STAGE, "graph", {"duckdb"}),
    StageAsset(COCITATION_MATRIX_STAGE, "graph", {"numpy"}),
    StageAsset(EVALUATION_METRICS_STAGE, "graph", {"numpy"}),
    StageAsset(SUGGESTION_MODEL_STAGE, "graph", {"numpy"}),
]
