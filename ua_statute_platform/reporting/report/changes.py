"""Codes and kinds of case, ranked by how their raw curves changed."""

from collections.abc import Callable, Iterator

import pandas as pd

from ...codes.catalogue import CODES
from ...study.tables import DECAY_TRENDS
from .blocks import Finding, Listing
from .decay import unflagged_first
from .results import Results
from .wording import NOTHING, code_name, interval, number, span

FEWEST_PREDICTIONS = 30
"""A mean over fewer is not drawn, and a group with fewer in its usual year gets no trend."""
MOST_ROWS = 40
JUSTICE_KINDS = {
    "1": "Civil",
    "2": "Criminal",
    "3": "Commercial",
    "4": "Administrative",
    "5": "Administrative offences",
}
TRENDS = {
    "harder": "harder to find",
    "easier": "easier to find",
    "small": "little change",
    "not established": "unclear",
}


def ranked_groups(results: Results, kind: str) -> pd.DataFrame:
    """The largest groups of a breakdown by their bare names, the greatest fall first."""
    rows = results.groups[results.groups["group"].str.startswith(f"{kind}=")]
    totals = (
        rows.assign(sum=rows["value"] * rows["predictions"])
        .groupby("group")
        .agg(predictions=("predictions", "sum"), usual=("predictions", "median"), sum=("sum", "sum"))
    )
    trends = results.frame(DECAY_TRENDS).query("control == 'none' and metric == 'mrr'")
    trends = unflagged_first(trends[(trends["protocol"] == results.protocol) & (trends["ranker"] == results.ranker)])
    largest = totals.nlargest(MOST_ROWS, "predictions").join(trends.set_index("group"))
    largest = largest.assign(thin=largest["usual"] < FEWEST_PREDICTIONS, groups=len(totals))
    largest.loc[largest["thin"], ["trend_change", "trend_change_low", "trend_change_high"]] = None
    return largest.rename(lambda group: group.partition("=")[2]).sort_values(["thin", "trend_change"], kind="stable")


def change_listing(results: Results, kind: str, title: str, header: str, folded: bool = False) -> Iterator[Listing]:
    groups, name = ranked_groups(results, kind), _NAMES.get(kind, str)
    rows = [
        [
            name(str(row.Index)).replace("`", "'"),
            number(row.trend_change, "+.0%"),
            span(row.trend_change_low, row.trend_change_high, "+.0%"),
            NOTHING
            if pd.isna(row.verdict)
            else "few citations a year"
            if row.thin
            else TRENDS.get(row.verdict, row.verdict),
            number(row.sum / row.predictions),
            number(row.predictions, ","),
        ]
        for row in groups.itertuples()
    ]
    if len(rows) > 1:
        largest = f", the {MOST_ROWS} largest" * bool(groups["groups"].iloc[0] > MOST_ROWS)
        names = [header, "Raw change", "95% interval", "Trend", "MRR", "Predictions"]
        yield Listing(f"{title}{largest}, from the greatest fall", names, rows, (1, 2, 4, 5), folded)


def greatest_fall(groups: pd.DataFrame) -> pd.Series | None:
    """Of the groups whose fall is established, if there are several groups to choose from."""
    fallen = groups[~groups["thin"] & (groups["verdict"] == "harder")]
    return fallen.iloc[0] if len(fallen) and len(groups) > 1 else None


def plain_code(code: str) -> str:
    return f"the {CODES[code].english} ({code})" if code in CODES else code


def change_findings(results: Results) -> Iterator[Finding]:
    for kind, noun, name in (("code", "code", plain_code), ("justice_kind", "kind of case", _justice_kind)):
        groups = ranked_groups(results, kind)
        if (fall := greatest_fall(groups)) is not None:
            yield Finding(
                f"The {noun} whose curve fell most is {name(str(fall.name)).replace('`', chr(39))}.",
                f"Its MRR changed by {number(fall.trend_change, '+.0%')} along its trend line "
                f"({interval(fall.trend_change_low, fall.trend_change_high, '+.0%')}). Nothing is held equal here, and "
                "the next may not differ from it.",
            )
        elif (tested := groups["trend_change"][~groups["thin"]].count()) > 1:
            yield Finding(f"No {noun} has an established fall.", f"{tested} have enough citations a year to tell.")


def _justice_kind(kind: str) -> str:
    return JUSTICE_KINDS.get(kind, kind)


_NAMES: dict[str, Callable[[str], str]] = {
    "code": lambda code: code_name(code) + (f" ({CODES[code].name})" if code in CODES else ""),
    "justice_kind": _justice_kind,
}
