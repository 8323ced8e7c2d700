"""The last result of each check on each partition, readable without Dagster or Great Expectations."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .files import write_text
from .home import Home
from .schema import Key


@dataclass(frozen=True)
class CheckResult:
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

    @property
    def reason(self) -> str:
        """The problems as running text."""
        return " ".join(problem.removesuffix(".") + "." for problem in self.problems)


def save_result(home: Home, result: CheckResult) -> None:
    write_text(
        result_file(home, result.asset, result.key, result.check), json.dumps(asdict(result), ensure_ascii=False)
    )


def saved_result(home: Home, asset: str, key: Key, check: str) -> CheckResult | None:
    """None if the result is missing or damaged; the next `run` then checks again."""
    return _load(result_file(home, asset, key, check))


def saved_results(home: Home) -> list[CheckResult]:
    return list(filter(None, map(_load, sorted(home.checks.glob("*/*/*.json")))))


def result_file(home: Home, asset: str, key: Key, check: str) -> Path:
    return home.checks / asset / check / f"{quote(str(key))}.json"


def _load(file: Path) -> CheckResult | None:
    try:
        return CheckResult(**json.loads(file.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return None
