"""Every stage, known without importing Dagster: the last ones, and all that they need."""

from ..reporting.report_stage import REPORT_STAGE
from ..reporting.tracking_stage import MLFLOW_RUNS_STAGE
from ..stages.planning import with_needs
from ..stages.suggest import SUGGESTION_MODEL_STAGE
from ..stages.text import SIMILAR_DECISIONS_STAGE

STAGES = with_needs([REPORT_STAGE, MLFLOW_RUNS_STAGE, SUGGESTION_MODEL_STAGE, SIMILAR_DECISIONS_STAGE])
