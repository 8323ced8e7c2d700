"""The parts and points of each cited article, in one spelling: «пунктом 4 частини першої» is «ч. 1 п. 4»."""

import re
from functools import lru_cache
from itertools import pairwise

from ..codes.catalogue import Edition
from ..codes.spelling import compile_folded, fold
from .grammar import CONJUNCTION, ORDINAL, PART, POINT, WORD_END, WORD_START
from .mentions import Mention, Reading
from .numbers import articles_with_ends, dotted_points

_LOOK_BACK = 120
_UNIT = f"(?:{PART}|{POINT})"
_LABEL = f'(?:0++(?:[.-]0++|\\^++)*+[.)]?|(?:двадцять +)?{ORDINAL}|"[а-я]"|[абвгдеж]\\)?{WORD_END})'
_AND = f" *+(?:[,-]|{CONJUNCTION}) *+"
_LABELLED = f"(?:{_UNIT}[ .]*+){{1,2}}+{_LABEL}(?:{_AND}{_LABEL})*+ *+"
_LEADING = compile_folded(f"(?=[чпарл]){WORD_START}{_LABELLED}(?:(?:{_AND})?{_LABELLED})*+(?P<whole>$)?")
_TRAILING = compile_folded(f" *+(?:{_LABELLED})++")
_ENDS_IN_LABEL = compile_folded('[0^)"]|(?<=ого|ому|ими)|(?<=[штмгь][оіае][їйюмх]|[штмгь][аеуяюі].)')
_UNIT_LETTER = compile_folded("[чпбл]")
_TOKEN = compile_folded(f"(?P<unit>{_UNIT})|(?P<label>{_LABEL})|(?P<dash>-)|[а-я]++")
_ORDINAL = compile_folded(
    "|".join(
        f"({stem})"
        for stem in (
            *("пер", "друг|втор", "трет", "четв", "п.?ят(?!н)", "ш[ое]ст(?!н)", "сьом|седьм", "восьм", "дев.?ят(?!н)"),
            *("десят", "од", "дван", "трин", "чотирн", "п.?ятн", "шістн", "сімн", "вісімн", "дев.?ятн", "двадц"),
        )
    )
)
_UNITS = {"ч.": "ч", "п.": "пункт|п$|п-т", "пп.": "п[іо]д|пп|п/п", "абз.": "абз", "реч.": "реч", "літ.": "літ"}
_WHICH_UNIT = compile_folded("|".join(f"({spelling})" for spelling in _UNITS.values()))
_NOT_A_LABEL = re.compile(r'[\s"«»„“”)]|\.$')

Parts = dict[str, str]


def read_parts(reading: Reading, mention: Mention, edition: Edition, first: str, free: int) -> tuple[Parts, int]:
    """The parts of a mention's articles, of which `first` is the first, and where the last of them ends.

    What stands before `free` belongs to an earlier mention.
    """
    text, folded, start, end = reading.text, reading.folded, mention.numbers_start, mention.numbers_end
    parts: Parts = {}
    window = max(free, mention.start - _LOOK_BACK)
    last = window + len(folded[window : mention.start].rstrip(b" .")) - 1
    if last > window and _ENDS_IN_LABEL.match(folded, last + (folded[last] > 127)):
        for found in _LEADING.finditer(folded, window, mention.start):
            if found["whole"] is not None:
                parts[first] = spelt(text[found.start() : found.end()])
    if not _UNIT_LETTER.search(folded, start, end):
        return parts, end
    free = start
    numbered = [*articles_with_ends(text, folded, start, end, edition), ("", end, end)]
    for (article, _, after), (_, until, _) in pairwise(numbered):
        trailing, free = _TRAILING.match(folded, after, until), after
        # A part that touches the next marker is that article's, as in «ст. 15 ч. 2 ст. 185».
        if trailing and not (trailing.end() == end < mention.end and folded.startswith(fold("ст"), end)):
            parts.setdefault(article, spelt(text[after : trailing.end()]))
            free = trailing.end()
    for article, point in dotted_points(text, folded, start, end, edition):
        parts.setdefault(article, f"{'п.' if point.count('.') == 1 else 'пп.'} {point}")
    return {article: part for article, part in parts.items() if part}, free


@lru_cache(maxsize=4096)
def spelt(written: str) -> str:
    """The units from the largest to the smallest. «п. 1 ч. 1, п. 3 ч. 2» gives «ч. 1 п. 1; ч. 2 п. 3»."""
    groups: list[dict[int, str]] = [{}]
    unit, joint = None, ""
    for token in _TOKEN.finditer(fold(written)):
        if token["unit"]:
            which = _WHICH_UNIT.match(token[0])
            unit, joint = which and which.lastindex, ""
            if unit in groups[-1] and len(groups[-1]) > 1:
                groups.append({})
        elif token["dash"]:
            joint = "-"
        elif token["label"] and unit:
            label = _label(token[0], written[token.start() : token.end()])
            earlier = groups[-1].get(unit)
            groups[-1][unit], joint = f"{earlier}{joint or ', '}{label}" if earlier else label, ""
    names = ["", *_UNITS]
    return "; ".join(" ".join(f"{names[unit]} {group[unit]}" for unit in sorted(group)) for group in groups if group)


def _label(folded: bytes, written: str) -> str:
    ordinals = [found.lastindex or 0 for word in folded.split() if (found := _ORDINAL.match(word))]
    return str(sum(ordinals)) if ordinals else _NOT_A_LABEL.sub("", written).lower()
