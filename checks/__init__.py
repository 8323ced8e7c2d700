"""Great Expectations suites, run as Dagster asset checks.

An asset's schema and its declared constraints are checked unasked. Any other check is a `Suite` in the list `SUITES`
of some module here.
"""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from ua_statute_platform.orchestration.suites import Suite
from ua_statute_platform.store.schema import Table

from .constraints import constraints_suite
from .schemas import schema_suite


def suites_for(tables: Sequence[Table]) -> list[Suite]:
    """The checks of the asset that writes these tables, in the order in which they run."""
    constrained = [table for table in tables if table.constraints or table.unique]
    return [
        *([schema_suite(tables)] if tables else []),
        *([constraints_suite(constrained)] if constrained else []),
        *(suite for suite in _written_suites() if suite.table in tables),
    ]


@cache
def _written_suites() -> list[Suite]:
    modules = (import_module(f".{module.name}", __name__) for module in iter_modules(__path__))
    return [suite for module in modules for suite in getattr(module, "SUITES", ())]
