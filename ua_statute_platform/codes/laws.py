"""The most cited laws, and one identity for a law however its title is spelt."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cache, lru_cache

from .catalogue import data_rows
from .spelling import fold

CONVENTION = "ЄКПЛ"
STEM_LETTERS = 5

TitleKey = tuple[bytes, ...]

_WORD = re.compile(r"[^\W_]+(?:['`’ʼ\"][яюєї][^\W_]*)?")
_UNSAID = {fold(word)[:STEM_LETTERS] for word in ("і", "та", "в", "у", "з", "із", "зі", "України")}


@dataclass(frozen=True)
class Law:
    title: str
    acts: tuple[tuple[str, date], ...] = ()
    """The number and the day of adoption of each act that has borne the title, the earliest first."""

    def edition(self, day: date, number: str | None = None) -> str:
        """The year of adoption of the act with that number, else of the last one by that day."""
        named = [adopted for own, adopted in self.acts if number and same_number(own, number)]
        adopted = (
            named or [adopted for _, adopted in self.acts if adopted <= day] or [each for _, each in self.acts[:1]]
        )
        return str(adopted[-1].year) if adopted else ""


@lru_cache(maxsize=4096)
def title_key(title: str) -> TitleKey:
    """The starts of a title's words, and its numbers, without what typists vary: endings, «і» for «та», «України»."""
    stems = (
        word.encode() if word.isdigit() else fold(word).translate(None, b"'\"")[:STEM_LETTERS]
        for word in _WORD.findall(title)
    )
    return tuple(stem for stem in stems if stem not in _UNSAID)


def same_number(first: str, second: str) -> bool:
    """«2262» is «2262-XII», but «2262-IV» is another convocation's."""
    shorter, longer = sorted((first, second), key=len)
    return longer == shorter or longer.startswith((f"{shorter}-", f"{shorter}/"))


@cache
def laws_by_title() -> dict[TitleKey, Law]:
    """Under their full and their short titles."""
    laws: dict[TitleKey, Law] = {}
    for title, acts, *short in data_rows("laws.tsv"):
        numbered = (act.split("@") for act in acts.split())
        law = Law(title, tuple((number, date.fromisoformat(day)) for number, day in numbered))
        laws |= {title_key(each): law for each in ";".join([title, *short]).split(";")}
    return laws


def law_numbered(number: str) -> Law | None:
    laws = {
        law
        for law in _by_digits().get(re.split("[-/]", number)[0], ())
        for own, _ in law.acts
        if same_number(own, number)
    }
    return laws.pop() if len(laws) == 1 else None


@cache
def _by_digits() -> dict[str, set[Law]]:
    laws: dict[str, set[Law]] = {}
    for law in laws_by_title().values():
        for number, _ in law.acts:
            laws.setdefault(re.split("[-/]", number)[0], set()).add(law)
    return laws
