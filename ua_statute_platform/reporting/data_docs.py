"""The Data Docs: Great Expectations' account of each saved result, in pages that need no network.

Its own site draws its index and its styles with scripts from other hosts, so only its tables are used.
"""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from functools import cache
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from ..store.check_results import CheckResult


def write_data_docs(folder: Path, results: Sequence[CheckResult]) -> None:
    """An index, a page for each suite, and one for its result on each partition."""
    templates = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined)
    templates.filters |= {"page": _page, "suite_page": _suite_page, "verdict": _verdict, "outcomes": _outcomes}
    template = templates.get_template("data_docs.html.jinja")
    for name, shown in _pages(results):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(template.render(root="../" * name.count("/"), **shown), "utf-8")


def _pages(results: Sequence[CheckResult]) -> Iterator[tuple[str, dict[str, Any]]]:
    names = attrgetter("asset", "check")
    suites = [list(own) for _, own in groupby(sorted(results, key=names), names)]
    if suites:
        yield "index.html", {"suites": suites, "unmet": [each for each in results if not each.passed]}
    for suite in suites:
        yield _suite_page(suite[0]), {"suite": suite}
        yield from ((_page(result), {"result": result}) for result in suite)


def _suite_page(result: CheckResult) -> str:
    return f"{result.asset}/{result.check}/index.html"


def _page(result: CheckResult) -> str:
    return f"{result.asset}/{result.check}/{str(result.key or 'all').replace(' ', '-')}.html"


def _verdict(result: CheckResult) -> str:
    if result.passed:
        return "passed" if result.validation["results"] else "idle"
    return "failed" if result.blocking else "warning"


def _outcomes(result: CheckResult) -> Markup:
    """Great Expectations' table of each expectation, its status and the value observed."""
    from great_expectations.core.expectation_validation_result import ExpectationSuiteValidationResultSchema
    from great_expectations.render.renderer.content_block.validation_results_table_content_block import (
        ValidationResultsTableContentBlockRenderer,
    )

    outcomes = ExpectationSuiteValidationResultSchema().load(deepcopy(result.validation)).results
    for outcome in outcomes:  # it would print the unexpected values as markup
        examples = outcome.result.get("partial_unexpected_list", [])
        examples[:] = [str(escape(each)) for each in examples]
    table: Any = ValidationResultsTableContentBlockRenderer.render(outcomes)
    return Markup(_component_view().render({"content_block": table.to_json_dict()}))


@cache
def _component_view() -> Any:
    from great_expectations.render.view.view import DefaultJinjaComponentView

    return DefaultJinjaComponentView()
