"""The stored models behind `suggest`: one for each year."""

import pyarrow as pa

from ..schema import Table, column
from .citations import ARTICLE, CODE, EDITION

SUGGESTION_MODEL = Table(
    "suggestion_model",
    "Each article's strongest EASE weights, fitted on a year and those just before it.",
    [
        column("year", pa.int32(), "The last year that the model learnt from"),
        CODE,
        EDITION,
        ARTICLE,
        column(
            "voted", pa.list_(pa.int32()), "The articles that it speaks for or against, as places among the year's rows"
        ),
        column("weights", pa.list_(pa.float32()), "Its weight for each"),
    ],
)
