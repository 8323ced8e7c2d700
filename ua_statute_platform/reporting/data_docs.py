"""Great Expectations' Data Docs, built from the checks' saved outcomes."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..store.check_results import CheckResult

if TYPE_CHECKING:
    from great_expectations.data_context.data_context.abstract_data_context import AbstractDataContext

_REMOTE_LOGO = re.compile(r"""https://great-expectations-web-assets[^'"]*""")


def quiet_context(**config: Any) -> "AbstractDataContext":
    """A context in memory, with no analytics and no progress bars."""
    from great_expectations import get_context
    from great_expectations.data_context.types import base

    project = base.DataContextConfig(
        store_backend_defaults=base.InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        analytics_enabled=False,
        progress_bars=base.ProgressBarsConfig(globally=False),
        **config,
    )
    return get_context(project, mode="ephemeral")


def write_data_docs(folder: Path, outcomes: Sequence[CheckResult]) -> None:
    """A page for each suite and partition."""
    if not outcomes:
        return
    from great_expectations import RunIdentifier
    from great_expectations.core.expectation_validation_result import ExpectationSuiteValidationResultSchema
    from great_expectations.data_context.types import resource_identifiers as ids

    site = {
        "class_name": "SiteBuilder",
        "show_how_to_buttons": False,
        "store_backend": {"class_name": "TupleFilesystemStoreBackend", "base_directory": str(folder)},
        "site_index_builder": {"class_name": "DefaultSiteIndexBuilder"},
    }
    context = quiet_context(data_docs_sites={"checks": site})
    now = datetime.now(UTC)
    for outcome in outcomes:
        result = ExpectationSuiteValidationResultSchema().load(outcome.validation)
        run = RunIdentifier(run_name=str(outcome.key or "all"), run_time=now)
        result.meta["run_id"] = run.to_json_dict()
        suite = ids.ExpectationSuiteIdentifier(result.suite_name)
        context.validation_results_store.set(ids.ValidationResultIdentifier(suite, run, outcome.asset), result)
    context.build_data_docs()
    _use_the_local_logo(folder)


def _use_the_local_logo(site: Path) -> None:
    """As built, every page fetches its logo from Great Expectations' own server, and so reports that it was opened."""
    for page in site.rglob("*.html"):
        logo = "../" * len(page.parent.relative_to(site).parts) + "static/images/logo-long.png"
        page.write_text(_REMOTE_LOGO.sub(logo, page.read_text("utf-8")), "utf-8")
