"""Every stage, known without importing Dagster: the last ones, and all that they need."""

from ..reporting.tracking_stage import MLFLOW_RUNS_STAGE
from ..stages.drift import EMBEDDING_DRIFT_STAGE
from ..stages.planning import with_needs
from ..stages.statutes import STATUTE_ARTICLES_STAGE
from ..stages.study import DECAY_TRENDS_STAGE, STALENESS_STAGE
from ..stages.suggest import SUGGESTION_MODEL_STAGE

STAGES = with_needs(
    [
        MLFLOW_RUNS_STAGE,
        EMBEDDING_DRIFT_STAGE,
        STATUTE_ARTICLES_STAGE,
        DECAY_TRENDS_STAGE,
        STALENESS_STAGE,
        SUGGESTION_MODEL_STAGE,
    ]
)
