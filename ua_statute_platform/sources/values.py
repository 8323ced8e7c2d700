"""Turning a chunk's columns into typed values, and noting each row whose value cannot be read."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from .chunks import Chunk
from .columns import ID_NAMES
from .dates import DateReader

LONGEST_NAME = 200
_MISSING = {"", "nan", "nat", "na", "n/a", "#n/a", "<na>", "null", "none", "\\n", "-"}
_FLAGS = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}
_AS_TYPED = {0: None} | {ord("０") + digit: str(digit) for digit in range(10)}
"""Drops the NULs that pad a fixed-width export, and makes full-width digits plain."""
_WHOLE_DECIMAL = r"^(\d+)(?:\.0+|,00?)$"
"""What a spreadsheet makes of a whole number."""
_GROUPED_DIGITS = "^[1-9]\\d{0,2}(?:(?:[ \xa0\u202f']\\d{3})+|(?:,\\d{3}){2,}|(?:\\.\\d{3}){2,})(?:[.,]00?)?$"
_JUSTICE_KINDS = {
    5: "правопоруш|правонаруш|адмінправ|купап|offen[cs]e",
    1: "цивільн|гражданск|civil",
    2: "кримінальн|уголовн|criminal",
    3: "господарськ|хозяйствен|commercial|economic",
    4: "адміністративн|административн|administrative",
}
"""The register's codes. Administrative offences come first, since their name includes that of kind 4."""


class TypedColumns:
    """A chunk's columns, each under the first of its names that the table has."""

    def __init__(self, chunk: Chunk, dates: DateReader) -> None:
        self.chunk, self._dates = chunk, dates
        self.problems: dict[int, str] = {}

    def has(self, names: Sequence[str]) -> bool:
        return any(name in self.chunk.rows.column_names for name in names)

    def note(self, faulty: pa.Array, reason: str) -> None:
        for index in pc.indices_nonzero(faulty).to_pylist():
            self.problems.setdefault(index, reason)

    def require(self, values: pa.Array, name: str) -> pa.Array:
        if values.null_count:
            self.note(values.is_null(), f"no {name}")
        return values

    def ids(self) -> pa.Array:
        """As int64 if all are plain integers, else as text."""
        name, values = self._find(ID_NAMES)
        if pa.types.is_signed_integer(values.type):
            return self.require(values.cast(pa.int64()), name)
        if pa.types.is_floating(values.type):
            return self.require(self.distinct([name], _exact_id, pa.int64()), name)
        text = self.strings([name])
        if not _all_integers(text):
            rounded = pc.match_substring_regex(text, r"^\d[.,]\d+[eE]\+\d+$")
            self.note(rounded, f"{name} was rounded by a spreadsheet")
            text = _plain_numbers(text)
            text = _nulled(text, pc.is_in(pc.ascii_lower(text), pa.array(sorted(_MISSING))))
            if not _all_integers(text):
                return self.require(text, name)
        return self.require(text.cast(pa.int64()), name)

    def strings(self, names: Sequence[str], longest: int = LONGEST_NAME) -> pa.Array:
        """Short texts, trimmed; null where empty."""
        name, _ = self._find(names)
        text = pc.utf8_trim_whitespace(self.texts(names))
        self.note(pc.greater(pc.binary_length(text), longest), f"{name} is longer than {longest} bytes")
        return _nulled(text, pc.equal(pc.binary_length(text), 0))

    def texts(self, names: Sequence[str]) -> pa.Array:
        """Untouched, since citations point into them."""
        name, values = self._find(names)
        try:
            return values.cast(pa.string())
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
            raise InputError(f"{self.chunk.file}: the column {name} holds {values.type}, not UTF-8 text") from error

    def days(self, names: Sequence[str]) -> pa.Array:
        _, values = self._find(names)
        if pa.types.is_date32(values.type):
            return values
        return self.distinct(names, self._dates.day, pa.date32(), self._dates.survey)

    def moments(self, names: Sequence[str]) -> pa.Array:
        return self.distinct(names, self._dates.moment, pa.timestamp("ms"), self._dates.survey)

    def distinct(
        self,
        names: Sequence[str],
        parse: Callable[[Any], object],
        kind: pa.DataType,
        survey: Callable[[list[Any]], None] | None = None,
    ) -> pa.Array:
        """Parse each distinct value once. `parse` raises ValueError with what is wrong, as in "is not a number"."""
        name, values = self._find(names)
        if pa.types.is_null(values.type):
            return pa.nulls(len(values), kind)
        if pa.types.is_nested(values.type):
            raise InputError(f"{self.chunk.file}: the column {name} holds {values.type}, not one value a row")
        encoded = pc.dictionary_encode(values)
        written = encoded.dictionary.to_pylist()
        if survey:
            survey(written)
        parsed, reasons = [], {}
        for place, value in enumerate(written):
            try:
                parsed.append(None if str(value).strip().lower() in _MISSING else parse(value))
            except ValueError as error:
                parsed.append(None)
                reasons[place] = f"{name} {str(value)[:40]!r} {error}"
        if reasons:
            places = encoded.indices.cast(pa.int64()).fill_null(-1).to_numpy()
            for index in np.flatnonzero(np.isin(places, list(reasons))).tolist():
                self.problems.setdefault(index, reasons[places[index]])
        if not pa.types.is_dictionary(kind):
            return pa.array(parsed, kind).take(encoded.indices)
        merged = pa.array(parsed, kind.value_type).dictionary_encode()
        same = len(merged.dictionary) == len(parsed)
        indices = encoded.indices.cast(pa.int32()) if same else merged.indices.take(encoded.indices)
        return pa.DictionaryArray.from_arrays(indices, merged.dictionary, safe=False)

    def _find(self, names: Sequence[str]) -> tuple[str, pa.Array]:
        rows = self.chunk.rows
        present = [name for name in names if name in rows.column_names]
        if not present:
            return names[0], pa.nulls(rows.num_rows)
        column = rows[present[0]]
        values = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        if values.null_count and present[1:] and present[1] != "id":
            # Joined files may give one thing under two names, as `text` and `full_text`.
            _, others = self._find(present[1:])
            if values.type != others.type:
                values, others = values.cast(pa.string()), others.cast(pa.string())
            values = pc.coalesce(values, others)
        return present[0], values


def word(value: object) -> str:
    """A name or a number as plain text; 625.0 and 625,0 are what a spreadsheet makes of 625."""
    text = " ".join(unicodedata.normalize("NFC", str(value)).translate(_AS_TYPED).split())
    if len(text) > LONGEST_NAME:
        raise ValueError(f"is longer than {LONGEST_NAME} characters")
    return re.sub(_WHOLE_DECIMAL, r"\1", text)


def whole_number(value: Any, most: int = 2**31 - 1) -> int:
    try:
        number = float(word(value) if isinstance(value, str) else value)
    except (ValueError, TypeError):
        number = -1.0
    if not number.is_integer() or not 0 <= number <= most:
        raise ValueError(f"is not a whole number from 0 to {most}")
    return int(number)


def justice_kind(value: object) -> int:
    """The register's code, from a number or from a word such as «Цивільне»."""
    text = word(value).lower()
    if re.fullmatch(r"[\d.,e+-]+|true|false", text):
        return whole_number(value, 127)
    for code, stems in _JUSTICE_KINDS.items():
        if re.search(stems, text):
            return code
    raise ValueError("is not a number, nor a kind of justice such as Цивільне")


def plain_id(written: str) -> str:
    """One id as `TypedColumns.ids` reads it."""
    return str(_plain_numbers(pa.array([written.strip()]))[0])


def flag(value: object) -> bool:
    if (text := word(value).lower()) in _FLAGS:
        return _FLAGS[text]
    return bool(whole_number(value, 1))


def _plain_numbers(text: pa.Array) -> pa.Array:
    """116075808 for «116075808,00» and «116 075 808»; any other text as it is."""
    grouped = pc.match_substring_regex(text, _GROUPED_DIGITS)
    if pc.any(grouped).as_py():
        text = pc.if_else(grouped, pc.replace_substring_regex(text, r"[.,]00?$|\D", ""), text)
    return pc.replace_substring_regex(text, _WHOLE_DECIMAL, r"\1")


def _all_integers(text: pa.Array) -> bool:
    """007 is not one: it would not come back as it was written."""
    padded = pc.and_(pc.starts_with(text, "0"), pc.not_equal(text, "0"))
    plain = pc.and_not(pc.and_(pc.ascii_is_decimal(text), pc.less(pc.binary_length(text), 19)), padded)
    return bool(pc.all(plain, min_count=0).as_py())


def _exact_id(value: float) -> int:
    return whole_number(value, 2**53 - 1)


def _nulled(values: pa.Array, where: pa.Array) -> pa.Array:
    return pc.if_else(where, pa.scalar(None, values.type), values) if pc.any(where).as_py() else values
