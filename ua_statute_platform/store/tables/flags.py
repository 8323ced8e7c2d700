"""Which years stand out from the others."""

import pyarrow as pa

from ..schema import Table, column

YEAR_FLAGS = Table(
    "year_flags",
    "Each year's measures beside what the other years lead one to expect. Flagged years stay in every result.",
    [
        column("year", pa.int32(), "The year judged"),
        column("measure", pa.string(), "What was compared"),
        column("value", pa.float64(), "The year's own value"),
        column("expected", pa.float64(), "What its neighbours suggest"),
        column("low", pa.float64(), "The least value that passes"),
        column("high", pa.float64(), "The greatest value that passes"),
        column("flagged", pa.bool_(), "The value lies outside those bounds"),
    ],
)
