"""Tables as JSON Lines, put together a column at a time."""

import json
import re
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

_INTEGER = re.compile("0|-?[1-9][0-9]*")
_ROWS_AT_ONCE = 1 << 16


def write_json_lines(table: pa.Table, stream: BinaryIO) -> None:
    """An integer `doc_id`, which tables hold as its digits, is a JSON integer again; NaN and infinity are null."""
    labels = [f"{', ' if place else '{'}{_encoded(name)}: " for place, name in enumerate(table.schema.names)]
    for batch in table.to_batches(_ROWS_AT_ONCE):
        values = [
            _as_json(column, name == "doc_id") for name, column in zip(batch.schema.names, batch.columns, strict=True)
        ]
        pieces = [piece for pair in zip(labels, values, strict=True) for piece in pair]
        lines = pc.binary_join_element_wise(*pieces, "}\n", "", null_handling="replace", null_replacement="null")
        if len(lines):
            stream.write(lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()])


def _as_json(column: pa.Array, is_id: bool) -> pa.Array:
    if pa.types.is_integer(column.type) or pa.types.is_boolean(column.type):
        return column.cast(pa.string())
    if pa.types.is_nested(column.type):
        return pa.array([_encoded(value) for value in column.to_pylist()], pa.string())
    distinct = column.dictionary_encode()
    values = distinct.dictionary.to_pylist()
    encoded = [value if is_id and _INTEGER.fullmatch(str(value)) else _encoded(value) for value in values]
    return pa.array(encoded, pa.string()).take(distinct.indices)


def _encoded(value: object) -> str:
    finite = not isinstance(value, float) or abs(value) < float("inf")
    return json.dumps(value if finite else None, ensure_ascii=False, default=str)
