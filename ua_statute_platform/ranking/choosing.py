"""A ranker as a user gives it, by name, class or instance, made ready to be fitted any number of times."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from pydantic import ValidationError

from ..errors import InputError
from ..store.settings import SettingsGroup
from .catalogue import CatalogueEntry, catalogue_entry, is_users, ranker_class
from .names import parse_name, plain_name
from .text_ranker import TextRanker
from .user_code import running_user_code

GivenRankers: TypeAlias = Iterable[Any] | Mapping[str, Any]
"""Names, classes or instances; as a mapping, under names of the caller's choice."""


@dataclass(frozen=True)
class ChosenRanker:
    name: str
    kind: Any
    entry: CatalogueEntry
    parameters: Mapping[str, Any] = field(default_factory=dict)
    instance: Any = None
    """Copied for each training set, so that the caller's own is never fitted."""

    @property
    def is_text_ranker(self) -> bool:
        return issubclass(self.kind, TextRanker)

    @property
    def is_ours(self) -> bool:
        return self.entry.path.startswith(".")

    def made(self) -> Any:
        return self.kind(**self.parameters) if self.instance is None else deepcopy(self.instance)

    def with_seeds(self, count: int) -> list["ChosenRanker"]:
        """A copy for each seed from 0, if the class takes a `seed` and none was given; else only itself."""
        if count == 1 or self.instance is not None or "seed" in self.parameters or "seed" not in _accepted(self.kind):
            return [self]
        return [replace(self, parameters={**self.parameters, "seed": seed}) for seed in range(count)]

    def running(self) -> AbstractContextManager[None]:
        """The context in which it is made, fitted and asked. A failure of ours keeps its traceback."""
        return nullcontext() if self.is_ours else running_user_code(self.name, "failed", self.kind)

    def sample_limit(self, settings: SettingsGroup) -> int | None:
        """How many decisions it scores at most; None if it has no limit of its own."""
        return int(getattr(settings, self.entry.sample_setting)) if self.entry.sample_setting else None


def choose_ranker(given: Any) -> ChosenRanker:
    if isinstance(given, ChosenRanker):
        return given
    if isinstance(given, str):
        chosen = ChosenRanker(plain_name(given), ranker_class(given), catalogue_entry(given), parse_name(given)[1])
    elif isinstance(given, type):
        chosen = ChosenRanker(given.__name__, given, catalogue_entry(""))
    else:
        chosen = ChosenRanker(_name_of(given), type(given), catalogue_entry(""), instance=given)
    if not (hasattr(chosen.kind, "fit") and hasattr(chosen.kind, "score")):
        raise InputError(f"ranker {chosen.name} must be a class with the methods fit(training) and score(contexts)")
    return _with_checked_parameters(chosen) if chosen.parameters else chosen


def choose_rankers(given: GivenRankers) -> list[ChosenRanker]:
    """Each under a name of its own. A name that is listed twice counts once."""
    if isinstance(given, Mapping):
        return [replace(choose_ranker(each), name=name) for name, each in given.items()]
    by_name: dict[str, ChosenRanker] = {}
    for each in given if isinstance(given, Iterable) and not isinstance(given, str) else [given]:
        chosen = choose_ranker(each)
        if chosen.name in by_name and not isinstance(each, str):
            raise InputError(f"two rankers are called {chosen.name}: name them, as in rankers={{'a': one, 'b': other}}")
        by_name[chosen.name] = chosen
    return list(by_name.values())


def _with_checked_parameters(chosen: ChosenRanker) -> ChosenRanker:
    accepted, parameters = _accepted(chosen.kind), dict(chosen.parameters)
    takes_any = any(each.kind is each.VAR_KEYWORD for each in accepted.values())
    if takes_any and "lambda_" in parameters and "lambda_" not in accepted:
        parameters["lambda"] = parameters.pop("lambda_")
    if not takes_any and (unknown := sorted(parameters.keys() - accepted.keys())):
        takes = ", ".join(name.removesuffix("_") for name in accepted) or "none"
        raise InputError(f"ranker {chosen.name} has no parameter {unknown[0].removesuffix('_')}: it takes {takes}")
    chosen = replace(chosen, parameters=parameters)
    if not is_users(chosen.name):
        try:
            chosen.made()
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0]).removesuffix("_")
            raise InputError(
                f"ranker {chosen.name}: {name} cannot be {problem['input']!r}: {problem['msg']}"
            ) from error
    return chosen


def _accepted(kind: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(kind).parameters


def _name_of(instance: object) -> str:
    """The class's name, with those of its constructor's parameters that it holds as plain attributes."""
    values = {name: getattr(instance, name, None) for name in _accepted(type(instance))}
    listed = ",".join(f"{name}={value}" for name, value in values.items() if isinstance(value, int | float | str))
    return type(instance).__name__ + (f"({listed})" if listed else "")
