"""Extraction over a table of decisions, into the three tables of the store."""

import re
from collections import Counter
from datetime import date
from typing import Any, NamedTuple

import pyarrow as pa

from ..codes.catalogue import Edition
from ..store.schema import Table
from ..store.tables.citations import CITATIONS, EXTRACTION_QUALITY, UNRESOLVED_PHRASES
from .citations import read
from .mentions import Mention
from .numbers import read_articles
from .readability import readability

_ANY_ACT = Edition("", "", date.min, date.min, None, 1000, ())
"""Stands in where articles are only counted."""
_NEXT_WORDS = re.compile(r"\S{0,30}(?:\s{1,20}\S{1,30}){0,2}")
_DIGITS = re.compile(r"\d+")


class Extracted(NamedTuple):
    citations: pa.Table
    quality: pa.Table
    unresolved: pa.Table


def extract_batch(decisions: pa.Table) -> Extracted:
    """Read a table with `doc_id`, `adjudication_date` and `text`. Rows come out in the order of the decisions."""
    citations: list[tuple[Any, ...]] = []
    quality: list[tuple[Any, ...]] = []
    unresolved: list[tuple[Any, ...]] = []
    ids = decisions["doc_id"].cast(pa.string()).to_pylist()
    for doc_id, day, stored in zip(ids, decisions["adjudication_date"].to_pylist(), decisions["text"], strict=True):
        text = stored.as_py() or ""
        reading = read(text, day)
        before = len(citations)
        implied = unknown = other = missed = 0
        phrases: Counter[str] = Counter()
        for mention in reading.mentions:
            act = mention.act
            articles = read_articles(
                text, reading.folded, *mention.numbers, act if isinstance(act, Edition) else _ANY_ACT
            )
            if isinstance(act, Edition):
                for article in articles:
                    citations.append((doc_id, act.code, act.name, article, mention.start, mention.end, mention.implied))
                    implied += mention.implied
                    unknown += article not in act.known
            elif act:
                other += len(articles)
            elif articles:
                missed += len(articles)
                phrases[_phrase(text, mention)] += len(articles)
        resolved = len(citations) - before
        state = "readable" if resolved else readability(text)
        quality.append((doc_id, state, resolved, implied, unknown, other, missed))
        unresolved += [(doc_id, *counted) for counted in phrases.items()]
    return Extracted(
        _table(CITATIONS, citations), _table(EXTRACTION_QUALITY, quality), _table(UNRESOLVED_PHRASES, unresolved)
    )


def _phrase(text: str, mention: Mention) -> str:
    """What stands where the act should, without the numbers, so that like phrases are counted together."""
    words = _NEXT_WORDS.match(text, mention.numbers[1])
    return " ".join(["ст. N", *_DIGITS.sub("N", words[0] if words else "").split()])


def _table(table: Table, rows: list[tuple[Any, ...]]) -> pa.Table:
    return pa.table(list(zip(*rows, strict=True)), schema=table.schema) if rows else table.schema.empty_table()
