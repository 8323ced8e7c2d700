"""From the numbers of a mention to its articles: parts and points dropped, ranges opened, superscripts restored."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..codes.catalogue import Edition
from ..codes.spelling import SUPERSCRIPTS, compile_folded, fold
from .grammar import (
    ASIDE,
    CONJUNCTION,
    DIVISION,
    LETTER_AS_DIGIT,
    MARKER,
    ORDINAL,
    PART,
    POINT,
    RAISED,
    ROMAN,
    WORD_END,
)

WIDEST_RANGE = 150
"""A wider one is a slip, or two articles joined by a dash, and stands for its ends alone."""
_HIGHEST_ARTICLE = 1308
_DOTTED_POINTS = "ПК"
_CRIMINAL_CODE = "КК"
_ATTEMPT_AND_COMPLICITY, _FIRST_CRIME = 30, 56
"""In either edition, the articles up to the first are joined by a dash to a crime's, which are from the second."""

_DIGITS = f"(?:0++|{LETTER_AS_DIGIT})++"
_JOINT = f" *+(?:-++|[пд]о(?![а-я])) *+(?:{MARKER})?+|[./_+]| *+{RAISED} *+| *+\\((?=00?\\))|\\^(?=0)| ++|(?=\\^)"
_TOKEN = compile_folded(
    f"(?P<date>00\\.00\\.0000)|(?P<number>{_DIGITS}(?:(?:{_JOINT})(?:{_DIGITS}|\\^++(?!0))\\)?)*+)"
    f"|(?P<comma>[,;]|{CONJUNCTION})"
    f"|(?P<part>{PART})|(?P<point>{POINT})|(?P<division>{DIVISION})"
    f"|(?P<label>{ORDINAL}|{ASIDE}|(?:{ROMAN}|[а-я]){WORD_END})|[а-я]++"
)
_PLURAL_UNIT = compile_folded("ч[ .]*ч|п[ .]*п|[а-я]+(?:ами|ями|ах|ях|ів|ов|ей|ин)(?![а-я])")
_PART_AHEAD = compile_folded(f" *{PART}")
_POINTS = compile_folded(f'(?={POINT})(?:{POINT}[ .]*+|0++(?:[.-]0++|\\^)*+[ .,-]*+|{CONJUNCTION} *+|"[а-я]" *+)++')
_OWNER_AHEAD = compile_folded(f"ст|{DIVISION}|перехідн|прикінцев")
_DOTTED = re.compile(r"(?<!\d)(?<!\d\.)\d{1,3}(?:\.\d{1,3})+(?![\d])")
_COMPONENT = re.compile(f"([^0-9{SUPERSCRIPTS}]*)([0-9]+|[{SUPERSCRIPTS}]+)")
_LETTER_DIGITS = re.compile("(?<=[0-9])[ЗОO]+|[ЗОO]+(?=[0-9])")
_LOWERED = str.maketrans(SUPERSCRIPTS, "0123456789")
_JOINTS = {"": " ", "+": " ", "-": "-", "--": "-", "по": "-", "до": "-", ".": ".", "/": ".", "(": "."}

Component = tuple[str, int]
"""A run of digits and what joins it to the one before: «-», «=» (a dash and a marker), «^» (raised), «.» or a space."""
Number = list[int]
"""173-2 is [173, 2]."""


def read_articles(text: str, folded: bytes, start: int, end: int, edition: Edition) -> list[str]:
    """The distinct articles that the NUMBERS at this place stand for, in the order written."""
    known = edition.known
    written = text[start:end].rstrip(" ,")
    if written in known:
        return [written]
    articles = []
    for piece in written.split(","):
        if (number := piece.strip()) not in known:
            articles += parse_articles(text, folded, start, end, edition)
            break
        articles.append(number)
        start += len(piece) + 1
    return [*dict.fromkeys(articles)]


def parse_articles(text: str, folded: bytes, start: int, end: int, edition: Edition) -> list[str]:
    """`read_articles` with repeats, and without its short cut over the plain numbers that open a list."""
    articles: list[str] = []
    for components, _ in _article_numbers(text, folded, start, end):
        articles += _articles(components, edition)
    return articles + [article for article, _ in dotted_points(text, folded, start, end, edition)]


def articles_with_ends(
    text: str, folded: bytes, start: int, end: int, edition: Edition
) -> Iterator[tuple[str, int, int]]:
    """The last article of each run of digits, with the run's span."""
    for components, token in _article_numbers(text, folded, start, end):
        for article in _articles(components, edition)[-1:]:
            yield article, *token.span()


def dotted_points(text: str, folded: bytes, start: int, end: int, edition: Edition) -> Iterator[tuple[str, str]]:
    """The Tax Code's points that are cited with no article, each after its article: «56.18» is of 56."""
    for points in _POINTS.finditer(folded, start, end) if edition.code == _DOTTED_POINTS else ():
        if not _OWNER_AHEAD.match(folded, points.end()):
            for point in _DOTTED.findall(text, points.start(), points.end()):
                if (article := point.partition(".")[0]) in edition.known:
                    yield article, point


def could_hold(text: str, folded: bytes, start: int, end: int, edition: Edition) -> bool:
    """Whether the edition goes as high as the numbers at this place."""
    articles = read_articles(text, folded, start, min(end, start + 200), edition)
    return edition.known.issuperset(articles) or all(
        int(each.partition("-")[0]) <= edition.highest for each in articles
    )


def _article_numbers(
    text: str, folded: bytes, start: int, end: int
) -> Iterator[tuple[list[Component], re.Match[bytes]]]:
    """The numbers that are not those of parts, points or chapters: 15 and 263 in «15 ч. 2, 3, 263 ч. 1»."""
    unit: _Unit | None = None
    article = 0
    after_comma = False
    for token in _TOKEN.finditer(folded, start, end):
        kind = token.lastgroup
        if kind == "number":
            components = _components(text[token.start() : token.end()])
            if unit and components and unit.takes(components, token.end(), article):
                components = _after_unit(components)
            if components:
                unit, article = None, components[0][1]
                yield components, token
            after_comma = False
        elif kind in {"part", "point", "division"}:
            if not unit or not unit.awaits_number:
                leading = after_comma or not article or bool(unit and unit.leading)
                unit = _Unit(token, leading, (kind == "part" and not leading) or bool(unit and unit.follows_part))
        elif kind:
            after_comma = after_comma or kind == "comma"
            if unit and token[0] not in b",;":
                unit.awaits_number = False  # it was a word or a letter: «частиною першою», «п. а»


@dataclass(slots=True)
class _Unit:
    """A «ч.», «п.» or «глава» whose numbers are being read."""

    word: re.Match[bytes]
    leading: bool
    """It belongs to the next article, as in «5, ч. 2 ст. 7», not to the last, as in «5 ч. 2»."""
    follows_part: bool
    """The last article has had its part, so a number with a part of its own is a new article."""
    awaits_number: bool = True
    last: int = 0

    def takes(self, components: list[Component], end: int, article: int) -> bool:
        """Whether the number that ends there is this unit's, rather than the next article."""
        number = components[0][1]
        if not self.awaits_number and not (len(components) > 1 and components[1][0] == "."):
            if self.follows_part and _PART_AHEAD.match(self.word.string, end):
                return False
            if not self.last <= number <= self._highest(article):
                return False
        self.awaits_number, self.last = False, number
        return True

    def _highest(self, article: int) -> int:
        is_part = self.word.lastgroup == "part"
        if self.leading:
            return 20 if is_part else 99
        if _PLURAL_UNIT.match(self.word.string, self.word.start()):
            return 20 if is_part else 39
        return max(self.last + 1, min(article, 9 if is_part else 14))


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
        for joint, digits in _COMPONENT.findall(_LETTER_DIGITS.sub(_as_digits, written))
        if len(digits) <= 6
    ]


def _as_digits(letters: re.Match[str]) -> str:
    return "".join("3" if letter == "З" else "0" for letter in letters[0])


def _joint(written: str) -> str:
    """«.» stands for any sign after which a superscript is possible, but so is a part."""
    if joint := _JOINTS.get(written):
        return joint
    signs = fold(written).strip().decode("cp1251")
    return "=" if "ст" in signs else _JOINTS.get(signs[:2], "^")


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
        range_start = number if number and joint in {"-", "="} else None
        if range_start and len(number) == 2 and number[1] < value < number[0]:
            number = [number[0], value]  # «111-9 - 11»
        else:
            *glued, number = _unflattened(value, edition)
            articles += map(_written, glued)
    return [article for article in (*articles, *_closed(range_start, number, edition)) if article[0] != "0"]


def _extends(number: Number, joint: str, value: int, edition: Edition) -> bool:
    """Whether a component is the superscript of the number before it."""
    if len(number) > 2 or not value or joint == "=" or (joint == "." and edition.code == _DOTTED_POINTS):
        return False
    if joint == "^" or _written([*number, value]) in edition.known:
        return True
    if joint == "-":
        return (
            value <= min(number[0], 99) and (value < number[0] or not edition.code)
            if len(number) == 1
            else value <= min(number[1], number[0] - 1)
        )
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
    linked = edition.code == _CRIMINAL_CODE and first[0] <= _ATTEMPT_AND_COMPLICITY and last[0] >= _FIRST_CRIME
    between = () if linked or high - low > WIDEST_RANGE else range(low, high)
    return [*(f"{prefix}{each}" for each in between), _written(last)]


def _written(number: Number) -> str:
    return "-".join(map(str, number))
