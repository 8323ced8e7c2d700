"""From the numbers of a mention to its articles: parts and points dropped, ranges opened, superscripts restored."""

import re
from collections.abc import Iterator

from ..codes.catalogue import Edition
from ..codes.spelling import SUPERSCRIPTS, compile_folded, fold
from .grammar import ASIDE, CONJUNCTION, DIVISION, ORDINAL, PART, POINT, RAISED, ROMAN, WORD_END

WIDEST_RANGE = 150
"""A wider one is a slip, or two articles joined by a dash, and stands for its ends alone."""
_HIGHEST_ARTICLE = 1308
_DOTTED_POINTS = "ПК"
_CRIMINAL_CODE = "КК"
_ATTEMPT_AND_COMPLICITY = 30

_JOINT = f" *+(?:-++|по(?![а-я])) *+|[./_+]| *+{RAISED} *+| *+\\((?=00?\\))|\\^(?=0)| ++|(?=\\^)"
_TOKEN = compile_folded(
    f"(?P<date>00\\.00\\.0000)|(?P<number>0++(?:(?:{_JOINT})(?:0++|\\^++(?!0))\\)?)*+)|(?P<comma>[,;]|{CONJUNCTION})"
    f"|(?P<part>{PART})|(?P<point>{POINT})|(?P<division>{DIVISION})"
    f"|(?P<label>{ORDINAL}|{ASIDE}|(?:{ROMAN}|[а-я]){WORD_END})|[а-я]++"
)
_PLURAL_UNIT = compile_folded("ч[ .]*ч|п[ .]*п|[а-я]+(?:ами|ями|ах|ях|ів|ов|ей|ин)(?![а-я])")
_PART_AHEAD = compile_folded(f" *{PART}")
_COMPONENT = re.compile(f"([^0-9{SUPERSCRIPTS}]*)([0-9]+|[{SUPERSCRIPTS}]+)")
_LOWERED = str.maketrans(SUPERSCRIPTS, "0123456789")
_JOINTS = {"": " ", "+": " ", "-": "-", "--": "-", "по": "-", ".": ".", "/": ".", "(": "."}

Component = tuple[str, int]
"""A run of digits and what joins it to the one before: «-», «^» (raised), «.» or a space."""
Number = list[int]
"""173-2 is [173, 2]."""


def read_articles(text: str, folded: bytes, start: int, end: int, edition: Edition) -> list[str]:
    """The distinct articles that the NUMBERS at this place stand for, in the order written."""
    known = edition.known
    written = text[start:end].rstrip()
    if written in known:
        return [written]
    articles = []
    for piece in written.split(","):
        if (number := piece.strip()) not in known:
            articles += parse_articles(text, folded, start, end, edition)
            break
        articles.append(number)
        start += len(piece) + 1
    return list(dict.fromkeys(articles))


def parse_articles(text: str, folded: bytes, start: int, end: int, edition: Edition) -> list[str]:
    """`read_articles` with repeats, and without its short cut over the plain numbers that open a list."""
    articles: list[str] = []
    for components in _article_numbers(text, folded, start, end):
        articles += _articles(components, edition)
    return articles


def _article_numbers(text: str, folded: bytes, start: int, end: int) -> Iterator[list[Component]]:
    """The numbers that are not those of parts, points or chapters: 15 and 263 in «15 ч. 2, 3, 263 ч. 1»."""
    unit: re.Match[bytes] | None = None
    article = last = 0
    awaited = after_comma = leading = has_part = False
    for token in _TOKEN.finditer(folded, start, end):
        kind = token.lastgroup
        if kind == "number":
            components = _components(text[token.start() : token.end()])
            if unit and components:
                first = components[0][1]
                if awaited or (len(components) > 1 and components[1][0] == "."):
                    goes_on = True
                elif has_part and _PART_AHEAD.match(folded, token.end(), end):
                    goes_on = False
                else:
                    goes_on = last <= first <= _highest_next(unit, last, article, leading)
                if goes_on:
                    last, components = first, _after_unit(components)
            if components:
                unit, article, has_part = None, components[0][1], False
                yield components
            awaited = after_comma = False
        elif kind in {"part", "point", "division"}:
            if not awaited:
                unit, leading, last = token, after_comma or not article or (leading and unit is not None), 0
            awaited, has_part = True, has_part or (kind == "part" and not leading)
        elif kind == "comma":
            after_comma = True
            awaited = awaited and token[0] in b",;"
        elif kind == "label":
            awaited = False


def _highest_next(unit: re.Match[bytes], last: int, article: int, leading: bool) -> int:
    """The highest number after «ч. 1,» or «п. 1,» that is one more part or point, rather than the next article."""
    is_part = unit.lastgroup == "part"
    if leading:
        return 20 if is_part else 99
    if _PLURAL_UNIT.match(unit.string, unit.start()):
        return 20 if is_part else 39
    return max(last + 1, min(article, 9 if is_part else 14))


def _after_unit(components: list[Component]) -> list[Component]:
    """The article that follows a part with no marker or comma: 185 in «ч. 2 185» and «ч. 2-185»."""
    for place, (joint, number) in enumerate(components[1:], 1):
        if joint == " " or (joint == "-" and number >= 100 > components[0][1]):
            return components[place:]
    return []


def _components(written: str) -> list[Component]:
    if len(written) <= 6 and written.isdecimal():
        return [("", int(written))]
    return [
        (_joint(joint) if digits.isascii() else "^", int(digits.translate(_LOWERED)))
        for joint, digits in _COMPONENT.findall(written)
        if len(digits) <= 6
    ]


def _joint(written: str) -> str:
    """«.» stands for any sign after which a superscript is possible, but so is a part."""
    return _JOINTS.get(written) or _JOINTS.get(fold(written).strip().decode("cp1251")[:2], "^")


def _articles(components: list[Component], edition: Edition) -> list[str]:
    """The articles of one run such as «111-9 - 11111»: each component extends the last number or starts another."""
    articles: list[str] = []
    number: Number = []
    range_start: Number | None = None
    for joint, value in components:
        if number and _extends(number, joint, value, edition):
            number = [*number, value]
            continue
        if number and joint == "." and (edition.code == _DOTTED_POINTS or value <= number[0]):
            continue
        if number:
            articles += _closed(range_start, number, edition)
        range_start = number if number and joint == "-" else None
        if range_start and len(number) == 2 and number[1] < value < number[0]:
            number = [number[0], value]  # «111-9 - 11»
        else:
            *glued, number = _unflattened(value, edition)
            articles += map(_written, glued)
    return [article for article in (*articles, *_closed(range_start, number, edition)) if article[0] != "0"]


def _extends(number: Number, joint: str, value: int, edition: Edition) -> bool:
    """Whether a component is the superscript of the number before it."""
    if len(number) > 2 or not value or (joint == "." and edition.code == _DOTTED_POINTS):
        return False
    if joint == "^" or _written([*number, value]) in edition.known:
        return True
    if joint == "-":
        return value < min(number[0], 100) if len(number) == 1 else value <= min(number[1], number[0] - 1)
    return joint == " " and len(number) == 1 and number[0] >= 100 and value < 10


def _unflattened(value: int, edition: Edition) -> list[Number]:
    """What a number above the code's last was before it lost a superscript or a comma: 1732 is 173-2."""
    if value <= edition.highest:
        return [[value]]
    digits = str(value)
    if inserted := edition.flattened.get(digits):
        return [[*map(int, inserted.split("-"))]]
    # Up to the Civil Code's last article, it is likelier that the court named the wrong code.
    if value <= _HIGHEST_ARTICLE or edition.highest >= 1000 or digits[3] == "0" or int(digits[:3]) > edition.highest:
        return [[value]]
    head, tail = int(digits[:3]), int(digits[3:])
    return [[head, tail]] if tail < 100 else [[head], [tail]]


def _closed(first: Number | None, last: Number, edition: Edition) -> list[str]:
    """The rest of a range after its first article, or just `last` where there is no range."""
    if not first:
        return [_written(last)]
    if first[0] == last[0]:
        prefix, low, high = f"{first[0]}-", [*first, 0][1] + 1, [*last, 0][1]
    else:
        prefix, low, high = "", first[0] + 1, last[0] + (len(last) > 1)
    linked = edition.code == _CRIMINAL_CODE and first[0] <= _ATTEMPT_AND_COMPLICITY and last[0] >= 109  # «15-115 КК»
    between = () if linked or high - low > WIDEST_RANGE else range(low, high)
    return [*(f"{prefix}{each}" for each in between), _written(last)]


def _written(number: Number) -> str:
    return "-".join(map(str, number))
