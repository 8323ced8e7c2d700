"""Giving a code to the mentions whose own phrase names none."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from ..codes.catalogue import CONSTITUTION, Edition
from ..codes.spelling import compile_folded, fold
from .grammar import SENTENCE_END, WORD_START
from .mentions import ANY_CODE, Act, Mention, Reading
from .numbers import could_hold

_NEIGHBOURS = 40
"""How many mentions to either side are asked, which keeps the time linear."""
_REACH = 1000
"""How many characters back a name still counts as what the text is talking about."""

_BRACKET = 200
_OPEN = (None, Act.THIS_CODE)
_NAME_HINT = compile_folded("к(?:одекс(?:ом|у|і|а)? +(?:укр|адм|зак)| укр)")
_SPELT_OUT = fold("кодекс")
_SEE_ALSO = compile_folded("\\( *(?:див|пор|також|а також|аналогічн|так само|на відміну)")
_STATES = compile_folded("(?:також +)?(?:передбач|[ву]станов|визнач|закріп|зазнач|регламент|врегульов|гарант)")
_CHARGE = compile_folded(f"{WORD_START}за +(?:ч[ .]*0+ *ст|ст[ .]*[0-]+ *ч)")  # «за ч. 2 ст. 185 - два роки»
_PENAL_CODES = ("КК", "КУпАП")
_HEADING = re.compile(r"(?<=\n)Стаття\s+[\d-]+\.")
_OTHER_NAME = compile_folded('закон[а-я]{0,2} +(?:укр|№|")|конвенц|статут|декрет|конституці')


def resolve_from_context(reading: Reading) -> None:
    """Settle each «цього Кодексу» and each mention with no act, where the text around it allows."""
    for place, mention in enumerate(reading.mentions):
        if mention.act not in _OPEN:
            continue
        if mention.act is None:
            mention.act = _act_of_bare(reading, place)
        else:
            meanings = (act for act in _antecedents(reading, place) if _could_hold(reading, mention, act))
            mention.act = next(meanings, None)
        mention.implied = True


def _last_code_named(reading: Reading, start: int, end: int) -> Edition | Act | None:
    if not _NAME_HINT.search(reading.folded, start, end):
        return None
    acts = [reading.act_of(found) for found in ANY_CODE.finditer(reading.folded, start, end)]
    return next(filter(_is_code, reversed(acts)), None)


def _is_code(act: Edition | Act | None) -> bool:
    return act.code != CONSTITUTION if isinstance(act, Edition) else act is Act.OTHER_CODE


def _code_mentions(reading: Reading, place: int, step: int) -> Iterator[Mention]:
    """The neighbours that cite a code, the nearest first."""
    mentions = reading.mentions
    for other in range(place + step, min(max(place + step * _NEIGHBOURS, -1), len(mentions)), step):
        if _is_code(mentions[other].act):
            yield mentions[other]


def _antecedents(reading: Reading, place: int) -> Iterator[Edition | Act | None]:
    """What «цього Кодексу» may mean, the likeliest first."""
    text, mention = reading.text, reading.mentions[place]
    horizon = max(0, mention.start - _REACH)

    # A statute never abbreviates, so a full name that follows a citation is probably inside the words quoted from it.
    spelt_out = []
    for each in _code_mentions(reading, place, -1):
        if each.end < horizon or SENTENCE_END.search(text, each.end - 2, mention.start + 1):
            break
        if _is_aside(reading, each, mention):
            continue
        if each.implied or reading.folded.find(_SPELT_OUT, each.numbers_end, each.end) < 0:
            yield each.act
        else:
            spelt_out.append(each.act)
    yield from spelt_out

    following = next(_code_mentions(reading, place, 1), None)
    if following and following.start - mention.end < _REACH and _opens_note(text[mention.end : following.start]):
        yield following.act
    previous = next(_code_mentions(reading, place, -1), None)
    yield _last_code_named(reading, max(horizon, previous.end) if previous else horizon, mention.start)
    # Low numbers are cited from several codes at once, so only a high one is evidence.
    if len(reading.first_number(mention)) > 2 and _is_code(shared := _act_with_same_number(reading, place)):
        yield shared
    yield from (each.act for each in _code_mentions(reading, place, -1) if not _is_aside(reading, each, mention))
    for step in (-1, 1):
        yield from (each.act for each in _code_mentions(reading, place, step))


def _is_aside(reading: Reading, earlier: Mention, later: Mention) -> bool:
    """Whether a mention is in a bracket that only points elsewhere, and that closes before the later one.

    A bracket in a sentence that cites nothing else is its source instead.
    """
    folded = reading.folded
    opening = folded.rfind(b"(", max(0, earlier.start - _BRACKET), earlier.start)
    if opening < 0 or not earlier.end <= folded.find(b")", opening, later.start):
        return False
    place = bisect_left(reading.mentions, opening, key=lambda mention: mention.start)
    outside = reading.mentions[place - 1] if place else None
    return bool(_SEE_ALSO.match(folded, opening)) or bool(
        outside
        and _is_code(outside.act)
        and 0 <= opening - outside.end < _BRACKET
        and not SENTENCE_END.search(reading.text, outside.end - 2, opening)
    )


def _opens_note(between: str) -> bool:
    """Whether the next mention is the sentence's source: «…цього Кодексу (ч. 4 ст. 200 ЦПК України)»."""
    return between.rfind("(") > between.rfind(")") and not SENTENCE_END.search(between)


def _could_hold(reading: Reading, mention: Mention, act: Edition | Act | None) -> bool:
    if not isinstance(act, Edition):
        return act is not None
    return could_hold(reading.text, reading.folded, mention.numbers_start, mention.numbers_end, act)


def _act_of_bare(reading: Reading, place: int) -> Edition | Act | None:
    """The act that neighbours give the same number, else the code of a charge, else the act under discussion."""
    mention = reading.mentions[place]
    heading = _HEADING.match(reading.text, mention.start)
    if reading.name_follows(mention):
        return None
    if shared := _act_with_same_number(reading, place):
        return shared
    charges = _CHARGE.finditer(reading.folded, max(0, mention.start - 20), mention.start + 20)
    if any(charge.start() < mention.start < charge.end() for charge in charges):
        near = (each for step in (1, -1) for each in _code_mentions(reading, place, step))
        acts = (each.act for each in near if abs(each.start - mention.start) < _REACH)
        if charged := next((act for act in acts if isinstance(act, Edition) and act.code in _PENAL_CODES), None):
            return charged
    if not heading and not _STATES.match(reading.folded, mention.numbers_end):
        return None
    previous = reading.mentions[place - 1] if place else None
    reach = max(0, mention.start - _REACH * (5 if heading else 1))
    start = max(reach, previous.end) if previous else reach
    if _OTHER_NAME.search(reading.folded, start, mention.start):
        return None
    act = _last_code_named(reading, start, mention.start) or (previous.act if previous and start > reach else None)
    return act if _could_hold(reading, mention, act) else None


def _act_with_same_number(reading: Reading, place: int) -> Edition | Act | None:
    number = reading.first_number(reading.mentions[place])
    nearby = reading.mentions[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS]
    alike = (each for each in nearby if reading.text.startswith(number, each.numbers_start))
    acts = {each.act for each in alike if each.act not in _OPEN and reading.first_number(each) == number}
    return acts.pop() if len(acts) == 1 else None
