"""Logging to MLflow so that a repeat logs nothing and a changed input starts a new run."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ..store.files import write_text
from ..store.fingerprint import fingerprint
from ..store.home import Home
from .tracking_store import ARTIFACT_SCHEME, artifact_folder, open_client

if TYPE_CHECKING:
    from mlflow import MlflowClient


@dataclass(frozen=True)
class TrackedRun:
    experiment: str
    name: str
    params: Mapping[str, Any]
    input_fingerprint: str
    points: Sequence[tuple[str, int, float]] = ()
    """Metric, step and value."""
    tags: Mapping[str, str] = field(default_factory=dict)
    artifacts: Mapping[str, str] = field(default_factory=dict)
    """Text files by name."""

    @property
    def series(self) -> str:
        """Shared by the runs that differ only in their input."""
        return fingerprint(self.name, self.params)

    @property
    def content(self) -> str:
        return fingerprint(self.series, self.input_fingerprint, self.points, self.tags, self.artifacts)


def log_runs(home: Home, runs: Iterable[TrackedRun]) -> list[dict[str, Any]]:
    """Log those runs that MLflow does not hold yet; returns a row for every run, logged now or before."""
    rows = []
    by_experiment: dict[str, list[TrackedRun]] = {}
    for run in runs:
        by_experiment.setdefault(run.experiment, []).append(run)
    for name, wanted in by_experiment.items():
        client = open_client(home)
        with home.lock("mlflow-runs"):
            experiment = experiment_id(client, name)
            # Logging a metric again would append to it, so a run that a crash cut short is not continued.
            for unfinished in client.search_runs([experiment], "attributes.status = 'RUNNING' AND tags.series != ''"):
                client.delete_run(unfinished.info.run_id)
            for run in wanted:
                run_id = _log(client, home, experiment, run)
                rows.append(
                    {"experiment": name, "name": run.name, "input_fingerprint": run.input_fingerprint, "run_id": run_id}
                )
    return rows


def experiment_id(client: "MlflowClient", name: str) -> str:
    experiment = client.get_experiment_by_name(name)
    if experiment is None:
        return client.create_experiment(name, f"{ARTIFACT_SCHEME}{name}")
    if experiment.lifecycle_stage == "deleted":
        client.restore_experiment(experiment.experiment_id)
    return str(experiment.experiment_id)


def _log(client: "MlflowClient", home: Home, experiment: str, run: TrackedRun) -> str:
    from mlflow.entities import Metric, Param

    series = client.search_runs([experiment], f"tags.series = '{run.series}'")
    same = next((each.info.run_id for each in series if each.data.tags["content"] == run.content), None)
    for each in series:
        if each.data.tags["latest"] != (latest := str(each.info.run_id == same).lower()):
            client.set_tag(each.info.run_id, "latest", latest)
    if same:
        return str(same)
    tags = {"input_fingerprint": run.input_fingerprint, "series": run.series, "content": run.content, "latest": "true"}
    run_id: str = client.create_run(experiment, tags={**run.tags, **tags}, run_name=run.name).info.run_id
    now = int(time.time() * 1000)
    client.log_batch(
        run_id,
        [Metric(metric, value, now, step) for metric, step, value in run.points],
        [Param(name, str(value)) for name, value in run.params.items()],
    )
    for file, text in run.artifacts.items():
        write_text(artifact_folder(home) / run.experiment / run_id / "artifacts" / file, text)
    client.set_terminated(run_id)
    return run_id
