"""The dictionaries in a dump of the register, which give the names behind its codes."""

from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from .columns import ColumnChoice
from .dates import DateReader
from .files import InputFile
from .settings import ReadingSettings
from .tabular import read_table
from .values import TypedColumns, word

CODE_COLUMNS = {
    "courts": "court_code",
    "justice_kinds": "justice_kind",
    "judgment_forms": "judgment_code",
    "cause_categories": "category_code",
    "instances": "instance_code",
    "regions": "region_code",
}
DICTIONARY_ROWS = pa.schema(dict.fromkeys(["dictionary", "code", "name", "instance_code", "region_code"], pa.string()))
_LONGEST_NAME = 4000


@dataclass(frozen=True)
class Dictionary:
    file: str
    rows: pa.Table
    """As DICTIONARY_ROWS."""


def is_dictionary(file: InputFile) -> bool:
    return file.plain_name.stem in CODE_COLUMNS and file.plain_name.suffix == ".csv"


def read_dictionary(file: InputFile, limits: ReadingSettings) -> Iterator[Dictionary]:
    """The file's entries; nothing if it lacks a dictionary's columns. An entry with no code or no name is left out."""
    name = file.plain_name.stem
    codes = [CODE_COLUMNS[name], "code"]
    for chunk in read_table(file, ColumnChoice({*codes, *DICTIONARY_ROWS.names[2:]}), limits):
        columns = TypedColumns(chunk, DateReader(chunk.file))
        if columns.has(codes) and columns.has(["name"]):
            rows = pa.table(
                [
                    pa.repeat(name, chunk.rows.num_rows),
                    columns.distinct(codes, word, pa.string()),
                    columns.strings(["name"], _LONGEST_NAME),
                    *(columns.distinct([each], word, pa.string()) for each in DICTIONARY_ROWS.names[3:]),
                ],
                schema=DICTIONARY_ROWS,
            )
            yield Dictionary(file.name, rows.filter(pc.field("code").is_valid() & pc.field("name").is_valid()))
