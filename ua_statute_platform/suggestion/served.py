"""A deployed version as MLflow loads it: a row a draft in, and what `suggest --json` prints out."""

from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError
from .knowledge import Knowledge
from .suggesting import Wanted, answer, as_json

FIELDS = ("text", "articles", "date", "top", "codes", "kind")


class ServedModel:
    def __init__(self, folder: Path) -> None:
        self._knowledge = Knowledge.of_folder(folder)

    def predict(self, drafts: Any, params: object = None) -> list[dict[str, Any]]:
        """A draft that cannot be answered gets an `error`, and does not fail the others."""
        if isinstance(drafts, dict) and not isinstance(drafts.get("text"), list):
            drafts = [drafts]
        requests = drafts if isinstance(drafts, list) else pd.DataFrame(drafts).to_dict("records")
        return [self._reply(each if isinstance(each, dict) else {"text": each}) for each in requests]

    def _reply(self, request: dict[Any, Any]) -> dict[str, Any]:
        given = {name: value for name, value in request.items() if value is not None and value == value}
        named = {"doc_id": given.pop("doc_id")} if "doc_id" in given else {}
        try:
            if unknown := given.keys() - FIELDS:
                raise InputError(f"unknown field {min(map(str, unknown))}: a draft has doc_id, {', '.join(FIELDS)}")
            wanted = Wanted.of(int(given.get("top", 10)), given.get("codes", ()), given.get("kind"))
            answered = answer(self._knowledge, given.get("text"), given.get("articles", ()), given.get("date"), wanted)
        except (InputError, AttributeError, TypeError, ValueError) as error:  # a field of the wrong type, too
            return named | {"error": str(error)}
        return named | as_json(self._knowledge, answered, wanted)


def _load_pyfunc(path: str) -> ServedModel:
    return ServedModel(Path(path))
