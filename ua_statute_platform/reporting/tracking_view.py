"""The view of MLflow's table that `ui` links to: the current runs, by their mean over the years."""

import json

from ..store.home import Home
from .curves import EXPERIMENT
from .tracking import CURRENT, experiment_id
from .tracking_store import writing

VIEW_NAME = "current"

_NAME = "attributes.`Run Name`"
_COLUMNS = [
    *(f"metrics.`{name}`" for name in ("mrr_mean", "mrr_change", "mrr_slope", "hit_at_10_mean")),
    "tags.`years`",
    "tags.`input_fingerprint`",
]
_VIEW = {
    "searchFilter": CURRENT,
    "orderByKey": _COLUMNS[0],
    "orderByAsc": False,
    "selectedColumns": _COLUMNS,
    "columnOrder": [_NAME, *_COLUMNS],
    "columnWidths": {_NAME: 340},
}


def runs_page(home: Home) -> str:
    """Save the view in the home's store, and return its path and query on MLflow's server."""
    with writing(home) as client:
        experiment = experiment_id(client, EXPERIMENT)
        # Where MLflow's own Share button keeps a view; the choice of columns cannot be put in an address.
        client.set_experiment_tag(experiment, f"mlflow.sharedViewState.{VIEW_NAME}", json.dumps(_VIEW))
    return f"/#/experiments/{experiment}/runs?viewStateShareKey={VIEW_NAME}"
