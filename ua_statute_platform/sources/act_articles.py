"""Cutting the text of an act, as the Rada lays it out, into articles."""

import re
from collections.abc import Collection, Iterator
from functools import partial
from typing import NamedTuple

from ..codes.catalogue import article_order
from .superscripts import DIGITS, hyphenated

NUMBER = rf"\d{{1,8}}(?: ?[-‑–⁻] ?[0-9{DIGITS}]{{1,3}}|[{DIGITS}]{{1,3}}){{0,2}}"
HEADING = re.compile(rf"^[ \t\xa0]*[СC]таття[ \xa0]*(?P<number>{NUMBER}) ?\.(?P<rest>.*)", re.MULTILINE)

_HEADING_WITHOUT_A_STOP = re.compile(
    rf"[СC]таття (?P<number>{NUMBER})(?P<rest> (?!Закон[уів]|Кодексу|Конституції|\w+ого кодексу)[А-ЯІЇЄҐ].*|$)"
)

_IN_BRACKETS = r"(?:[^()]++|\([^()]{0,200}+\))"
_NOTE = re.compile(
    rf"""
      \{{[^{{}}]*\}}
    | \(\ ?\d{{1,5}}[\w/]{{0,4}}-(?:\d\d(?:-?[а-я]{{1,2}})?|[а-я]{{1,2}})\ ?\)(?<=\ \))  # a link to an act: ( 2342-14 )
    | \(\s*(?=[А-ЯІЇЄ])(?=[^()]{{0,600}}?(?:згідно\s+і?з|редакції|підставі|визнано\s+неконституц|див\.)\s)
      (?={_IN_BRACKETS}*?[^()]*?(?:N|№)\s*\d){_IN_BRACKETS}*+\)  # the older editions' notes
    """,
    re.VERBOSE,
)
_REPEAL_NOTE = re.compile(rf"[{{(]\s*Статт[яю] (?P<number>{NUMBER}) +(?:виключен|втратила)")
_REPEALED = re.compile(r"\W*(?:виключен[ао]|втратила чинність)(?!\w)", re.IGNORECASE)
_DIVISION = re.compile(
    r"""
      (?i:Р\ ?о\ ?з\ ?д\ ?і\ ?л|Підрозділ|Г\ ?л\ ?а\ ?в\ ?а|Параграф|§)\ ?[\dIVXLІХ][^а-яіїє]{0,12}?(?:$|[ .][А-ЯІЇЄҐ])
    | (?i:Книга|Частина)\ [\w'’]+\.?(?:\ [^а-я]*)?$
    | (?:ЗАГАЛЬНА|ОСОБЛИВА)\ ЧАСТИНА
    | [^а-я]{0,12}(?:ПРИКІНЦЕВІ|ПЕРЕХІДНІ|ЗАКЛЮЧНІ)[^а-я]*$
    | Президент\ України(?:\ +\w\.\ ?[А-ЯІЇЄ]+)?$
    | \*\*\*
    """,
    re.VERBOSE,
)
_LONGEST_STEP = 3
"""How far an unknown inserted number may lie beyond the one before it."""

Number = tuple[int, ...]


class ActArticle(NamedTuple):
    number: str
    title: str
    text: str


def split_articles(text: str, highest: int, inserted: Collection[str] = ()) -> list[ActArticle]:
    """The articles in force, without amendment notes, given the highest number and those known such as 129-1."""
    unflattened = partial(_unflattened, highest=highest, known=set(map(article_order, inserted)))
    bodies: dict[Number, list[str]] = {}
    previous: Number = ()
    lines: list[str] = []
    for line in _lines(text):
        heading = HEADING.match(line)
        # With no full stop, only its number tells a heading from a sentence about an article.
        if not heading and (bare := _HEADING_WITHOUT_A_STOP.match(line)) and previous:
            number = unflattened(bare["number"], previous)
            heading = bare if number > previous and _closely_follows(number, previous) else None
        if heading and (number := unflattened(heading["number"], previous)) not in bodies:
            previous = number
            lines = bodies[number] = [heading["rest"].strip()]
        elif line.startswith(("{", "(")) and (note := _REPEAL_NOTE.match(line)):
            if hyphenated(note["number"]).replace("-", "") != "".join(map(str, previous)):
                previous = unflattened(note["number"], previous)
        elif _DIVISION.match(line):
            lines = []
        else:
            lines.append(line)
    live = {number: body for number, body in bodies.items() if any(body) and not _REPEALED.match("".join(body[:2]))}
    # The Constitution's articles have no titles: a sentence follows the number.
    titled = 2 * sum(body[0].endswith((".", ":")) for body in live.values()) < len(live)
    return [_article(number, body, titled) for number, body in live.items()]


def _lines(text: str) -> Iterator[str]:
    """The lines less the notes. That of a repeal stays, on its own line, since it may be all that marks a number."""

    def dropped(note: re.Match[str]) -> str:
        repeal = _REPEAL_NOTE.match(note[0])
        return f"\n{repeal[0]}\n" if repeal else ""

    for line in _NOTE.sub(dropped, text).splitlines():
        if words := line.split():
            yield " ".join(words)


def _unflattened(written: str, previous: Number, highest: int, known: Collection[Number]) -> Number:
    """The TXT writes 129-1 as 1291. Articles come in order, so take the least credible reading after the last."""
    literal = article_order(hyphenated(written))
    if len(literal) > 1 or not previous:
        return literal
    later = sorted(reading for reading in _readings(written, 3) if reading > previous)
    credible = [reading for reading in later if reading in known or _closely_follows(reading, previous)]
    possible = [reading for reading in later if reading[0] <= highest]
    return credible[0] if credible else max(possible, key=lambda reading: (-len(reading), reading), default=literal)


def _readings(digits: str, levels: int) -> Iterator[Number]:
    if not digits.startswith("0"):
        yield (int(digits),)
        for cut in range(1, len(digits) if levels > 1 else 0):
            yield from ((int(digits[:cut]), *rest) for rest in _readings(digits[cut:], levels - 1))


def _closely_follows(reading: Number, previous: Number) -> bool:
    """Whether few numbers lie between the two: a step at the first level where they differ, then first children."""
    padded = (*previous, 0, 0)
    level = next(level for level, part in enumerate(reading) if part != padded[level])
    return reading[level] - padded[level] + sum(reading[level + 1 :]) <= _LONGEST_STEP


def _article(number: Number, lines: list[str], titled: bool) -> ActArticle:
    title_lines = 1 if titled and len(lines) > 1 else 0
    # Older acts are wrapped at a fixed width.
    while 0 < title_lines < len(lines) - 1 and lines[title_lines][0].islower():
        title_lines += 1
    return ActArticle("-".join(map(str, number)), " ".join(lines[:title_lines]), "\n".join(lines[title_lines:]).strip())
