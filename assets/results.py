"""The results as people read them."""

from ua_statute_platform.orchestration.stage_assets import StageAsset
from ua_statute_platform.reporting.report_stage import REPORT_STAGE, figures_as_markdown
from ua_statute_platform.reporting.tracking_stage import MLFLOW_RUNS_STAGE

ASSETS = [
    StageAsset(MLFLOW_RUNS_STAGE, "results", {"mlflow"}),
    StageAsset(REPORT_STAGE, "results", {"matplotlib"}, figures_as_markdown),
]
