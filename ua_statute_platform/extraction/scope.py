"""What a decision declares of the codes: its own names for them, and the editions that it means."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from ..codes.catalogue import CODES, Edition
from ..codes.names import CODE_NAME, CODE_WORD, code_at
from ..codes.spelling import compile_folded, fold
from .editions import last_date, named_edition
from .grammar import SENTENCE_END, WORD_START
from .mentions import ANY_CODE, Act, Mention, Reading
from .numbers import could_hold

Name = tuple[bytes, ...]

_REACH = 200
"""How far a declaration stands from the name that it is about, and a conviction's date from its article."""
_RECORD = 1500
"""The length of a list of earlier convictions."""

_UKRAINE = fold("украї")
# A search is fastest from a word's rarest letter.
_WORDING = compile_folded("ц(?<=редакц)")
_HEREAFTER = compile_folded("лі(?<=далі)(?:(?<![а-я]далі)|(?<=надалі))")
_CONVICTED = compile_folded("судим|засудж")
_THROUGHOUT = tuple(map(fold, ("тут і ", "тут та ", "тут і на", "тут та на")))
DECLARED_ALIAS = 'далі(?: +(?:за текстом|по тексту|також|іменується))*+[ ,:"-]*+'
_ALIAS = compile_folded(
    f"{DECLARED_ALIAS}(?P<alias>"
    f"(?={CODE_WORD}|[а-я-]{{4,30}} +(?:проц[а-я]* +)?кодекс|[а-я]{{0,4}}к[а-я]{{0,5}}(?![а-я]))"
    '[^()",;]{2,60}?)(?=[)",;]| [ву] +ред)'
)
_ANOTHER_SUBJECT = compile_folded('"|(?<!ції )закон|постанов|договор')
_WORD = compile_folded("[а-я]+|0+")
_SPELT_OUT = {code.abbreviation: fold(f"{code.genitive} (") for code in CODES.values()}
_OPENS_WITH_WORDING = compile_folded(
    f"{WORD_START}(?:(?:[ву]|за|згідно з|відповідно до) +|(?<=0 ))(?P<clause>(?:[а-я]{{4,12}} +)?)$"
)
_HEARD_UNDER = compile_folded(
    f"(?:правил|норм|положенн|порядку|вимог|розгля)[а-я]*+,? +(?:[а-я]+ +){{0,2}}?(?={CODE_NAME})"
)
_OLD_YEAR = re.compile(r"[ .](?:19[6-9]\d|200[01]|(?<=\d\.)(?:[6-9]\d|0[01]))(?!\d)")
_BIRTH = compile_folded(" *+(?:р[а-я]{0,4}[ .]*+)?(?:народж|н\\.)")
_CRIMINAL_CODE, _CRIMINAL_PROCEDURE = CODES["КК"], CODES["КПК"]


@dataclass(frozen=True, slots=True)
class _Declaration:
    position: int
    act: Edition | Act
    alias: Name | None = None
    """None where it holds for every name of the code, as after «тут і далі»."""


def resolve_in_scope(reading: Reading) -> None:
    """Give each mention what the declarations before it say, unless its own phrase names an edition."""
    acts = {mention.act for mention in reading.mentions}
    declarations = list(_declarations(reading))
    if _CRIMINAL_PROCEDURE.editions[1] in acts:
        declarations[:0] = _old_criminal_procedure(reading)
    if declarations:
        _apply(reading, declarations)
    _apply_wordings(reading)
    if _CRIMINAL_CODE.editions[1] in acts:
        _apply_convictions(reading)


def name_at(reading: Reading, start: int, end: int) -> Iterator[tuple[bytes, int]]:
    """The stem of each word but «України», and each number, with where it ends."""
    for word in _WORD.finditer(reading.folded, start, end):
        stem = reading.text[word.start() : word.end()].encode() if word[0].isdigit() else word[0][: len(_UKRAINE)]
        if stem != _UKRAINE:
            yield stem, word.end()


def _declarations(reading: Reading) -> Iterator[_Declaration]:
    text, folded = reading.text, reading.folded
    for word in _HEREAFTER.finditer(folded):
        at = word.end() - len("далі")
        found = _ALIAS.match(folded, at)
        if found and not text[found.start("alias")].isupper():
            found = None
        if not found and not folded.endswith(_THROUGHOUT, 0, at):
            continue
        usual = found and code_at(found["alias"])
        if (
            found
            and usual
            and folded[found.end()] == ord(")")
            and folded.endswith(_SPELT_OUT[usual[0].abbreviation], 0, at)
        ):
            continue  # the commonest declaration says nothing new
        if act := _declared_act(reading, at):
            alias = tuple(stem for stem, _ in name_at(reading, *found.span("alias"))) if found else None
            yield _Declaration(at, act, alias)


def _declared_act(reading: Reading, at: int) -> Edition | Act | None:
    """The code whose name a declaration follows, or holds: «(тут і далі - ЦПК у редакції до 15.12.2017)»."""
    folded = reading.folded
    named = [*ANY_CODE.finditer(folded, max(0, at - _REACH), at + _REACH)]
    before = next((each for each in reversed(named) if each.start() < at), None)
    if before and not (
        _ANOTHER_SUBJECT.search(folded, before.end(), at) or SENTENCE_END.search(reading.text, before.end(), at)
    ):
        return reading.act_of(before)
    inside = next((each for each in named if at < each.start() < at + 20 and each["edition"] is not None), None)
    return inside and reading.act_of(inside)


def _old_criminal_procedure(reading: Reading) -> Iterator[_Declaration]:
    """Cases that were pending in 2012 were heard to their end under the old code, in every instance."""
    old, folded = _CRIMINAL_PROCEDURE.editions[0], reading.folded
    position = reading.text.find(old.name)
    while position >= 0:
        for cue in _HEARD_UNDER.finditer(folded, max(0, position - _REACH), position):
            if (named := ANY_CODE.match(folded, cue.end())) and reading.act_of(named) is old:
                yield _Declaration(0, old)
                return
        position = reading.text.find(old.name, position + 1)


def _apply(reading: Reading, declarations: list[_Declaration]) -> None:
    throughout: dict[str, Edition] = {}
    aliases: dict[Name, Edition | Act] = {}
    openings: tuple[bytes, ...] = ()
    waiting = declarations[::-1]
    for chain in reading.chains():
        last = chain[-1]
        while waiting and waiting[-1].position < last.end:
            declared = waiting.pop()
            if declared.alias:
                aliases[declared.alias] = declared.act
                openings = tuple({*openings, declared.alias[0][:2]})
            elif isinstance(declared.act, Edition):
                throughout[declared.act.code] = declared.act
        named = reading.folded.startswith(openings, last.numbers_end)
        act, end = _by_alias(reading, last, aliases) if named else (None, last.end)
        if not act and isinstance(last.act, Edition):
            act = throughout.get(last.act.code)
        if not act or act is last.act or (isinstance(last.act, Edition) and not goes_by_date(reading, last)):
            continue
        same_code = isinstance(act, Edition) and isinstance(last.act, Edition) and act.code == last.act.code
        if not same_code or _holds(reading, chain, act):
            for mention in chain:
                mention.act, mention.end, mention.implied = act, end, mention.act is Act.THIS_CODE


def _by_alias(reading: Reading, last: Mention, aliases: dict[Name, Edition | Act]) -> tuple[Edition | Act | None, int]:
    """The act of the longest alias that is the whole of the name after the numbers, and where the mention then ends."""
    start = last.numbers_end
    words = [*name_at(reading, start, start + 80)]
    for length in range(len(words), 0, -1):
        end = words[length - 1][1]
        if act := aliases.get(tuple(stem for stem, _ in words[:length])):
            longer = any(end < each <= last.end for _, each in words[length:])
            if not longer and not (act is Act.OTHER_CODE and _UKRAINE in reading.folded[end : last.end]):
                return act, max(end, last.end)
    return None, last.end


def goes_by_date(reading: Reading, mention: Mention) -> bool:
    if not isinstance(mention.act, Edition):
        return False
    code = CODES[mention.act.code]
    stated = named_edition(code, reading.text, reading.folded, mention.end, reading.day)
    return not stated and mention.act is code.edition_on(reading.day)


def _holds(reading: Reading, chain: list[Mention], act: Edition | Act) -> bool:
    return isinstance(act, Edition) and all(
        could_hold(reading.text, reading.folded, each.numbers_start, each.numbers_end, act) for each in chain
    )


def _apply_wordings(reading: Reading) -> None:
    """An edition that opens the sentence, or stands between the numbers and the name."""
    text, folded, mentions = reading.text, reading.folded, reading.mentions
    for word in _WORDING.finditer(folded):
        at = word.end() - len("редакц")
        opening = _OPENS_WITH_WORDING.search(folded, max(0, at - 30), at)
        if not opening:
            continue
        after = bisect_right(mentions, at, key=lambda mention: mention.start)
        if after and at < mentions[after - 1].numbers_end:
            covered = mentions[after - 1 : after]
        elif text[opening.start()].isupper():
            ending = SENTENCE_END.search(text, at, at + _REACH)
            covered = mentions[
                after : bisect_right(
                    mentions, ending.end() - 2 if ending else at + _REACH, key=lambda mention: mention.start
                )
            ]
        else:
            continue
        for mention in covered:
            if isinstance(act := mention.act, Edition) and goes_by_date(reading, mention):
                mention.act = named_edition(CODES[act.code], text, folded, opening.start("clause"), reading.day) or act


def _apply_convictions(reading: Reading) -> None:
    """«судимий 17.04.1998 за ст. 140 КК»: an earlier conviction is under the code of its own day."""
    text, folded, (old, new) = reading.text, reading.folded, _CRIMINAL_CODE.editions
    for chain in reading.chains():
        start = chain[0].start
        if chain[0].act is not new or not _OLD_YEAR.search(text, max(0, start - _REACH), start):
            continue
        day, end = last_date(text, folded, max(0, start - _REACH), start)
        if not day or day >= new.start or _BIRTH.match(folded, end) or not goes_by_date(reading, chain[-1]):
            continue
        is_record = _CONVICTED.search(folded, max(0, start - _RECORD), start)
        if is_record and not SENTENCE_END.search(text, end + 5, start) and _holds(reading, chain, old):
            for mention in chain:
                mention.act = old
