"""Yes/No answers from a language model that is shown no passage, retrieved passages or the gold ones."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .language_model import LanguageModel
from .settings import AnswerSettings

REPLY_TOKENS = 16
_YES_OR_NO = re.compile(r"\W*(?:(?:the )?answer(?: is)?\W+)?(yes|no)\b", re.IGNORECASE)
_SCHEMA = pa.schema(
    [
        ("question_idx", pa.int64()),
        *((name, pa.string()) for name in ("state", "cluster", "answer", "passages", "predicted")),
    ]
)


def answer(
    questions: pa.Table,
    passages: pa.Table,
    retrieved: pa.Table,
    retrievers: Sequence[str],
    model: LanguageModel,
    settings: AnswerSettings,
) -> pa.Table:
    """A row for each question of one state that has an answer, and each choice of passages. `retrieved` is the runs."""
    asked = questions.filter(pc.field("answer").is_valid()).to_pylist()
    shown: dict[tuple[str, int], list[int]] = defaultdict(list)
    for hit in retrieved.filter(pc.field("rank") <= settings.answer_passages).sort_by("rank").to_pylist():
        shown[hit["retriever"], hit["question_idx"]].append(hit["statute_idx"])
    shown.update({("gold", question["question_idx"]): question["gold"] for question in asked})
    needed = pa.array({idx for ids in shown.values() for idx in ids}, pa.int64())
    texts = {
        row["statute_idx"]: row["text"] for row in passages.filter(pc.field("statute_idx").isin(needed)).to_pylist()
    }

    rows = [{**question, "passages": "always_no", "predicted": "No"} for question in asked]
    room = settings.answer_characters or model.characters
    for choice in ("none", *retrievers, "gold"):
        prompts = []
        for question in asked:
            quoted = [texts[idx] for idx in shown[choice, question["question_idx"]] if idx in texts]
            prompts.append(prompt(question["state"], question["question"], truncate_to_fit(quoted, room)))
        for question, reply in zip(asked, model.replies(prompts, REPLY_TOKENS), strict=True):
            rows.append({**question, "passages": choice, "predicted": parse_yes_no(reply)})
    return pa.Table.from_pylist(rows, _SCHEMA)


def prompt(state: str, question: str, statutes: Sequence[str]) -> str:
    quoted = "".join(f"Statute: {text}\n\n" for text in statutes)
    return f"{quoted}Answer Yes or No, under the housing law of {state.title()}.\n\nQuestion: {question}\nAnswer:"


def truncate_to_fit(texts: Sequence[str], room: int) -> list[str]:
    """The texts, with the longest cut to one length so that all fit in `room` characters."""
    lengths = np.sort([len(text) for text in texts])
    caps = (room - (np.cumsum(lengths) - lengths)) // np.arange(len(texts), 0, -1)
    return [text[: int(caps.max())] for text in texts]


def parse_yes_no(reply: str) -> str | None:
    found = _YES_OR_NO.match(reply)
    return found[1].capitalize() if found else None
