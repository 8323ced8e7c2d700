"""Finding the mentions of articles in a text, each with the act that its own phrase names."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from enum import Enum
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

from ..codes.catalogue import CODES, CONSTITUTION, Code, Edition
from ..codes.names import code_at, code_misspelt
from ..codes.spelling import compile_folded, fold
from . import grammar
from .editions import date_in_header, named_edition
from .grammar import LINK_TO_MARKER, NAMED_CODE, NUMBERS, OTHER_ACT, TERM, UNIT, WORD_START
from .markup import cleaned_and_folded

_LOOK_BACK = 300
_BROKEN_LIST = 30
"""How many characters of something else may interrupt a list before its code is named."""

_MENTION = compile_folded(grammar.MENTION)
ANY_CODE = compile_folded(WORD_START + NAMED_CODE)
UNMARKED_END = compile_folded(f"0  *+(?=[а-я][ .а-я]){NAMED_CODE}")
_UNMARKED_NUMBERS = compile_folded(f"(?P<unit>{WORD_START}{UNIT}[ .]*+)*+(?<![_№/]){NUMBERS}")
_CUE = compile_folded(
    f"{WORD_START}(?:керуючись|руководствуясь|відповідно до|відповідності до|згідно(?: з| зі| із| до)?|підставі"
    "|(?:передбачен|вимог|положен|норм)[а-я]{0,5}|[ст]|тс|[ст][ста]{2,6}[яіею]{1,2}(?:ми|х)?"
    "|ст[а-я]{1,6})[ .,:]*+$"
)
_CHARGED = compile_folded(f"{WORD_START}за *+$")
_LIST_GOES_ON = compile_folded(f"(?:[,;]|{WORD_START}(?:та|і)) *+$")
_ACT_BEFORE = compile_folded(
    f'{WORD_START}(?:{NAMED_CODE}|(?P<other>{OTHER_ACT})[^"(),;]{{0,50}}?(?:"[^"]{{0,200}}")?)'
    f"(?: *+\\((?:далі|в ред|у ред)[^()]{{0,80}}\\))?(?P<link>{LINK_TO_MARKER})$"
)
_WORD_ENDING_IN_MARKER = compile_folded("(?<=[а-я])ст(?!\\.|атт)")  # «міст 5», «вести 5»
_NUMBERS_BEFORE = compile_folded(
    f"(?P<unit>{WORD_START}(?:{UNIT}|ст)[ .]*+)?(?<![_№/.0-])0{{1,4}}+"
    f"(?:(?:-|, *| +(?:та|і) +)0{{1,4}}+|\\^)*+(?P<ending>-?[а-я]{{1,2}})? *+$"
)
_PUNISHMENT = compile_folded(f"(?<=[0^])(?: *+-++ *+|,? ++)0++(?: 000)*+ *+(?:\\([^()]*\\) *+)?(?={TERM})")
_OPEN_RANGE = compile_folded("[0^] *+(?:-|по|(?P<up_to>до)) *+$")
_FROM = compile_folded(f"{WORD_START}(?:від|з|зі|із) +$")
_FIRST_NUMBER = compile_folded("[0^-]{0,12}")
_DIGIT = ord("0")
_END = attrgetter("end")
_UKRAINE = fold(" України")
_TWO_FACED = {fold(code.abbreviation) for code in CODES.values() if code.in_russian}
_ERAS = sorted({date.min, *(edition.start for code in CODES.values() for edition in code.editions)})
"""The days on which any code changed its edition."""


class Act(Enum):
    """What a mention belongs to, where that is not the edition of a code."""

    OTHER = "a law, a convention, a contract"
    OTHER_CODE = "a code that is foreign or not in our table"
    THIS_CODE = "«цього Кодексу»"


_UNNAMED: dict[str | None, Act] = {
    "law": Act.OTHER,
    "other": Act.OTHER,
    "other_code": Act.OTHER_CODE,
    "this_code": Act.THIS_CODE,
}


@dataclass(slots=True)
class Mention:
    start: int
    numbers_start: int
    numbers_end: int
    end: int
    act: Edition | Act | None
    implied: bool = False


@lru_cache(maxsize=1024)
def _code_named(name: bytes) -> Code | None:
    found = code_at(name + _UKRAINE)
    return found and found[0]


@lru_cache(maxsize=4096)
def _plain_meaning(name: bytes, era: date) -> Edition | None:
    """The edition that a name with nothing special after it means, unless the text's language matters."""
    code = _code_named(name)
    return code.edition_on(era) if code and not _means_another_in_russian(name) else None


def forget_names() -> None:
    """Empty the caches of what names mean, as a benchmark must."""
    _code_named.cache_clear()
    _plain_meaning.cache_clear()


def _means_another_in_russian(name: bytes) -> bool:
    return name.rstrip(_UKRAINE[1:2]) in _TWO_FACED


class Reading:
    """One text being read. `mentions` are in the text's order."""

    def __init__(self, text: str, day: date | None) -> None:
        self.text, self.folded = cleaned_and_folded(text)
        self.day = day or date_in_header(self.text, self.folded) or date.max
        self.mentions: list[Mention] = []
        self._waiting: list[Mention] = []  # the chain so far of mentions that touch and have met no act
        self._free = 0  # where the text that no earlier mention has claimed starts
        self._find()

    def _find(self) -> None:
        folded, mentions, waiting, unmarked = self.folded, self.mentions, self._waiting, UNMARKED_END.search
        era = _ERAS[bisect_right(_ERAS, self.day) - 1]
        position = 0
        for found in _MENTION.finditer(folded):
            start, end = found.span()
            if unmarked(folded, position, start):
                self._find_unmarked(position, start)
            position = end
            numbers_start, numbers_end = found.span("numbers")
            kind = found.lastgroup
            act = _plain_meaning(found["name"], era) if kind == "name" else _UNNAMED.get(kind)
            # Most mentions: an act straight after the last digit, and no chain to close.
            if act and not waiting and folded[numbers_end - 2] == _DIGIT:
                mentions.append(Mention(start, numbers_start, numbers_end, end, act))
                self._free = end
            else:
                self._take(found, act or (self.act_of(found) if kind != "numbers" else None))
        self._find_unmarked(position, len(folded))
        self._give_up_waiting()

    def _take(self, found: re.Match[bytes], act: Edition | Act | None) -> None:
        start, end = found.span()
        if self._waiting and self._waiting[-1].end != start:
            self._give_up_waiting()
        if act is None and not self._waiting and _WORD_ENDING_IN_MARKER.match(self.folded, start):
            return
        if not found["numbers"]:
            self._take_numbers_before(start, end, act)
            return
        if self._waiting and self._opens_range(self._waiting[-1]):
            mention = self._waiting[-1]
            mention.numbers_end, mention.end = found.end("numbers"), end
        else:
            mention = Mention(start, *found.span("numbers"), end, None)
            self.mentions.append(mention)
            self._waiting.append(mention)
        if act is None:
            if term := _PUNISHMENT.search(self.folded, max(mention.numbers_start, end - 40), end + 12):
                mention.numbers_end = mention.end = min(term.start(), end)
            return
        # In «ЦК ст. 15, ЦПК ст. 4» the name after the comma opens the next citation.
        name = mention.numbers_end
        after_comma = self.folded[name - 2] != _DIGIT and _LIST_GOES_ON.search(self.folded, name - 4, name)
        if after_comma and (before := self._act_before()):
            self._close(before, self._trimmed(mention))
        else:
            self._close(act, end)

    def _take_numbers_before(self, marker: int, end: int, act: Edition | Act | None) -> None:
        """«625 статті ЦК», «19-й статті Конституції»."""
        found = not self._waiting and _NUMBERS_BEFORE.search(self.folded, max(self._free, marker - 40), marker)
        if found and not found["unit"] and act:
            numbers_end = found.start("ending") if found["ending"] else marker
            self.mentions.append(Mention(found.start(), found.start(), numbers_end, end, act))
        self._close(act, end)

    def _opens_range(self, mention: Mention) -> bool:
        """«ст. 76 - » or «від ст. 76 до », before another marker."""
        found = _OPEN_RANGE.search(self.folded, mention.numbers_start, mention.numbers_end)
        return bool(
            found and (not found["up_to"] or _FROM.search(self.folded, max(0, mention.start - 6), mention.start))
        )

    def chains(self) -> Iterator[list[Mention]]:
        """The mentions, in runs that share the act after the last."""
        return (list(chain) for _, chain in groupby(self.mentions, _END))

    def first_number(self, mention: Mention) -> str:
        found = _FIRST_NUMBER.match(self.folded, mention.numbers_start)
        return self.text[slice(*found.span())] if found else ""

    def _close(self, act: Edition | Act | None, end: int) -> None:
        for mention in self._waiting:
            mention.act, mention.end = act, end
        self._waiting.clear()
        self._free = end

    def _give_up_waiting(self) -> None:
        if self._waiting:
            self._close(self._act_before(), self._trimmed(self._waiting[-1]))

    def _trimmed(self, mention: Mention) -> int:
        """The end of a mention's last digit."""
        return max(self.folded.rfind(digit, mention.numbers_start, mention.numbers_end) for digit in b"0^") + 1

    def _act_before(self) -> Edition | Act | None:
        """The act named just before the waiting chain: «Цивільним кодексом України (статті 15, 16)»."""
        start, last = self._waiting[0].start, self._waiting[-1]
        found = _ACT_BEFORE.search(self.folded, max(self._free, start - _LOOK_BACK), start)
        if not found or ((found["other"] or set(found["link"]) & set(b",.")) and self.name_follows(last)):
            return None
        return self.act_of(found)

    def name_follows(self, mention: Mention) -> bool:
        """Whether a capitalised word, perhaps the name of an act that we do not know, follows the numbers."""
        end = mention.numbers_end
        return self.text[end : end + 1].isupper() and not self.folded[self._trimmed(mention) : end].strip()

    def _find_unmarked(self, start: int, end: int) -> None:
        """Numbers that lack a marker: «…СК України, 12, 141 ЦПК України», «керуючись 12 ЦПК», «ч. 1 185 КК»."""
        for ending in UNMARKED_END.finditer(self.folded, start, end):
            name = ending.start("name")
            window = max(start, name - _LOOK_BACK)
            lists = [each for each in _UNMARKED_NUMBERS.finditer(self.folded, window, name) if each.end() == name]
            start = ending.end()
            if not lists:
                continue
            first = lists[0].start()
            if not (lists[0]["unit"] or self._is_cued(first, ending)):
                continue
            if self._waiting and first - self._waiting[-1].end > _BROKEN_LIST:
                self._give_up_waiting()
            self.mentions.append(Mention(first, first, name, start, None))
            self._waiting.append(self.mentions[-1])
            self._close(self.act_of(ending), start)

    def _is_cued(self, first: int, ending: re.Match[bytes]) -> bool:
        """Whether the words before unmarked numbers show them to be articles, and not a house or a page."""
        window = max(0, first - 30)
        if _CUE.search(self.folded, window, first):
            return True
        surely_a_code = ending.end() - ending.start("name") > 2  # «ПК» is also a computer
        if surely_a_code and _CHARGED.search(self.folded, window, first):
            return True
        if not self.mentions or first - self.mentions[-1].end > _LOOK_BACK // 2:
            return False
        between = self.folded[self.mentions[-1].end : first].strip()
        goes_on = (surely_a_code or len(between) <= 2) and _LIST_GOES_ON.search(self.folded, window, first)
        return not between or bool(goes_on)

    def act_of(self, found: re.Match[bytes]) -> Edition | Act | None:
        """The act in a match of a pattern that holds NAMED_CODE."""
        name = found["name"]
        code = name and _code_named(name)
        if not code:
            return self._unnamed_act(found)
        if found["namesake"]:
            return Act.OTHER
        soviet = found["soviet"] or found["soviet_too"]
        if found["foreign"] or (soviet and code.abbreviation == CONSTITUTION):
            return Act.OTHER_CODE
        if code.in_russian and _means_another_in_russian(name) and self._is_russian_at(found.end()):
            code = CODES[code.in_russian]
        named = found["edition"] is not None and named_edition(
            code, self.text, self.folded, found.start("edition"), self.day
        )
        return named or (code.editions[0] if soviet else code.edition_on(self.day))

    def _unnamed_act(self, found: re.Match[bytes]) -> Edition | Act | None:
        if found.lastgroup == "ukraine":
            code = code_misspelt(found["other_code"])
            return code.edition_on(self.day) if code else Act.OTHER_CODE
        return Act.OTHER if found["other"] else _UNNAMED.get(found.lastgroup)

    def _is_russian_at(self, position: int) -> bool:
        words = self.text[max(0, position - 150) : position + 50].lower()
        return sum(map(words.count, "ыэъ")) > sum(map(words.count, "іїє"))
