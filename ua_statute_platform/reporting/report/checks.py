"""What the checks found."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

from ...store.outcomes import Outcome
from .blocks import Block, Listing, Section
from .wording import counted


def checks_section(outcomes: Sequence[Outcome]) -> Section:
    if not outcomes:
        return Section("checks", "Checks", ["No check has run on this data."])
    failed = [outcome for outcome in outcomes if not outcome.passed]
    idle = sum(not outcome.validation["results"] for outcome in outcomes)
    blocks: list[Block] = [
        f"Of {counted(len(outcomes), 'check')} on a table or a partition, {len(outcomes) - len(failed) - idle:,} "
        f"passed, {len(failed):,} did not and {idle:,} had nothing to judge."
    ]
    if failed:
        rows = [
            [
                f"`{outcome.asset}` {outcome.key or ''}",
                f"`{outcome.check}`",
                "kept from publication" if outcome.blocking else "warning",
                "; ".join(outcome.problems),
            ]
            for outcome in failed
        ]
        blocks.append(Listing("Checks that did not pass", ["Asset", "Check", "Effect", "Why"], rows))
    suites = [(names, list(own)) for names, own in groupby(outcomes, attrgetter("asset", "check"))]
    rows = [
        [f"`{asset}`", f"`{check}`", str(len(own)), str(sum(not outcome.passed for outcome in own))]
        for (asset, check), own in suites
    ]
    blocks.append(Listing("Every check", ["Asset", "Check", "Partitions", "Not passed"], rows, (2, 3), folded=True))
    return Section("checks", "Checks", blocks)
