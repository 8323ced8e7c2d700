"""The last outcome of each check on each partition, readable without Dagster or Great Expectations."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .files import write_text
from .home import Home
from .schema import Key


@dataclass(frozen=True)
class Outcome:
    asset: str
    key: Key
    check: str
    blocking: bool
    problems: list[str]
    validation: dict[str, Any]
    """Great Expectations' own result, from which Data Docs are built."""

    @property
    def passed(self) -> bool:
        return not self.problems


def save_outcome(home: Home, outcome: Outcome) -> None:
    write_text(_file(home, outcome.asset, outcome.key, outcome.check), json.dumps(asdict(outcome), ensure_ascii=False))


def saved_outcome(home: Home, asset: str, key: Key, check: str) -> Outcome | None:
    file = _file(home, asset, key, check)
    return _load(file) if file.exists() else None


def saved_outcomes(home: Home) -> list[Outcome]:
    return [_load(file) for file in sorted(home.checks.glob("*/*/*.json"))]


def _file(home: Home, asset: str, key: Key, check: str) -> Path:
    return home.checks / asset / check / f"{quote(str(key))}.json"


def _load(file: Path) -> Outcome:
    return Outcome(**json.loads(file.read_bytes()))
