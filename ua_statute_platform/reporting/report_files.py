"""Writing the report, its figures as files and the Data Docs, and logging the figures to MLflow."""

from ..store.building import Build
from ..store.check_results import saved_results
from ..store.receipts import Summary
from ..study.settings import StudySettings
from .caveats import ResultCaveats
from .data_docs import write_data_docs
from .report.page import compose_page
from .report.results import Results
from .tracking import TrackedRun, log_runs

EXPERIMENT = "ua-statute-report"


def write_report(build: Build, settings: StudySettings) -> Summary:
    store, home = build.store, build.store.home
    # A failed blocking check is shown too, as the reason why its partition is not.
    checks = [
        result
        for result in saved_results(home)
        if store.receipt(result.asset, result.key) or (result.blocking and not result.passed)
    ]
    page = compose_page(Results(store, settings, build.variants()), build.left_out, checks)
    files = page.figure_files
    for name, text in files.items():
        build.draft.place(home.report.parent / "figures" / name).write_text(text, "utf-8")
    build.draft.place(home.report).write_text(page.html, "utf-8")
    write_data_docs(build.draft.place(home.data_docs), checks)
    if files:
        synthetic = ResultCaveats.of(store).synthetic
        name, tags = "report" + " (synthetic)" * synthetic, {"synthetic": str(synthetic).lower()}
        log_runs(
            build, "report", [TrackedRun(EXPERIMENT, name, {}, page.input_fingerprint, tags=tags, artifacts=files)]
        )
    return {
        "page": home.report.relative_to(home.root).as_posix(),
        "findings": [" ".join(finding) for finding in page.findings],
        "figures": len(page.figures),
    }
