"""Extraction over a table of decisions, into the three tables of the store."""

import re
from datetime import date
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..codes.catalogue import Edition
from .citations import read
from .mentions import Mention
from .numbers import read_articles
from .readability import readability
from .tables import CITATIONS, EXTRACTION_QUALITY, UNRESOLVED_PHRASES

_ANY_ACT = Edition("", "", date.min, date.min, None, 1000)
"""Stands in where articles are only counted."""
_NEXT_WORDS = re.compile(r"\S{0,30}(?:\s{1,20}\S{1,30}){0,2}")
_DIGITS = re.compile(r"\d+")


class Extracted(NamedTuple):
    citations: pa.Table
    quality: pa.Table
    unresolved: pa.Table


def extract_batch(decisions: pa.Table) -> Extracted:
    """Read a table with `doc_id`, `adjudication_date` and `text`. Rows come out in the order of the decisions."""
    # Rows lie end to end in flat lists, which the garbage collector need not walk tuple by tuple.
    cited: list[object] = []  # a row a mention; Arrow repeats it for each of its articles
    widths: list[int] = []
    articles: list[str] = []
    quality: list[object] = []
    unresolved: list[object] = []
    ids = decisions["doc_id"].cast(pa.string()).to_pylist()
    for doc_id, day, stored in zip(ids, decisions["adjudication_date"].to_pylist(), decisions["text"], strict=True):
        text = stored.as_py() or ""
        reading = read(text, day)
        folded, before = reading.folded, len(articles)
        implied = unknown = other = 0
        phrases: dict[str, int] = {}
        for mention in reading.mentions:
            act = mention.act
            edition = act if isinstance(act, Edition) else _ANY_ACT
            found = read_articles(text, folded, mention.numbers_start, mention.numbers_end, edition)
            if edition is act:
                cited += doc_id, edition.code, edition.name, mention.start, mention.end, mention.implied
                widths.append(len(found))
                articles += found
                if mention.implied:
                    implied += len(found)
                if not edition.known.issuperset(found):
                    unknown += len(set(found) - edition.known)
            elif act:
                other += len(found)
            elif found:
                phrase = _phrase(text, mention)
                phrases[phrase] = phrases.get(phrase, 0) + len(found)
        resolved = len(articles) - before
        state = "readable" if resolved else readability(text)
        quality += doc_id, state, resolved, implied, unknown, other, sum(phrases.values())
        for counted in phrases.items():
            unresolved += doc_id, *counted

    place = CITATIONS.schema.get_field_index("article")
    citations = _table(CITATIONS.schema.remove(place), cited).take(np.repeat(np.arange(len(widths)), widths))
    return Extracted(
        citations.add_column(place, CITATIONS.schema.field(place), pa.array(articles, pa.string())),
        _table(EXTRACTION_QUALITY.schema, quality),
        _table(UNRESOLVED_PHRASES.schema, unresolved),
    )


def _phrase(text: str, mention: Mention) -> str:
    """What stands where the act should, without the numbers, so that like phrases are counted together."""
    words = _NEXT_WORDS.match(text, mention.numbers_end)
    return " ".join(["ст. N", *_DIGITS.sub("N", words[0] if words else "").split()])


def _table(schema: pa.Schema, cells: list[object]) -> pa.Table:
    return pa.table([cells[place :: len(schema)] for place in range(len(schema))], schema=schema)
