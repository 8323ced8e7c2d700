"""Why a year stands out, in sentences."""

import pyarrow as pa

from .flags import YearMeasure

_AROUND = "; the years around it suggest about {expected}, and {limit}."
_BEFORE = "; just before, it was {expected}."
SENTENCES = {
    "own_dump": "{year} holds only stragglers from other years' dumps, since its own was not fetched.",
    "volume": "{year} has {value} decisions" + _AROUND,
    "citations_per_decision": "Decisions of {year} have {value} citations on average" + _AROUND,
    "median_lag_days": "Decisions of {year} reached the register a median of {value} days after they were made"
    + _AROUND,
    "resolved_share": "In {year}, {value} of the mentions of an article were resolved to a code" + _BEFORE,
    "other_act_share": "In {year}, {value} of the mentions of an article were of an act that is no code" + _BEFORE,
    "unresolved_share": "In {year}, {value} of the mentions of an article had no act that was recognised" + _BEFORE,
    "unknown_number_share": "In {year}, {value} of the citations had a number that their code lacks" + _BEFORE,
    "unreadable_share": "In {year}, {value} of the texts could not be read" + _BEFORE,
}


def flag_reasons(rows: pa.Table) -> list[tuple[int, str]]:
    """A year and a sentence for each flagged row of `year_flags`."""
    return [
        (
            row["year"],
            in_words(row["measure"], YearMeasure(*map(row.get, ("year", "value", "expected", "low", "high")))),
        )
        for row in rows.sort_by("year").to_pylist()
        if row["flagged"]
    ]


def in_words(name: str, measure: YearMeasure) -> str:
    """Why the year stands out, supposing that it does."""
    spell = "{:.1%}".format if name.endswith("_share") else _rough
    limit = f"at most {spell(measure.high)}" if measure.value > measure.high else f"at least {spell(measure.low)}"
    return SENTENCES[name].format(
        year=measure.year, value=spell(measure.value), expected=spell(measure.expected), limit=limit
    )


def _rough(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{round(value, 1):g}"
