"""The names of the columns that are read, and how a table's own names are matched to them."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from ..errors import InputError

ID_NAMES = ("doc_id", "decision_id", "court_case_id", "id")
DATE_NAMES = ("adjudication_date", "date", "decision_date", "year", "adj_year")
TEXT_NAMES = ("text", "full_text")
CODE_NAMES, ARTICLE_NAMES = ("code", "law_number"), ("article", "law_article")
REGISTER_CODES = ("court_code", "judgment_code", "category_code")
KNOWN_NAMES = frozenset(
    {*REGISTER_CODES, *ID_NAMES, *DATE_NAMES, *TEXT_NAMES, *CODE_NAMES, *ARTICLE_NAMES}
    | {"receipt_date", "cause_num", "justice_kind", "doc_url", "date_publ", "status", "synthetic"}
    | {"edition", "valid_from", "valid_to", "title", "rada_id"}
)
OTHER_TEXT_NAMES = ("content", "contents", "body", "fulltext", "txt", "tekst", "текст", "зміст")
"""Not read, since they might mean something else, but taken as a sign of texts."""
UNREAD_DUMP_NAMES = frozenset({"judge"})

_ROW_NUMBERS = {"", "unnamed_0", "index", "index_level_0"}
"""What pandas calls its index when it writes a table."""


def column_name(written: object) -> str:
    """A column's name in lower case with underscores: `Doc ID`, `docId` and `doc_id` are one name."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(written)).lower()
    return "_".join(re.findall(r"[^\W_]+", words)) or words.strip()


@dataclass(frozen=True)
class Layout:
    """Where a table's columns lie."""

    read: dict[str, int]
    """By our name."""
    unread: dict[str, int]
    """By the name as written."""
    inspected: dict[str, int]
    """Those of the unread that must be looked at, since they may hold the texts."""

    @property
    def places(self) -> list[int]:
        return [*self.read.values(), *self.inspected.values()]


@dataclass(frozen=True)
class ColumnChoice:
    """Which columns a reader takes from a table."""

    wanted: Collection[str]
    renamed: Mapping[str, str] = field(default_factory=dict)
    """Our name for each of the user's, as `column_name` spells it."""
    expects_texts: bool = False
    """Whether a table may have its texts under another name."""

    def names(self, header: Sequence[object]) -> list[str | None]:
        """Our name for each column, or None. A column that the user named displaces one that has our name."""
        plain = list(map(column_name, header))
        taken = {self.renamed[name] for name in plain if name in self.renamed}
        return [
            self.renamed.get(name) or (name if name in self.wanted and name not in taken else None) for name in plain
        ]

    def layout(self, file: str, header: Sequence[object]) -> Layout:
        names = self.names(header)
        read = {name: place for place, name in enumerate(names) if name}
        if twice := [name for name in read if names.count(name) > 1]:
            raise InputError(f"{file} has two columns named {twice[0]}")
        unread = {
            str(written).strip() or f"column {place + 1}": place
            for place, written in enumerate(header)
            if not names[place] and (place or column_name(written) not in _ROW_NUMBERS)
        }
        if not self.expects_texts or not read.keys().isdisjoint(ARTICLE_NAMES):
            inspected = {}
        elif read.keys().isdisjoint(TEXT_NAMES):
            inspected = {name: at for name, at in unread.items() if column_name(name) not in UNREAD_DUMP_NAMES}
        else:
            # Two tables that were joined may each have their own name for the texts.
            inspected = {name: at for name, at in unread.items() if column_name(name) in OTHER_TEXT_NAMES}
        return Layout(read, unread, inspected)
