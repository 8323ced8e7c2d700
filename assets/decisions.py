"""From what was ingested to each year's citations."""

from ua_statute_platform.orchestration.stage_assets import StageAsset
from ua_statute_platform.stages.citations import CITATIONS_STAGE
from ua_statute_platform.stages.decisions import RAW_DECISIONS_STAGE
from ua_statute_platform.stages.flags import YEAR_FLAGS_STAGE

ASSETS = [
    StageAsset(RAW_DECISIONS_STAGE, "decisions", {"duckdb", "parquet"}),
    StageAsset(CITATIONS_STAGE, "decisions", {"python", "parquet"}),
    StageAsset(YEAR_FLAGS_STAGE, "decisions", {"python"}),
]
