"""The asset graph, read from the definitions in `assets/` and `checks/`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from importlib import import_module
from typing import Any, cast

import dagster as dg

from ..store.code_version import code_versions
from ..store.recipes import Pipeline, Recipe
from .suites import Suite


@cache
def declared_assets() -> list[dg.AssetsDefinition | dg.AssetSpec]:
    """The assets, and the specs of the external ones."""
    # Loaded by name: in a checkout the package lies outside this one.
    found = dg.load_assets_from_package_name("ua_statute_platform.assets", include_specs=True)
    return [each for each in found if isinstance(each, dg.AssetsDefinition | dg.AssetSpec)]


def step_of(asset: dg.AssetsDefinition) -> Callable[..., Any]:
    """The function under `@dg.asset`, as `publishes` made it."""
    return cast(Callable[..., Any], cast(Any, asset.op.compute_fn).decorated_fn)


@cache
def load_pipeline() -> Pipeline:
    assets = {each.key.to_user_string(): each for each in declared_assets() if isinstance(each, dg.AssetsDefinition)}
    recipes: dict[str, Recipe] = {name: vars(step_of(asset))["recipe"] for name, asset in assets.items()}
    versions = code_versions({name: list(filter(None, [each.build, each.settings])) for name, each in recipes.items()})
    return Pipeline(
        replace(
            recipe,
            partitioning=recipe.tables[0].partitioning if recipe.tables else None,
            deps=sorted(assets.keys() & {key.to_user_string() for key in assets[name].dependency_keys}),
            checks=[suite.name for suite in suites_of(recipe)],
            code_version=versions[name],
        )
        for name, recipe in recipes.items()
    )


def suites_of(recipe: Recipe) -> Sequence[Suite]:
    return cast(Sequence[Suite], import_module("ua_statute_platform.checks").suites_for(recipe.tables))
