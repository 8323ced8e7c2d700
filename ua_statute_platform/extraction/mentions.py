"""Finding the mentions of articles in a text, each with the act that its own phrase names."""

import re
from dataclasses import dataclass
from datetime import date
from enum import Enum
from functools import lru_cache

from ..codes.catalogue import CODES, CONSTITUTION, Code, Edition
from ..codes.names import code_at
from ..codes.spelling import compile_folded, fold
from . import grammar
from .editions import named_edition
from .grammar import NAMED_CODE, NUMBERS, ORDINAL, OTHER_ACT, UNIT, WORD_START

_LOOK_BACK = 300
_BROKEN_LIST = 30
"""How many characters of something else may interrupt a list before its code is named."""

_MENTION = compile_folded(grammar.MENTION)
_UNMARKED_END = compile_folded(f"0  *+{NAMED_CODE}")
_UNMARKED_NUMBERS = compile_folded(f"(?P<unit>{WORD_START}{UNIT}[ .]*+)*+(?<![_№/]){NUMBERS}")
_CUE = compile_folded(
    f"{WORD_START}(?:керуючись|руководствуясь|відповідно до|відповідності до|згідно(?: з| зі| із| до)?|підставі"
    "|(?:передбачен|вимог|положен|норм)[а-я]{0,5}|за|[ст]|тс|[сc]?[тa]{1,2}а?т{1,3}[яіею]{1,2}(?:ми|й|х)?"
    "|ст[а-я]{1,6})[ .,:]*+$"
)
_LIST_GOES_ON = compile_folded(f"(?:[,;]|{WORD_START}(?:та|і)) *+$")
_CONNECTIVE = f"(?:зокрема|саме|своїй|своєї|вимог[а-я]*+|положен[а-я]*+|норм[а-я]*+|[аув]|{ORDINAL}|{UNIT}[ .0,-]*+)"
_ACT_BEFORE = compile_folded(
    f'{WORD_START}(?:{NAMED_CODE}|(?P<other>{OTHER_ACT})[^"(),;]{{0,50}}?(?:"[^"]{{0,200}}")?)'
    f"(?: *+\\((?:далі|в ред|у ред)[^()]{{0,80}}\\))?(?P<link>[ ,.:(-]*+(?:{_CONNECTIVE}[ ,.:(-]*+){{0,10}})$"
)
_LETTER = compile_folded("[а-я]")
_RUSSIAN_LETTERS = re.compile("[ыэЫЭ]")
_UKRAINIAN_LETTERS = re.compile("[іїєІЇЄ]")


class Act(Enum):
    """What a mention belongs to, where that is not the edition of a code."""

    OTHER = "a law, a convention, a contract"
    OTHER_CODE = "a code that is foreign or not in our table"
    THIS_CODE = "«цього Кодексу»"


@dataclass(slots=True)
class Mention:
    start: int
    numbers: tuple[int, int]
    end: int
    act: Edition | Act | None
    implied: bool = False


@lru_cache(maxsize=1024)
def _code_named(name: bytes) -> Code | None:
    found = code_at(name + fold(" України"))
    return found and found[0]


class Reading:
    """One text being read. `mentions` are in the text's order."""

    def __init__(self, text: str, day: date) -> None:
        self.text = text
        self.day = day
        self.folded = fold(text)
        self.mentions: list[Mention] = []
        self._editions: dict[bytes, Edition] = {}
        self._waiting: list[Mention] = []  # the chain so far of mentions that touch and have met no act
        self._free = 0  # where the text that no earlier mention has claimed starts
        self._find()

    def _find(self) -> None:
        folded, mentions, editions, unmarked = self.folded, self.mentions, self._editions, _UNMARKED_END.search
        position = 0
        for found in _MENTION.finditer(folded):
            start, end = found.span()
            if unmarked(folded, position, start):
                self._find_unmarked(position, start)
            position = end
            # Most mentions: a name met before, one space after the numbers, and no chain to close.
            edition = editions.get(found["name"]) if found.lastgroup == "name" and not self._waiting else None
            if edition and folded[found.end("numbers") - 2] == 48:
                mentions.append(Mention(start, found.span("numbers"), end, edition))
                self._free = end
            else:
                self._take(found)
        self._find_unmarked(position, len(folded))
        self._give_up_waiting()

    def _take(self, found: re.Match[bytes]) -> None:
        start, end = found.span()
        if self._waiting and self._waiting[-1].end != start:
            self._give_up_waiting()
        act = self.act_of(found)
        glued = start and _LETTER.match(self.folded, start - 1)
        if glued and act is None and not self._waiting and self.folded[start + 2] != ord(".") and end - start < 9:
            return  # «міст 5»
        mention = Mention(start, found.span("numbers"), end, None)
        self.mentions.append(mention)
        self._waiting.append(mention)
        if act is None:
            return
        # In «ЦК ст. 15, ЦПК ст. 4» the name after the comma opens the next citation.
        after_comma = _LIST_GOES_ON.search(self.folded, max(start, mention.numbers[1] - 6), mention.numbers[1])
        if after_comma and (before := self._act_before()):
            mention.end = mention.numbers[1]
            self._close(before, self._trimmed(mention))
        else:
            self._close(act, end)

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
        return max(self.folded.rfind(digit, *mention.numbers) for digit in b"0^") + 1

    def _act_before(self) -> Edition | Act | None:
        """The act named just before the waiting chain: «Цивільним кодексом України (статті 15, 16)»."""
        start, last = self._waiting[0].start, self._waiting[-1]
        found = _ACT_BEFORE.search(self.folded, max(self._free, start - _LOOK_BACK), start)
        if not found or (b"," in found["link"][:2] and self.name_follows(last)):
            return None
        return self.act_of(found)

    def name_follows(self, mention: Mention) -> bool:
        """Whether a capitalised word, perhaps the name of an act that we do not know, follows the numbers."""
        end = mention.numbers[1]
        return self.text[end : end + 1].isupper() and not self.folded[self._trimmed(mention) : end].strip()

    def _find_unmarked(self, start: int, end: int) -> None:
        """Numbers that lack a marker: «…СК України, 12, 141 ЦПК України», «керуючись 12 ЦПК», «ч. 1 185 КК»."""
        for ending in _UNMARKED_END.finditer(self.folded, start, end):
            name = ending.start("name")
            window = max(start, name - _LOOK_BACK)
            lists = [each for each in _UNMARKED_NUMBERS.finditer(self.folded, window, name) if each.end() == name]
            start = ending.end()
            if not lists:
                continue
            first = lists[0].start()
            goes_on = self.mentions and first - self.mentions[-1].end < _LOOK_BACK // 2
            before = self.folded[max(0, first - 30) : first]
            adjoins = self.mentions and not before[-(first - self.mentions[-1].end) :].strip()
            if not (lists[0]["unit"] or _CUE.search(before) or adjoins or (goes_on and _LIST_GOES_ON.search(before))):
                continue
            if self._waiting and first - self._waiting[-1].end > _BROKEN_LIST:
                self._give_up_waiting()
            self.mentions.append(Mention(first, (first, name), start, None))
            self._waiting.append(self.mentions[-1])
            self._close(self.act_of(ending), start)

    def act_of(self, found: re.Match[bytes]) -> Edition | Act | None:
        """The act in a match of a pattern that holds NAMED_CODE."""
        name = found["name"]
        code = name and _code_named(name)
        if not code:
            return _unnamed_act(found)
        if found["estate"]:
            return Act.OTHER
        soviet = found["soviet"] or found["soviet_too"]
        if found["foreign"] or (soviet and code.abbreviation == CONSTITUTION):
            return Act.OTHER_CODE
        ambiguous = code.in_russian and len(name) <= 4 and name[:1] == fold("г") and _may_be_russian(self.text)
        if ambiguous and code.in_russian and _is_russian(self.text[max(0, found.end() - 150) : found.end() + 50]):
            code = CODES[code.in_russian]
        named = found["edition"] is not None and named_edition(code, self.text, self.folded, found.start("edition"))
        if named or soviet:
            return named or code.editions[0]
        edition = code.edition_on(self.day)
        if not ambiguous:
            self._editions[name] = edition
        return edition


def _unnamed_act(found: re.Match[bytes]) -> Act | None:
    if found.lastgroup == "this_code":
        return Act.THIS_CODE
    if found["other"]:
        return Act.OTHER_CODE if _CODE_WORD in found["other"] else Act.OTHER
    return None


_CODE_WORD = fold("кодекс")


def _may_be_russian(text: str) -> bool:
    return "ы" in text or "Ы" in text


def _is_russian(words: str) -> bool:
    return len(_RUSSIAN_LETTERS.findall(words)) > len(_UKRAINIAN_LETTERS.findall(words))
