"""The verdict on decay in plain sentences, for the report and the command line."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..study.tables import LEAST_CHANGE, LEFT
from .report.wording import number, span

Row = Mapping[str, Any]

HEADLINES = {
    "harder": "There is decay: like for like, the hidden article gets harder to find.",
    "easier": "There is no decay: like for like, the hidden article gets easier to find.",
    "small": f"Like for like, the hidden article gets {{}} to find, but by less than {LEAST_CHANGE:.0%}.",
    "not established": "No decay is established, which does not rule it out.",
    "too few years": "There are too few years to tell whether there is decay.",
}
PART_NAMES = {
    "volume": "Number of decisions",
    "extraction": "Quality of extraction",
    "ranges": "Spelling of ranges",
    "numbering": "Numbering of articles",
    "courts": "Mix of courts",
    "kind_of_case": "Mix of cases",
    "length": "Length of decisions",
    LEFT: "Left, like for like",
}
THIN_MATCH = 0.5
NOTABLE_PART = 0.05


def headline(verdict: Row) -> str:
    return HEADLINES[verdict["verdict"]].format("harder" if (verdict["adjusted_change"] or 0) < 0 else "easier")


def evidence(verdict: Row, parts: Sequence[Row]) -> str:
    """What changed as it stands, what is left, what accounts for most of the difference, and what that rests on."""
    sentences = []
    if verdict["raw_change"] is not None:
        sentences.append(
            f"From {verdict['year_from']} to {verdict['year_to']} the MRR of `{verdict['ranker']}` changed by "
            f"{percent(verdict['raw_change'])} along its trend line."
        )
    if verdict["ci_low"] is not None:
        sentences.append(
            f"With the years made alike it changed by {percent(verdict['adjusted_change'])} "
            f"(95% interval {span(verdict['ci_low'], verdict['ci_high'], '+.0%')})."
        )
        clear = [part for part in parts if part["part"] != LEFT and part["ci_low"] * part["ci_high"] > 0]
        if clear and abs((largest := max(clear, key=lambda part: abs(part["change"])))["change"]) >= NOTABLE_PART:
            name = PART_NAMES[largest["part"]].lower()
            sentences.append(f"Of the raw change, {percent(largest['change'])} is due to the {name}.")
        sentences.append(f"The matched years rest on {verdict['matched_share']:.0%} of the decisions.")
        if verdict["covered_share"] < THIN_MATCH:
            sentences.append(f"Only {verdict['covered_share']:.0%} are of kinds that every year has.")
    if note := verdict["note"]:
        sentences.append(f"{note[0].upper()}{note[1:]}.")
    return " ".join(sentences)


def waterfall_rows(verdict: Row, parts: Sequence[Row]) -> list[list[str]]:
    """The raw change and its parts, each as a name, a change, and an interval or the reason why it is idle."""
    rows = [["Raw change", percent(verdict["raw_change"]), ""]] if parts else []
    for part in parts:
        doubt = f"idle: {part['idle']}" if part["idle"] else span(part["ci_low"], part["ci_high"], "+.0%")
        rows.append([PART_NAMES[part["part"]], "" if part["idle"] else percent(part["change"]), doubt])
    return rows


def percent(share: float) -> str:
    return number(share, "+.0%")
