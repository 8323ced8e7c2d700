"""What is known of an article beside its number: its kind, how commonly courts apply it, and where to read it."""

import re
from datetime import date
from functools import cache
from urllib.parse import quote

from .catalogue import CODES, data_rows, find_named_edition

SUBSTANTIVE, PROCEDURAL = KINDS = "substantive", "procedural"
RADA = "https://zakon.rada.gov.ua/laws/show"


def whole_number(article: str) -> int:
    """173 for 173-2, and 0 for a number that starts with no digit."""
    return int(found[0]) if (found := re.match(r"[0-9]{1,9}", article)) else 0


def kind_of(code: str, article: str) -> str | None:
    """None for a law, and for another country's code."""
    if code not in CODES:
        return None
    first = CODES[code].procedural_from
    return PROCEDURAL if first and whole_number(article) >= first else SUBSTANTIVE


@cache
def most_cited() -> dict[str, list[str]]:
    """By code, the articles of its latest edition that courts apply most, the commonest first."""
    return {code: articles.split() for code, articles in data_rows("most_cited.tsv")}


def is_most_cited(code: str, edition: str, article: str) -> bool:
    return article in most_cited().get(code, ()) and edition == CODES[code].editions[-1].name


def rada_page(code: str, edition: str, day: date) -> str | None:
    """The Rada's page of the act as it stood on the day, or on the edition's nearest one."""
    if not (found := find_named_edition(code, edition)):
        return None
    day = max(min(day, found.end - date.resolution if found.end else day), found.start)
    rada_id = next((each for each, (_, last) in found.rada_days.items() if day <= last), found.rada_ids[0])
    return f"{RADA}/{quote(rada_id)}" + ("" if day >= date.today() else f"/ed{day:%Y%m%d}")


def rada_link(code: str, edition: str, article: str, day: date) -> str | None:
    """That page, with a fragment by which a browser scrolls to the article's heading."""
    page = rada_page(code, edition, day)
    return page and f"{page}#:~:text={quote(f'Стаття {article}.').replace('-', '%2D')}"
