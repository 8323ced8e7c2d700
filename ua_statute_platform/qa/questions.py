"""Reading questions: a JSON array as published, JSON Lines, Parquet, or a table in memory."""

import json
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pydantic import BaseModel, BeforeValidator, Field, StringConstraints, ValidationError, model_validator

from ..errors import InputError
from ..sources.columns import column_name
from ..sources.decoding import encoding_of
from ..sources.files import InputFile
from ..sources.json_lines import LARGEST_ARRAY_MB
from ..sources.settings import ReadingSettings
from .locating import members
from .states import state_name
from .tables import HOUSING_QUESTIONS

Id = Annotated[int, Field(ge=0, lt=2**63)]
Text = Annotated[str, StringConstraints(strip_whitespace=True)]

_plain_name = lru_cache(maxsize=256)(column_name)


def _yes_or_no(written: object) -> str:
    word = str(written).strip().capitalize()
    return {"True": "Yes", "False": "No"}.get(word, word)


class _Record(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _plainly_named(cls, written: Any) -> Any:
        if not isinstance(written, dict):
            return written
        return {_plain_name(key): value for key, value in written.items() if value not in (None, "") and value == value}


class _Gold(_Record):
    statute_idx: Id | None = None
    excerpt: Text = ""


class _Question(_Record):
    idx: Id | None = None
    state: Annotated[str, BeforeValidator(state_name)]
    question: Annotated[Text, StringConstraints(min_length=1, max_length=100_000)]
    answer: Annotated[Literal["Yes", "No"], BeforeValidator(_yes_or_no)] | None = None
    original_question: Text = ""
    statutes: list[_Gold] = []


def read_questions(source: Path | Any, limits: ReadingSettings) -> pa.Table:
    """The rows of `housing_questions` by id, from a file, an Arrow table or a pandas frame."""
    name = str(source) if isinstance(source, Path) else "the table of questions"
    if isinstance(source, Path):
        records = [record for file in members(source, "questions", limits) for record in _records(file)]
    else:
        records = pa.table(source).to_pylist()
    questions = [_checked(record, f"{name}, question {number}") for number, record in enumerate(records, 1)]
    if not questions:
        raise InputError(f"{name} holds no questions")
    ids = [question.idx for question in questions]
    if None in ids:
        ids = list(range(len(questions)))
    elif (commonest := Counter(ids).most_common(1)[0])[1] > 1:
        raise InputError(f"{name} has {commonest[1]} questions with idx {commonest[0]}")
    return pa.Table.from_pylist(list(map(_row, ids, questions)), HOUSING_QUESTIONS.schema).sort_by("question_idx")


def scorable(questions: pa.Table) -> dict[str, pa.Table]:
    """The questions that have gold ids, by state."""
    kept = questions.filter(pc.list_value_length(pc.field("gold")) > 0)
    return {state: kept.filter(pc.field("state") == state) for state in sorted(set(kept["state"].to_pylist()))}


def _records(file: InputFile) -> Iterator[Any]:
    content = file.read(LARGEST_ARRAY_MB, "questions are read whole")
    try:
        if file.plain_name.suffix == ".parquet":
            yield from pq.read_table(pa.BufferReader(content)).to_pylist()
            return
        # An array is one JSON value and JSON Lines are several, so one loop reads both.
        text, decoder = content.decode(encoding_of(content)).removeprefix("\ufeff"), json.JSONDecoder()
        at = 0
        while (at := json.decoder.WHITESPACE.match(text, at).end()) < len(text):  # type: ignore[attr-defined]
            value, at = decoder.raw_decode(text, at)
            yield from value if isinstance(value, list) else [value]
    except (ValueError, RecursionError, pa.ArrowException) as error:
        raise InputError(f"{file.name} does not hold questions as JSON, JSON Lines or Parquet: {error}") from error


def _checked(record: Any, place: str) -> _Question:
    try:
        return _Question.model_validate(record)
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(map(str, problem["loc"]))
        if problem["type"] == "missing":
            raise InputError(f"{place} has no {field}") from error
        reason = "it is not an object" if problem["type"] == "model_type" else problem["msg"]
        raise InputError(
            f"{place}: {field or 'the record'} cannot be {str(problem['input'])[:40]!r}: {reason}"
        ) from error


def _row(idx: int | None, question: _Question) -> dict[str, Any]:
    gold = list(dict.fromkeys(statute.statute_idx for statute in question.statutes))
    return {
        "question_idx": idx,
        "state": question.state,
        "cluster": f"{question.state}: {question.original_question or question.question}",
        "question": question.question,
        "answer": question.answer,
        "gold": [] if None in gold else gold,
        "excerpts": list(dict.fromkeys(statute.excerpt for statute in question.statutes if statute.excerpt)),
    }
