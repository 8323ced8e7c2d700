"""Hiding a text's citations, so that a ranker that reads it cannot read the answer."""

from datetime import date

from ..codes.spelling import compile_folded
from .grammar import NUMBERS, ORDINAL, UNIT, WORD_START
from .laws import law_mentions
from .mentions import UNMARKED_END, Reading
from .precedents import precedents
from .scope import resolve_in_scope

# Points give their article away («п. 54.3» is in article 54), with or without a marker after them.
_UNITS = compile_folded(f"(?=[чпаргк§]){WORD_START}(?:{UNIT}[ .]*+(?:{ORDINAL}[ ,і]*+)*+){{1,6}}(?:{NUMBERS}|(?=ст))")
_LONGEST_LIST = 200


def citation_spans(text: str) -> list[tuple[int, int]]:
    """Sorted, disjoint spans of every mention of whatever act or of none, of parts and points, and of cited cases."""
    reading = Reading(text, date.max)
    folded = reading.folded
    resolve_in_scope(reading)
    spans = [(mention.start, mention.end) for mention in reading.mentions]
    spans += [(law.mention.start, law.end) for law in law_mentions(reading)]
    spans += [(case.start, case.end) for case in precedents(reading)]
    spans += [found.span() for found in _UNITS.finditer(folded)]
    # A number before a code's name is hidden even where it is too doubtful to count as a citation.
    for found in UNMARKED_END.finditer(folded):
        before = folded[max(0, found.start() - _LONGEST_LIST) : found.start()]
        spans.append((found.start() - len(before[len(before.rstrip(b"0 ,^-")) :].lstrip(b" ,^-")), found.end()))
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def mask_citations(text: str) -> str:
    """The text with spaces in place of its citations, so that offsets into it still hold."""
    pieces: list[str] = []
    position = 0
    for start, end in citation_spans(text):
        pieces += text[position:start], " " * (end - start)
        position = end
    return "".join([*pieces, text[position:]])
