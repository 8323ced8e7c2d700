"""Giving a code to the mentions whose own phrase names none."""

import re
from collections.abc import Iterator

from ..codes.catalogue import CONSTITUTION, Edition
from ..codes.names import CODE_WORD
from ..codes.spelling import compile_folded, fold
from .grammar import NAMED_CODE, WORD_START
from .mentions import Act, Mention, Reading
from .numbers import read_articles

_NEIGHBOURS = 40
_LONGEST_SENTENCE = 1000

_SENTENCE_END = re.compile(r"\.(?<=[\w)»\"]{2}\.)\s*[А-ЯІЇЄҐ](?![А-ЯІЇЄҐ.])")
_NAMED_CODE = compile_folded(WORD_START + NAMED_CODE)
_SHORT_NAME = compile_folded(f'далі(?: +(?:за текстом|по тексту|також))?[ "-]*+{CODE_WORD}[ "]*+[),;]')
_BARE_CODE_WORD = compile_folded(CODE_WORD)
_SPELT_OUT = fold("кодекс")


def resolve_from_context(reading: Reading) -> None:
    """Settle each «цього Кодексу» and each mention with no act, where the text around it allows."""
    mentions = reading.mentions
    open_places = [place for place, mention in enumerate(mentions) if mention.act in (None, Act.THIS_CODE)]
    if not open_places:
        return
    called_the_code = _code_called_the_code(reading)
    for place in open_places:
        mention = mentions[place]
        if mention.act is None:
            mention.act = _shared_act(reading, place)
        elif called_the_code and _BARE_CODE_WORD.match(reading.folded, mention.numbers[1]):
            mention.act = called_the_code
        else:
            mention.act = next(
                (act for act in _antecedents(reading, place) if _could_hold(reading, mention, act)), None
            )
        mention.implied = True


def _code_called_the_code(reading: Reading) -> Edition | Act | None:
    """The code before «(далі - Кодекс)»."""
    found = _SHORT_NAME.search(reading.folded)
    return found and _last_code_named(reading, max(0, found.start() - 120), found.start())


def _last_code_named(reading: Reading, start: int, end: int) -> Edition | Act | None:
    acts = [reading.act_of(found) for found in _NAMED_CODE.finditer(reading.folded, start, end)]
    return next(filter(_is_code, reversed(acts)), None)


def _is_code(act: Edition | Act | None) -> bool:
    return act.code != CONSTITUTION if isinstance(act, Edition) else act is Act.OTHER_CODE


def _antecedents(reading: Reading, place: int) -> Iterator[Edition | Act | None]:
    """What «цього Кодексу» may mean, the likeliest first."""
    text, mention = reading.text, reading.mentions[place]
    earlier = [each for each in reversed(reading.mentions[max(0, place - _NEIGHBOURS) : place]) if _is_code(each.act)]
    later = [each for each in reading.mentions[place + 1 : place + _NEIGHBOURS] if _is_code(each.act)]
    horizon = max(0, mention.start - _LONGEST_SENTENCE)
    sentence = max((stop.end() - 1 for stop in _SENTENCE_END.finditer(text, horizon, mention.start)), default=horizon)

    # A statute never abbreviates, so a full name after an abbreviation is probably inside the words quoted.
    in_sentence = [each for each in earlier if each.end > sentence]
    yield from (each.act for each in sorted(in_sentence, key=lambda each: _is_spelt_out(reading, each)))
    if later and _is_source_note(text[mention.end : later[0].start]):
        yield later[0].act
    yield _last_code_named(reading, max(horizon, earlier[0].end if earlier else 0), mention.start)
    yield from (each.act for each in (*earlier, *later))


def _is_spelt_out(reading: Reading, mention: Mention) -> bool:
    return not mention.implied and _SPELT_OUT in reading.folded[max(mention.start, mention.end - 60) : mention.end]


def _is_source_note(between: str) -> bool:
    """Whether the next mention opens a bracket in the same sentence: «…цього Кодексу (ч. 4 ст. 200 ЦПК України)»."""
    return (
        len(between) < _LONGEST_SENTENCE
        and between.rfind("(") > between.rfind(")")
        and not _SENTENCE_END.search(between)
    )


def _could_hold(reading: Reading, mention: Mention, act: Edition | Act | None) -> bool:
    if not isinstance(act, Edition):
        return act is not None
    start, end = mention.numbers
    articles = read_articles(reading.text, reading.folded, start, min(end, start + 200), act)
    return all(int(article.partition("-")[0]) <= act.highest for article in articles)


def _shared_act(reading: Reading, place: int) -> Edition | Act | None:
    """The act of a bare «стаття 625», if the mentions nearby give that number to one act alone."""
    mention = reading.mentions[place]
    if reading.name_follows(mention):
        return None
    number = _first_number(reading, mention)
    nearby = reading.mentions[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS]
    acts = {each.act for each in nearby if _first_number(reading, each) == number} - {None, Act.THIS_CODE}
    return acts.pop() if len(acts) == 1 else None


_FIRST_NUMBER = compile_folded("[0^-]*")


def _first_number(reading: Reading, mention: Mention) -> str:
    found = _FIRST_NUMBER.match(reading.folded, mention.numbers[0], mention.numbers[0] + 12)
    return reading.text[slice(*found.span())] if found else ""
