"""Which law each mention of one means, by all that the decision says of its laws."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from datetime import date
from functools import cache, cached_property
from typing import NamedTuple

from ..codes.laws import CONVENTION, Law, TitleKey, law_numbered, laws_by_title, same_number, title_key
from ..codes.spelling import compile_folded, fold, occurrences
from .grammar import LINK_TO_MARKER, WORD_START
from .law_names import LONGEST_TITLE, Naming, convention_at, law_at
from .mentions import Act, Mention, Reading
from .scope import DECLARED_ALIAS, Name, name_at

_LAW_WORD, _SHORT_LAW_WORD, _CONVENTION_WORD, _HEREAFTER = map(fold, ("закон", "зу ", "конвенц", "далі"))
_AMENDING = title_key("Про внесення змін")
_ALIAS = compile_folded(
    f"[^().;]{{0,60}}?(?:\\([^()]{{0,100}}?(?:\\) *+\\()?)?{DECLARED_ALIAS}(?P<alias>[^(),;]{{2,80}}+)"
)
_OF_A_WORDING = compile_folded("(?:ред[а-я.]*|внесен[а-я]*|змінами)(?: +згідно(?: +і?з)?)? *$")
_LEADS_TO_MARKER = compile_folded(f"(?: *+\\([^()]{{0,80}}\\))?{LINK_TO_MARKER}$")
_LAW_BEFORE = compile_folded(f"{WORD_START}(?:закон|зу |конвенц)")
_NEIGHBOURS = 40


class LawMention(NamedTuple):
    mention: Mention
    title: str
    """Else its number, as «№ 1058-IV»."""
    edition: str
    end: int
    implied: bool


def law_mentions(reading: Reading) -> Iterator[LawMention]:
    """The mentions of laws and of the European Convention, in the text's order."""
    if not any(mention.act in (Act.OTHER, None) for mention in reading.mentions):
        return
    laws = _Laws(reading)
    for chain in reading.chains():
        if chain[-1].act in (Act.OTHER, None) and (meant := laws.meant_by(chain)):
            yield from (LawMention(mention, *meant) for mention in chain)


def _by_opening(laws: Mapping[TitleKey, Law]) -> dict[TitleKey, set[Law]]:
    """The laws whose titles go on after each run of first words."""
    fuller: dict[TitleKey, set[Law]] = {}
    for key, law in laws.items():
        for length in range(2, len(key)):
            fuller.setdefault(key[:length], set()).add(law)
    return fuller


@cache
def _fuller_known_titles() -> dict[TitleKey, set[Law]]:
    return _by_opening(laws_by_title())


class _Laws:
    """A decision's laws. Most mentions name a known one in full, so the text is searched only when one does not."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._cited: list[tuple[str, Naming]] = []
        """The first number of each mention so far, with its law."""

    def meant_by(self, chain: list[Mention]) -> tuple[str, str, int, bool] | None:
        reading, last = self._reading, chain[-1]
        start, number = last.numbers_end, reading.first_number(last)
        law = law_at(reading, start)
        own = law or convention_at(reading, start)
        if not own and last.end <= start and not reading.name_follows(last):
            own = self._named_before(chain[0].start)
        end = max(last.end, own.end if own else 0)
        meant = own if own and own.law and (own.law.acts or not law) else None
        if not meant and (aliased := self._by_alias(start, own)):
            meant, end = aliased[0], max(end, aliased[1])
        elif not meant and own:
            is_law = law or own.start < start
            meant = self._completed(own, number) if is_law else self._bare_convention(start)
        if not meant or not (meant.law or meant.number):
            return None
        self._cited.append((number, meant))
        implied = bool(own and not (own.law or own.number))
        if not meant.law:
            return f"№ {meant.number}", "", end, implied
        return meant.law.title, meant.law.edition(meant.adopted or reading.day, meant.number), end, implied

    @cached_property
    def _namings(self) -> list[Naming]:
        """Those that give a title or a number, in the text's order."""
        reading, folded = self._reading, self._reading.folded
        starts = sorted(at for word in (_LAW_WORD, _SHORT_LAW_WORD) for at in occurrences(word, folded))
        namings = (law_at(reading, at) for at in starts if not at or folded[at - 1] < 128)
        return [naming for naming in namings if naming and (naming.law or naming.number)]

    @cached_property
    def _aliases(self) -> dict[Name, Naming]:
        reading = self._reading
        aliases: dict[Name, Naming] = {}
        conventions = (convention_at(reading, at) for at in occurrences(_CONVENTION_WORD, reading.folded))
        for naming in (*self._namings, *filter(None, conventions)) if _HEREAFTER in reading.folded else ():
            if naming.law and (found := _ALIAS.match(reading.folded, naming.end)):
                aliases.setdefault(tuple(stem for stem, _ in name_at(reading, *found.span("alias"))), naming)
        return aliases

    @cached_property
    def _titled_by_number(self) -> dict[str, dict[str, Law]]:
        """By the number's digits, and then by the whole of it."""
        laws: dict[str, dict[str, Law]] = {}
        for naming in self._namings:
            if naming.law and naming.number:
                laws.setdefault(naming.number.partition("-")[0], {}).setdefault(naming.number, naming.law)
        return laws

    @cached_property
    def _fuller_titles(self) -> dict[TitleKey, set[Law]]:
        return _by_opening({title_key(each.law.title): each.law for each in self._namings if each.law})

    @cached_property
    def _by_day(self) -> dict[date | None, Naming]:
        return {naming.adopted: naming for naming in self._namings}

    def _by_alias(self, start: int, own: Naming | None) -> tuple[Naming, int] | None:
        if own and (own.number or own.points_back):
            return None
        words = [*name_at(self._reading, start, start + 100)] if self._aliases else []
        for length in range(len(words), 0, -1):
            end = words[length - 1][1]
            if (naming := self._aliases.get(tuple(stem for stem, _ in words[:length]))) and not (
                own and own.law and end < own.end - 1
            ):
                return self._titled(naming), end
        return None

    def _named_before(self, start: int) -> Naming | None:
        """As in «Закон України «Про іпотеку» у статті 33»."""
        reading, window = self._reading, max(0, start - LONGEST_TITLE)
        for word in _LAW_BEFORE.finditer(reading.folded, window, start):
            naming = law_at(reading, word.start()) or convention_at(reading, word.start())
            if naming and (naming.law or naming.number) and _LEADS_TO_MARKER.match(reading.folded, naming.end, start):
                return naming
        return None

    def _completed(self, own: Naming, article: str) -> Naming | None:
        if own.law or own.number:
            return self._titled(own)
        if own.adopted:
            return self._titled(self._by_day[own.adopted]) if own.adopted in self._by_day else None
        alike = {naming.law: naming for number, naming in self._cited[-_NEIGHBOURS:] if number == article}
        if len(alike) == 1 and (same := next(iter(alike.values()))).law != Law(CONVENTION):
            return same
        before = bisect_left(self._namings, own.start, key=lambda naming: naming.start)
        earlier = (each for each in reversed(self._namings[max(0, before - _NEIGHBOURS) : before]))
        return next((self._titled(each) for each in earlier if not self._only_amends(each)), None)

    def _titled(self, own: Naming) -> Naming:
        """With the title that the text or the catalogue has for its number, or the full form of a short title."""
        law = own.law
        if law and law.acts:
            return own
        if own.number and not law:
            titled = self._titled_by_number.get(own.number.partition("-")[0], {})
            law = next((each for number, each in titled.items() if same_number(number, own.number)), None)
            law = law or law_numbered(own.number)
        if law and not law.acts and (key := title_key(law.title))[: len(_AMENDING)] != _AMENDING:
            fuller = self._fuller_titles.get(key) or _fuller_known_titles().get(key, set())
            law = next(iter(fuller)) if len(fuller) == 1 else law
        return Naming(own.start, own.end, law, own.number, own.adopted)

    def _only_amends(self, naming: Naming) -> bool:
        if naming.law and title_key(naming.law.title)[: len(_AMENDING)] == _AMENDING:
            return True
        return bool(_OF_A_WORDING.search(self._reading.folded, max(0, naming.start - 40), naming.start))

    def _bare_convention(self, start: int) -> Naming | None:
        """The European one, unless the last convention that was named in full is another."""
        reading, at = self._reading, start
        for _ in range(_NEIGHBOURS):
            if (at := reading.folded.rfind(_CONVENTION_WORD, 0, at)) < 0:
                break
            if (naming := convention_at(reading, at)) is None:
                return None
            if naming.law:
                break
        return Naming(start, start, Law(CONVENTION))
