"""`ua-statute status`."""

import json

from .options import HomeOption, JsonOption, SetOption, overrides
from .output import print_table, say

COLUMNS = ("year", "listed", "decisions", "citations", "snapshot_decisions", "articles", "checks", "freshness")


def status(home: HomeOption = None, assignments: SetOption = None, as_json: JsonOption = False) -> None:
    """A row a year: counts, checks, freshness."""
    from ..intake.manifest import Manifest
    from ..orchestration import status as statuses
    from ..store.home import Home

    rows = statuses.status(home, overrides(assignments)).to_pylist()
    if notice := Manifest.load(Home.locate(home)).codes_notice:
        say(notice)
    if as_json:
        print(json.dumps(rows, ensure_ascii=False))
        return
    if any(row["synthetic"] for row in rows):
        print("This home holds SYNTHETIC data.")
    for row in rows:
        if row["sampling_rate"]:
            row["note"] = "; ".join(filter(None, [f"a {row['sampling_rate']:.2%} sample", row["note"]]))
    print_table([*COLUMNS, "note"], [[*(row[name] for name in COLUMNS), row["note"] or ""] for row in rows])
    for row in (row for row in rows if row["problems"]):
        print(f"{row['year']}: {row['problems']}")
