"""The codes, their editions and their article numbers, read from the two tables beside this file."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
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
    rada_ids: tuple[str, ...] = ()
    inserted: tuple[str, ...] = field(default=(), repr=False)
    """Numbers such as 173-2. The list may lack repealed and recent ones."""
    known: frozenset[str] = field(init=False, repr=False)
    """Those, and every whole number up to the highest."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "known", frozenset([*map(str, range(1, self.highest + 1)), *self.inserted]))

    def in_force(self, day: date) -> bool:
        return self.start <= day and (self.end is None or day < self.end)

    @cached_property
    def articles(self) -> tuple[str, ...]:
        """The known articles in the code's order."""
        return tuple(sorted(self.known, key=article_order))

    @cached_property
    def flattened(self) -> dict[str, str]:
        """Inserted articles by how they read once the superscript is lost."""
        return {article.replace("-", ""): article for article in self.inserted}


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


def _inserted_articles() -> dict[tuple[str, int], tuple[str, ...]]:
    rows = (line.split("\t") for line in _read("inserted_articles.tsv").splitlines() if not line.startswith("#"))
    return {(code, int(edition)): tuple(articles.split()) for code, edition, articles in rows}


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
            _INSERTED.get((abbreviation, each["adopted"].year), ()),
        )
        for each, end in zip(listed, ends, strict=True)
    )
    spellings = tuple(entry.get("abbreviations", ())), tuple(entry["names"])
    return Code(abbreviation, entry["name"], entry["genitive"], editions, *spellings, entry.get("in_russian"))


_INSERTED = _inserted_articles()
CODES = {abbreviation: _code(abbreviation, entry) for abbreviation, entry in tomllib.loads(_read("codes.toml")).items()}


def mostly_ukrainian(citations: Mapping[str, int]) -> bool:
    """Whether most of the citations, counted by code, are of Ukraine's codes."""
    return 2 * sum(count for code, count in citations.items() if code in CODES) > sum(citations.values())
