"""What a run gets from outside: the home's store, and the settings as typed run config."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext, suppress
from typing import Any

import dagster as dg

from ..store.catalog import update_catalog
from ..store.configuration import Settings, settings_groups, spell_settings
from ..store.home import Home
from ..store.store import Store
from .instance import run_lock
from .tags import NOT_FOLLOWED_TAG

_SCALARS = {"integer": int, "number": float, "boolean": bool, "string": str}


def store_resource(home: Home) -> dg.ResourceDefinition:
    @dg.resource(description=f"The tables and receipts in {home.root}")
    def store(context: dg.InitResourceContext) -> Iterator[Store]:
        opened = Store(Home.create(home.root))
        with run_lock(home, context.run.run_id) if context.run else nullcontext():
            yield opened
            if context.run and context.run.tags.get(NOT_FOLLOWED_TAG) != "command":  # `run` does it once, at its end
                with suppress(OSError):  # a full disk is told by the step that meets it, or by `run`
                    update_catalog(opened)

    return store


def settings_resource(home: Home, overrides: Mapping[str, Any]) -> dg.ResourceDefinition:
    """Read for each run, so that an edit of settings.toml needs no restart of the UI."""

    @dg.resource(config_schema=dict(_config_fields()), description="What is given here goes before settings.toml.")
    def settings(context: dg.InitResourceContext) -> Settings:
        if context.resource_config and context.instance and context.run:
            # The assets after it would be built under settings.toml, and so leave its results out.
            context.instance.add_run_tags(context.run.run_id, {NOT_FOLLOWED_TAG: "own settings"})
        return home.settings({**overrides, **context.resource_config})

    return settings


def _config_fields() -> Iterator[tuple[str, dg.Field]]:
    """None has a default, which the launchpad would fill in and so hide the value in settings.toml."""
    for group in settings_groups():
        described = group.model_json_schema()["properties"]
        for name in group.__annotations__:
            value = group.model_fields[name].get_default(call_default_factory=True)
            default = spell_settings({name: value}).partition("=")[2] or "none"
            description = f"{described[name]['description']} Default: {default}."
            yield name, dg.Field(_config_type(name, described[name]), is_required=False, description=description)


def _config_type(name: str, schema: Mapping[str, Any]) -> Any:
    if "anyOf" in schema:
        return dg.Noneable(_config_type(name, schema["anyOf"][0]))
    if "enum" in schema:
        return dg.Enum(name, [dg.EnumValue(value) for value in schema["enum"]])
    return [_config_type(name, schema["items"])] if schema["type"] == "array" else _SCALARS[schema["type"]]
