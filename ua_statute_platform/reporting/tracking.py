"""Logging to MLflow: a repeat logs nothing, and a run on new data takes the place of the one before it."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from ..store.building import Build
from ..store.files import write_text
from ..store.fingerprint import fingerprint
from ..store.home import Home
from .tracking_store import ARTIFACT_SCHEME, LOGGED, artifact_folder, writing

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run

CURRENT = "tags.latest = 'true'"

_OURS = "tags.content != ''"
_PARENT = "mlflow.parentRunId"
_MOST_RUNS = 50_000


@dataclass(frozen=True)
class TrackedRun:
    experiment: str
    name: str
    """What was evaluated. Remarks, such as `(synthetic)`, follow in brackets."""
    params: Mapping[str, Any]
    input_fingerprint: str
    points: Sequence[tuple[str, int, float]] = ()
    """Metric, step and value."""
    tags: Mapping[str, str] = field(default_factory=dict)
    artifacts: Mapping[str, str] = field(default_factory=dict)
    """Text files by name."""

    @property
    def content(self) -> str:
        return fingerprint(self.name, self.params, self.input_fingerprint, self.points, self.tags, self.artifacts)

    def replaces(self, held: "Run") -> bool:
        """Whether both evaluate one thing under the same settings. One that only a later release has does not count."""
        same_settings = all(held.data.params.get(name, str(own)) == str(own) for name, own in self.params.items())
        return same_settings and _subject(self.name) == _subject(_plain_name(held))


def log_runs(build: Build, asset: str, runs: Iterable[TrackedRun]) -> list[dict[str, Any]]:
    """Log the runs that MLflow has not had yet, and return a row of `mlflow_runs` for each that it now holds.

    A run that the user deleted is not logged again. The asset must list `LOGGED/ASSET.txt` among its `files`.
    """
    home, rows = build.store.home, []
    for name, wanted in groupby(sorted(runs, key=attrgetter("experiment")), attrgetter("experiment")):
        with writing(home) as client:
            experiment = experiment_id(client, name)
            # Logging a metric again would append to it, so a run that a crash cut short is not continued.
            for unfinished in _search(client, experiment, f"attributes.status = 'RUNNING' AND {_OURS}"):
                client.delete_run(unfinished.info.run_id)
            current = _search(client, experiment, f"{CURRENT} AND {_OURS}")
            logged = [(run, _make_current(client, home, experiment, run, current)) for run in wanted]
            names = _name_apart(client, _search(client, experiment, f"{CURRENT} AND {_OURS}"))
        rows += [
            {"experiment": name, "name": names[run_id], "input_fingerprint": run.input_fingerprint, "run_id": run_id}
            for run, run_id in logged
            if run_id
        ]
        build.draft.place(home.root / LOGGED / f"{asset}.txt").write_text("Delete this file to have `run` log again.\n")
    return rows


def experiment_id(client: "MlflowClient", name: str) -> str:
    """The experiment is made if it is new. One that the user deleted comes back empty."""
    experiment = client.get_experiment_by_name(name)
    if experiment is None:
        return client.create_experiment(name, f"{ARTIFACT_SCHEME}{name}")
    if experiment.lifecycle_stage == "deleted":
        client.restore_experiment(experiment.experiment_id)
        for restored in _search(client, experiment.experiment_id, ""):
            client.delete_run(restored.info.run_id)
    return str(experiment.experiment_id)


def _make_current(
    client: "MlflowClient", home: Home, experiment: str, run: TrackedRun, current: Sequence["Run"]
) -> str | None:
    """The id of the run, logged now or before; None if the user deleted it."""
    from mlflow.entities import ViewType

    finished = f"tags.content = '{run.content}' AND attributes.status = 'FINISHED'"
    same = next(iter(client.search_runs([experiment], finished, ViewType.ALL)), None)
    run_id: str | None = None
    if same is None:
        run_id = _log(client, home, experiment, run)
    elif same.info.lifecycle_stage == "active":
        run_id = same.info.run_id
        if _PARENT in same.data.tags:
            client.delete_tag(same.info.run_id, _PARENT)
        if same.data.tags["latest"] != "true":
            client.set_tag(same.info.run_id, "latest", "true")
    for held in (each for each in current if each.info.run_id != run_id and run.replaces(each)):
        _rename(client, held, f"{_plain_name(held)} until {time.strftime('%Y-%m-%d %H:%M:%S')}")
        if run_id:  # MLflow's table folds a run away under its parent
            client.set_tag(held.info.run_id, _PARENT, run_id)
        client.set_tag(held.info.run_id, "latest", "false")
    return run_id


def _log(client: "MlflowClient", home: Home, experiment: str, run: TrackedRun) -> str:
    from mlflow.entities import Metric, Param

    tags = {"input_fingerprint": run.input_fingerprint, "content": run.content, "latest": "true"}
    tags |= {"plain_name": run.name, "given_name": run.name}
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


def _name_apart(client: "MlflowClient", runs: Sequence["Run"]) -> dict[str, str]:
    """Add to each run's name the settings in which it differs from its namesakes, and return the names by id."""
    names = {}
    for plain_name, group in groupby(sorted(runs, key=_plain_name), _plain_name):
        namesakes = list(group)
        for run in namesakes:
            differing = (
                f"{name}={value}"
                for name, value in sorted(run.data.params.items())
                if any(other.data.params.get(name, value) != value for other in namesakes)
            )
            names[run.info.run_id] = _rename(client, run, " ".join([plain_name, *differing]))
    return names


def _rename(client: "MlflowClient", run: "Run", name: str) -> str:
    """Give the run this name, unless the user has given it one, and return the name that it then has."""
    from mlflow.entities import RunTag

    held = str(run.info.run_name)
    if held == name or held != run.data.tags.get("given_name", held):
        return held
    tags = {"mlflow.runName": name, "given_name": name, "plain_name": _plain_name(run)}
    client.log_batch(run.info.run_id, tags=[RunTag(*each) for each in tags.items()])
    return name


def _search(client: "MlflowClient", experiment: str, condition: str) -> list["Run"]:
    return list(client.search_runs([experiment], condition, max_results=_MOST_RUNS))


def _plain_name(run: "Run") -> str:
    return str(run.data.tags.get("plain_name", run.info.run_name))


def _subject(name: str) -> str:
    return name.partition(" (")[0]
