"""The stage that writes the report, its figures as files and the Data Docs, and logs the figures to MLflow."""

import base64
import shutil
from pathlib import Path

from ..settings import Settings
from ..stages.drift import EMBEDDING_DRIFT_STAGE
from ..stages.graph import EVALUATION_METRICS_STAGE
from ..stages.housing import HOUSING_ANSWERS_STAGE, HOUSING_METRICS_STAGE
from ..stages.planning import with_needs
from ..stages.stage import Build, Stage
from ..stages.statutes import STATUTE_ARTICLES_STAGE
from ..stages.study import DECAY_TRENDS_STAGE, STALENESS_STAGE
from ..stages.text import TEXT_METRICS_STAGE
from ..store.files import write_text
from ..store.fingerprint import fingerprint
from ..store.home import Home
from ..store.outcomes import saved_outcomes
from ..store.schema import Key
from ..store.store import Store, Summary
from .data_docs import write_data_docs
from .tracking import TrackedRun, log_runs

EXPERIMENT = "ua-statute-report"

_SHOWN = with_needs(
    [
        EVALUATION_METRICS_STAGE,
        DECAY_TRENDS_STAGE,
        STALENESS_STAGE,
        TEXT_METRICS_STAGE,
        EMBEDDING_DRIFT_STAGE,
        STATUTE_ARTICLES_STAGE,
        HOUSING_METRICS_STAGE,
        HOUSING_ANSWERS_STAGE,
    ]
)
"""All of them are needs, since the page reads each, and must change with one even if those after it were not redone."""


def figures_as_markdown(home: Home) -> dict[str, str]:
    """The last report's figures by name, each as an image that needs no file."""
    return {
        file.stem: f"![{file.stem}](data:image/svg+xml;base64,{base64.b64encode(file.read_bytes()).decode()})"
        for file in sorted(_figure_folder(home).glob("*.svg"))
    }


def _report(build: Build) -> Summary:
    """One page that opens offline: the findings, every figure, the checks and a searchable table of articles."""
    from .marks import Marks
    from .report.page import compose_page

    store, home = build.store, build.store.home
    shown = {(stage.name, key) for stage in _SHOWN for key in stage.keys(build.settings)}
    outcomes = [outcome for outcome in saved_outcomes(home) if (outcome.asset, outcome.key) in shown]
    page = compose_page(store, build.settings, _SHOWN, outcomes)
    files = {f"{figure.name}.svg": figure.wide for figure in page.figures}
    files |= {f"{figure.name}.csv": figure.csv for figure in page.figures}
    shutil.rmtree(_figure_folder(home), ignore_errors=True)
    for name, text in files.items():
        write_text(_figure_folder(home) / name, text)
    write_text(home.report, page.html)
    write_data_docs(home, outcomes)
    if files:
        synthetic = Marks.of(store).synthetic
        name, tags = "report" + " (synthetic)" * synthetic, {"synthetic": str(synthetic).lower()}
        log_runs(home, [TrackedRun(EXPERIMENT, name, {}, page.input_fingerprint, tags=tags, artifacts=files)])
    return {
        "page": home.report.relative_to(home.root).as_posix(),
        "findings": [" ".join(finding) for finding in page.findings],
        "figures": len(page.figures),
    }


def _figure_folder(home: Home) -> Path:
    return home.report.parent / "figures"


def _page_was_deleted(store: Store, settings: Settings, key: Key) -> bool:
    """False before the first build too, so that writing the page does not look like a change of input."""
    return bool(store.receipt("report")) and not store.home.report.exists()


def _version() -> str:
    files = sorted(file for file in (Path(__file__).parent / "report").rglob("*.*") if "__pycache__" not in file.parts)
    return fingerprint([file.read_text("utf-8") for file in files if not file.name.startswith(".")])


REPORT_STAGE = Stage("report", _report, [], needs=_SHOWN, always=True, source=_page_was_deleted, version=_version())
