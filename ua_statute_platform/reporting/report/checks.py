"""The section on the results of the checks."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

from ...store.check_results import CheckResult
from .blocks import Block, Listing, Section
from .wording import counted


def checks_section(results: Sequence[CheckResult]) -> Section:
    if not results:
        return Section("checks", "Checks", ["No check has run on this data."])
    failed = [result for result in results if not result.passed]
    idle = sum(not result.validation["results"] for result in results)
    blocks: list[Block] = [
        f"Of {counted(len(results), 'check')} on a table or a partition, {len(results) - len(failed) - idle:,} "
        f"passed, {len(failed):,} did not and {idle:,} had nothing to judge."
    ]
    if failed:
        rows = [
            [
                f"`{result.asset}` {result.key or ''}",
                f"`{result.check}`",
                "kept from publication" if result.blocking else "warning",
                result.reason,
            ]
            for result in failed
        ]
        blocks.append(Listing("Checks that did not pass", ["Asset", "Check", "Effect", "Why"], rows))
    suites = [(names, list(own)) for names, own in groupby(results, attrgetter("asset", "check"))]
    rows = [
        [f"`{asset}`", f"`{check}`", str(len(own)), str(sum(not result.passed for result in own))]
        for (asset, check), own in suites
    ]
    blocks.append(Listing("Every check", ["Asset", "Check", "Partitions", "Not passed"], rows, (2, 3), folded=True))
    return Section("checks", "Checks", blocks)
