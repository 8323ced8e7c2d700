"""Housing Statute QA. These have no work until the setting `housing_source` names the data."""

from ua_statute_platform.orchestration.stage_assets import StageAsset
from ua_statute_platform.stages import housing

ASSETS = [
    StageAsset(housing.HOUSING_QUESTIONS_STAGE, "housing", {"json"}),
    StageAsset(housing.HOUSING_STATUTES_STAGE, "housing", {"csv"}),
    StageAsset(housing.HOUSING_RETRIEVAL_STAGE, "housing", {"numpy", "huggingface"}),
    StageAsset(housing.HOUSING_METRICS_STAGE, "housing", {"numpy"}),
    StageAsset(housing.HOUSING_ANSWERS_STAGE, "housing", {"huggingface"}),
]
