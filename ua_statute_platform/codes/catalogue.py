"""The codes, their editions and their article numbers, read from the two tables beside this file."""

import tomllib
from dataclasses import dataclass, field
from datetime import date
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

CONSTITUTION = "Конституція"


@dataclass(frozen=True, eq=False)
class Edition:
    """One numbering of a code, named by the year of its adoption."""

    code: str
    name: str
    adopted: date
    start: date
    end: date | None
    """The first day on which it was replaced or repealed."""
    highest: int
    rada_ids: tuple[str, ...]

    def in_force(self, day: date) -> bool:
        return self.start <= day and (self.end is None or day < self.end)

    @cached_property
    def articles(self) -> tuple[str, ...]:
        """Every whole number up to the highest and the inserted articles known to us, in the code's order."""
        whole = map(str, range(1, self.highest + 1))
        return tuple(sorted([*whole, *self.inserted], key=article_order))

    @cached_property
    def known(self) -> frozenset[str]:
        return frozenset(self.articles)

    @cached_property
    def flattened(self) -> dict[str, str]:
        """Inserted articles by how they read once the superscript is lost."""
        return {article.replace("-", ""): article for article in self.inserted}

    @property
    def inserted(self) -> list[str]:
        """Numbers such as 173-2. The list may lack repealed and recent ones."""
        return _inserted_articles().get((self.code, self.name), [])


@dataclass(frozen=True, eq=False)
class Code:
    abbreviation: str
    name: str
    genitive: str
    editions: tuple[Edition, ...] = field(repr=False)
    abbreviations: tuple[str, ...] = field(repr=False)
    names: tuple[str, ...] = field(repr=False)
    in_russian: str | None = field(repr=False)

    def edition_on(self, day: date) -> Edition:
        """The edition that a decision of that day means: the last to have come into force, else the first."""
        for edition in reversed(self.editions):
            if edition.start <= day:
                return edition
        return self.editions[0]

    def edition_named(self, name: str) -> Edition | None:
        return next((edition for edition in self.editions if edition.name == name), None)


def article_order(article: str) -> tuple[int, ...]:
    """A sort key: 9 < 10 < 10-2 < 10-11."""
    return tuple(map(int, article.split("-")))


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


@cache
def _inserted_articles() -> dict[tuple[str, str], list[str]]:
    rows = (line.split("\t") for line in _read("inserted_articles.tsv").splitlines() if not line.startswith("#"))
    return {(code, edition): articles.split() for code, edition, articles in rows}


def _code(abbreviation: str, entry: dict[str, Any]) -> Code:
    listed = entry["editions"]
    ends = [*(later["start"] for later in listed[1:]), listed[-1].get("repealed")]
    editions = tuple(
        Edition(
            abbreviation,
            str(each["adopted"].year),
            each["adopted"],
            each["start"],
            end,
            each["highest"],
            tuple(each["rada_ids"]),
        )
        for each, end in zip(listed, ends, strict=True)
    )
    spellings = tuple(entry.get("abbreviations", ())), tuple(entry["names"])
    return Code(abbreviation, entry["name"], entry["genitive"], editions, *spellings, entry.get("in_russian"))


CODES = {abbreviation: _code(abbreviation, entry) for abbreviation, entry in tomllib.loads(_read("codes.toml")).items()}
