"""Numbers and lists as the report words them."""

from collections.abc import Iterable
from itertools import groupby

import pandas as pd

from ...codes.catalogue import CODES

NOTHING = "–"


def number(value: float | None, spec: str = ".3f") -> str:
    return NOTHING if value is None or pd.isna(value) else _signed(format(value, spec))


def _signed(text: str) -> str:
    """With a real minus, and no sign on what rounds to nothing."""
    return text.lstrip("+-") if not text.strip("+-0.%") else text.replace("-", "−")


def span(low: float | None, high: float | None, spec: str) -> str:
    return NOTHING if pd.isna(low) or pd.isna(high) else f"{number(low, spec)} to {number(high, spec)}"


def interval(low: float | None, high: float | None, spec: str = ".3f") -> str:
    ends = span(low, high, spec)
    return "too little data for an interval" if ends == NOTHING else f"95% interval {ends}"


def p_value(p: float) -> str:
    words = "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"
    return words.replace(" ", "\N{NO-BREAK SPACE}")


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(items: Iterable[str]) -> str:
    words = list(items)
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def year_ranges(years: Iterable[int]) -> str:
    """Write years as ranges: 2007, 2009–2011."""
    runs = groupby(enumerate(sorted(set(years))), lambda each: each[1] - each[0])
    ranges = ([year for _, year in run] for _, run in runs)
    return ", ".join(f"{each[0]}–{each[-1]}" if len(each) > 1 else str(each[0]) for each in ranges)


def article_names(articles: pd.DataFrame) -> pd.Series:
    """Name articles as in ЦК 625, or ЦПК/2004 88 where a code is there in several editions."""
    several = articles.groupby("code")["edition"].transform("nunique") > 1
    return articles["code"] + ("/" + articles["edition"]).where(several, "") + " " + articles["article"]


def code_name(code: str) -> str:
    """With its abbreviation spelt out briefly, as in ЦК: Civil Code, or ЦПК: Civil Procedure."""
    return f"{code}: {CODES[code].english.removeprefix('Code of ')}" if code in CODES else code
