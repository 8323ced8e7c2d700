"""The texts of the codes' articles over time."""

import pyarrow as pa

from ..schema import Table, column
from .citations import ARTICLE, CODE, EDITION

STATUTE_ARTICLES = Table(
    "statute_articles",
    "A row for each wording of an article, with the days on which it counts as in force.",
    [
        CODE,
        EDITION,
        ARTICLE,
        column("valid_from", pa.date32(), "The first day; null for a text that came without a date", nullable=True),
        column("valid_to", pa.date32(), "The last day, inclusive", nullable=True),
        column("title", pa.string(), "The article's title; empty where the act gives none"),
        column("text", pa.string(), "Its text, without amendment notes"),
    ],
)
