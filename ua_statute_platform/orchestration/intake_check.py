"""The check on the external asset `intake`: does all that was given reach a year?"""

from collections import Counter
from typing import Any

import dagster as dg

from ..store.check_results import CheckResult
from ..store.configuration import Settings
from ..store.settings import YearSettings
from ..store.store import Store
from .checking import reported
from .expectations import none_of, validate

ASSET, CHECK = "intake", "nothing_is_left_out"
ROWS_SHOWN = 100
PLACES_NAMED = 3


@dg.asset_check(asset=ASSET, name=CHECK)
def intake_check(store: dg.ResourceParam[Store], settings: dg.ResourceParam[Settings]) -> dg.AssetCheckResult:
    """No file stays unreadable in the inbox, no row was rejected, and no decision lies outside the years."""
    return dg.AssetCheckResult(**intake_verdict(store, settings))


def intake_verdict(store: Store, settings: Settings) -> dict[str, Any]:
    """The fields of the check's result. An unreadable file is an error, and the rest are warnings."""
    from ..reporting.left_out import OUTSIDE, REJECTED, UNREADABLE, left_out

    rows = left_out(store.home, settings.of(YearSettings).years)
    counts: Counter[str] = Counter()
    for row in rows:
        counts[row.what] += row.number
    expected = []
    for what in (UNREADABLE, REJECTED, OUTSIDE):
        places = [f"{row.where}: {row.why}" for row in rows if row.what == what]
        named = "; ".join(places[:PLACES_NAMED] + ["…"] * (len(places) > PLACES_NAMED))
        expected.append(none_of(what, counts[what], f"{what.capitalize()}: {counts[what]:,} ({named})."))
    validation, problems = validate(f"{ASSET}.{CHECK}", expected)
    fields = reported(CheckResult(ASSET, None, CHECK, bool(counts[UNREADABLE]), problems, validation))
    if rows:
        records = [dg.TableRecord(row._asdict()) for row in rows[:ROWS_SHOWN]]
        fields["metadata"]["left out"] = dg.MetadataValue.table(records)
    return fields
