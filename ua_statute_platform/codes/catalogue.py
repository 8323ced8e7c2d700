"""The codes, their editions and their article numbers, read from the tables beside this file."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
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
    rada_days: Mapping[str, tuple[date, date]] = field(default_factory=dict, repr=False)
    """Where the Rada moved the text to another id: the first and last day under each."""
    cut_on: date | None = None
    kept: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    """From `cut_on`, only the articles in these ranges are in force."""
    restated: date | None = None
    """A day on which it was issued anew, by whose year courts also name it."""
    known: frozenset[str] = field(init=False, repr=False)
    """The inserted articles, and every whole number up to the highest."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "known", frozenset([*map(str, range(1, self.highest + 1)), *self.inserted]))

    def in_force(self, day: date, article: str | None = None) -> bool:
        end = self.end_of(article) if article else self.end
        return self.start <= day and (end is None or day < end)

    def end_of(self, article: str) -> date | None:
        """The first day on which the article was out of force, as far as the catalogue knows."""
        if self.cut_on and article.replace("-", "").isdigit():
            order = article_order(article)
            if not any(article_order(first) <= order <= article_order(last) for first, last in self.kept):
                return self.cut_on
        return self.end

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
    english: str
    genitive: str
    editions: tuple[Edition, ...] = field(repr=False)
    abbreviations: tuple[str, ...] = field(repr=False)
    names: tuple[str, ...] = field(repr=False)
    in_russian: str | None = field(repr=False)
    replaced_by: str | None = field(repr=False)
    procedural_from: int | None = field(repr=False)

    def edition_on(self, day: date) -> Edition:
        """The edition that a decision of that day means: the last to have come into force, else the first."""
        for edition in reversed(self.editions):
            if edition.start <= day:
                return edition
        return self.editions[0]

    def edition_before(self, edition: Edition) -> Edition | None:
        return next((each for each in reversed(self.editions) if each.start < edition.start), None)

    def edition_named(self, name: str) -> Edition | None:
        return next((edition for edition in self.editions if edition.name == name), None)


def find_named_edition(code: str, name: str) -> Edition | None:
    """None for a law, and for another country's code."""
    return CODES[code].edition_named(name) if code in CODES else None


def article_order(article: str) -> tuple[int, ...]:
    """A sort key: 9 < 10 < 10-2 < 10-11."""
    return tuple(map(int, article.split("-")))


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def data_rows(name: str) -> list[list[str]]:
    """The cells of a table beside this file."""
    return [line.split("\t") for line in _read(name).splitlines() if not line.startswith("#")]


def _inserted_articles() -> dict[tuple[str, int], tuple[str, ...]]:
    rows = data_rows("inserted_articles.tsv")
    return {(code, int(edition)): tuple(articles.split()) for code, edition, articles in rows}


def _rada_days(ids: list[str], merged: date) -> dict[str, tuple[date, date]]:
    return dict.fromkeys(ids[:-1], (date.min, merged - timedelta(days=1))) | {ids[-1]: (merged, date.max)}


def _code(abbreviation: str, entry: dict[str, Any]) -> Code:
    listed, cut = entry["editions"], entry.get("repealed_in_part", {})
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
            _rada_days(each["rada_ids"], each["merged"]) if "merged" in each else {},
            cut.get("on") if end is None else None,
            tuple(map(tuple, cut.get("kept", ()))),
            each.get("restated"),
        )
        for each, end in zip(listed, ends, strict=True)
    )
    spellings = tuple(entry.get("abbreviations", ())), tuple(entry["names"])
    return Code(
        abbreviation,
        entry["name"],
        entry["english"],
        entry["genitive"],
        editions,
        *spellings,
        entry.get("in_russian"),
        entry.get("replaced_by"),
        entry.get("procedural_from"),
    )


_INSERTED = _inserted_articles()
CODES = {abbreviation: _code(abbreviation, entry) for abbreviation, entry in tomllib.loads(_read("codes.toml")).items()}


def mostly_ukrainian(citations: Mapping[str, int]) -> bool:
    """Whether most of the citations, counted by code, are of Ukraine's codes."""
    return 2 * sum(count for code, count in citations.items() if code in CODES) > sum(citations.values())
