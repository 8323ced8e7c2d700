"""Great Expectations' Data Docs, built from the checks' saved outcomes."""

import shutil
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from ..store.home import Home
from ..store.outcomes import saved_outcomes

if TYPE_CHECKING:
    from great_expectations.data_context import AbstractDataContext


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


def write_data_docs(home: Home) -> int:
    """A page for each suite and partition; returns how many."""
    from great_expectations import RunIdentifier
    from great_expectations.core.expectation_validation_result import ExpectationSuiteValidationResultSchema
    from great_expectations.data_context.types import resource_identifiers as ids

    site = {
        "class_name": "SiteBuilder",
        "show_how_to_buttons": False,
        "store_backend": {"class_name": "TupleFilesystemStoreBackend", "base_directory": str(home.data_docs)},
        "site_index_builder": {"class_name": "DefaultSiteIndexBuilder"},
    }
    context = quiet_context(data_docs_sites={"checks": site})
    now = datetime.now(UTC)
    outcomes = saved_outcomes(home)
    for outcome in outcomes:
        result = ExpectationSuiteValidationResultSchema().load(outcome.validation)
        run = RunIdentifier(run_name=str(outcome.key or "all"), run_time=now)
        result.meta["run_id"] = run.to_json_dict()
        suite = ids.ExpectationSuiteIdentifier(result.suite_name)
        context.validation_results_store.set(ids.ValidationResultIdentifier(suite, run, outcome.asset), result)
    shutil.rmtree(home.data_docs, ignore_errors=True)
    context.build_data_docs()
    return len(outcomes)
