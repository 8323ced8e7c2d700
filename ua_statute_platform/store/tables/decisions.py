"""The decisions of a year."""

import pyarrow as pa

from ..schema import BY_YEAR, Table, column

DOC_ID = column("doc_id", pa.string(), "The decision's id; an integer id is stored as its digits")

RAW_DECISIONS = Table(
    "raw_decisions",
    "The current version of each decision adjudicated in the year; of a sampled year, those in the sample.",
    [
        DOC_ID,
        column("adjudication_date", pa.date32(), "The day of the decision; 1 January where only the year is known"),
        column("receipt_date", pa.date32(), "The day on which the register received it", nullable=True),
        column("cause_num", pa.string(), "The number of its case", nullable=True),
        column(
            "justice_kind",
            pa.int8(),
            "1 civil, 2 criminal, 3 commercial, 4 administrative, 5 administrative offence",
            nullable=True,
        ),
        column("content", pa.string(), "`text` or `edges`; null for a decision that is only listed", nullable=True),
    ],
    BY_YEAR,
)
