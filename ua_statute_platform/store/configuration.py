"""All settings under flat names, read from the home's `settings.toml` and from `--set KEY=VALUE`."""

import difflib
import re
import tomllib
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from ..errors import InputError
from .features import declared_in_features
from .settings import SettingsGroup

OWN_RESULTS = "home"
"""Stands for the home's own results where a variant is named."""

Group = TypeVar("Group", bound=SettingsGroup)


class Settings:
    """The values that were given, checked against every feature's groups. Code asks for the group that it reads."""

    def __init__(self, given: Mapping[str, Any] | None = None, defaults: Mapping[str, Any] | None = None) -> None:
        """`defaults` are those that follow a home's data. They go before the groups' own."""
        self.given = dict(given or {})
        self.variants = _checked_variants(self.given.pop("variants", {}))
        self.given = {
            name: None if value == "none" else value for name, value in self.given.items()
        }  # TOML has no null
        self._defaults = defaults
        self._values = {**(defaults or {}), **self.given}
        self._groups: dict[type[SettingsGroup], SettingsGroup] = {}
        if unknown := [key for key in self.given if key not in setting_fields()]:
            raise InputError("; ".join(map(_unknown, unknown)))
        for group in settings_groups():
            if not self.given.keys().isdisjoint(group.__annotations__):
                self.of(group)

    def of(self, group: type[Group]) -> Group:
        """The group with the given values in place of its defaults."""
        if group not in self._groups:
            try:
                own = {name: value for name, value in self._values.items() if name in group.model_fields}
                self._groups[group] = group.model_validate(own)
            except ValidationError as error:
                raise InputError("; ".join(map(_explain, error.errors()))) from error
        return cast(Group, self._groups[group])

    def of_variant(self, name: str) -> "Settings":
        """These settings under those of `[variants.NAME]`."""
        if name not in self.variants:
            known = (
                f"there are {', '.join(self.variants)}" if self.variants else f"add [variants.{name}] with its settings"
            )
            raise InputError(f"settings.toml has no variant {name!r}: {known}")
        try:
            return Settings(self.given | self.variants[name], self._defaults)
        except InputError as error:
            raise InputError(f"variant {name}: {error}") from error

    def values(self, *groups: type[SettingsGroup]) -> dict[str, Any]:
        """The groups' settings as plain JSON values."""
        return {name: value for group in groups for name, value in self.of(group).model_dump(mode="json").items()}


@cache
def settings_groups() -> list[type[SettingsGroup]]:
    """The groups that declare settings of their own."""
    classes = (each for each in declared_in_features("settings") if isinstance(each, type))
    groups = dict.fromkeys(each for each in classes if issubclass(each, SettingsGroup) and each.__annotations__)
    return sorted(groups, key=lambda group: group.__module__)


@cache
def setting_fields() -> dict[str, FieldInfo]:
    return {name: group.model_fields[name] for group in settings_groups() for name in group.__annotations__}


def load_settings(
    file: Path | None = None, overrides: Mapping[str, Any] | None = None, defaults: Mapping[str, Any] | None = None
) -> Settings:
    """The defaults, then the file if it exists, then the overrides."""
    try:
        stored = tomllib.loads(file.read_text("utf-8-sig")) if file and file.exists() else {}
    except ValueError as error:
        raise InputError(f"{file} is not valid TOML: {error}") from error
    return Settings({**stored, **(overrides or {})}, defaults)


def parse_assignments(assignments: Iterable[str]) -> dict[str, str | None]:
    """`KEY=VALUE` strings as overrides; the value `none` clears a setting."""
    overrides: dict[str, str | None] = {}
    for assignment in assignments:
        key, equals, value = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not {assignment!r}")
        overrides[key] = None if value.lower() == "none" else value
    return overrides


def spell_settings(values: Mapping[str, Any]) -> str:
    """JSON values as `--set` takes them: `min_cited=2, rankers=ease,degree`."""
    return ", ".join(f"{name}={_spell(value)}" for name, value in values.items())


def _checked_variants(variants: object) -> dict[str, dict[str, Any]]:
    if not isinstance(variants, dict) or not all(isinstance(each, dict) for each in variants.values()):
        raise InputError("each variant is a table of settings.toml: [variants.NAME], then its `key = value` lines")
    for name in variants:
        if name == OWN_RESULTS or not re.fullmatch(r"\w[\w-]{0,39}", name):
            raise InputError(
                f"a variant cannot be called {name!r}: use up to 40 letters, digits, - and _, but not home"
            )
    return variants


def _unknown(key: str) -> str:
    close = difflib.get_close_matches(key, setting_fields(), n=1)
    return f"unknown setting {key!r}" + (f" (did you mean {close[0]}?)" if close else "")


def _explain(problem: Mapping[str, Any]) -> str:
    if not problem["loc"]:
        return str(problem["msg"])
    return f"setting {problem['loc'][0]} cannot be {problem['input']!r}: {problem['msg']}"


def _spell(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else "none" if value is None else str(value)
