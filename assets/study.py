"""The experiments across years."""

from ua_statute_platform.orchestration.stage_assets import StageAsset
from ua_statute_platform.stages import study

ASSETS = [
    StageAsset(study.FIXED_METRICS_STAGE, "study", {"numpy"}),
    StageAsset(study.STALENESS_STAGE, "study", {"numpy"}),
    StageAsset(study.DECAY_CONTROLS_STAGE, "study", {"numpy"}),
    StageAsset(study.DECAY_TRENDS_STAGE, "study", {"scipy"}),
]
