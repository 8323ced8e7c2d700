"""Writes the pages on settings and tables, and the diagram of the assets, from their declarations: `make docs`."""

import json
import re
from collections.abc import Iterator
from importlib import import_module
from itertools import groupby
from pathlib import Path

import dagster as dg

from ua_statute_platform.orchestration.expectations import bounds_in_words
from ua_statute_platform.orchestration.pipeline import declared_assets, load_pipeline
from ua_statute_platform.store.configuration import Settings, setting_fields, settings_groups
from ua_statute_platform.store.schema import Constraint


def settings_page() -> Iterator[str]:
    yield "# Settings\n"
    yield "Put them in the home's `settings.toml`, or give `--set KEY=VALUE` for one call. There, a list is `a,b,c` and"
    yield "`none` clears a value. An unknown key is an error. A change redoes only the assets that read the setting."
    defaults = Settings().values(*settings_groups())
    for module, alike in groupby(settings_groups(), lambda group: group.__module__):
        yield f"\n## {str(import_module(module).__doc__).rstrip('.')}\n\n| setting | default | meaning |\n|---|---|---|"
        for name in (name for group in alike for name in group.__annotations__):
            default = "none" if defaults[name] is None else f"`{json.dumps(defaults[name], ensure_ascii=False)}`"
            yield f"| `{name}` | {default} | {_cell(setting_fields()[name].description)} |"


def tables_page() -> Iterator[str]:
    yield "# Tables\n"
    yield "Each is zstd Parquet under `tables/` in the home, in a folder a year or state where it is partitioned."
    yield "`ua-statute export TABLE` writes one, and `catalog.duckdb` has a view of each. `?` marks a nullable type."
    yield "A partition that breaks a constraint is not published: see [Checks](checks.md)."
    for recipe in load_pipeline().values():
        for table in recipe.tables:
            by = f", by {table.partitioning.column}" if table.partitioning else ""
            yield f"\n## `{table.name}`\n\n{table.description} From the asset `{recipe.name}`{by}."
            if table.unique:
                yield f"One row for each {', '.join(f'`{name}`' for name in table.unique)}."
            yield "\n| column | type | meaning | constraints |\n|---|---|---|---|"
            for field in table.columns:
                kind = str(field.type).replace("item: ", "").replace("32[day]", "") + "?" * field.nullable
                meaning = _cell(field.metadata[b"description"].decode())
                constraints = ", ".join(_in_words(table.constraints.get(field.name, Constraint())))
                yield f"| `{field.name}` | `{kind}` | {meaning} | {constraints} |"


def diagram() -> Iterator[str]:
    yield "flowchart LR"
    for asset in sorted(declared_assets(), key=lambda each: each.key):
        name = asset.key.to_user_string()
        if isinstance(asset, dg.AssetSpec):
            yield f"  {name}([{name}])"
        else:
            upstream = " & ".join(sorted(key.to_user_string() for key in asset.dependency_keys))
            yield f"  {upstream} --> {name}" + (f"[[{name}]]" if asset.partitions_def else "")


def pages() -> dict[Path, str]:
    lines = {"settings.md": settings_page(), "tables.md": tables_page()}
    written = {Path(__file__).with_name(name): "\n".join(page) + "\n" for name, page in lines.items()}
    architecture = Path(__file__).with_name("architecture.md")
    drawn = "\n".join(["```mermaid", *diagram(), "```"])
    return written | {architecture: re.sub("```mermaid.*?```", drawn, architecture.read_text("utf-8"), flags=re.S)}


def _in_words(constraint: Constraint) -> Iterator[str]:
    if (constraint.low, constraint.high) != (None, None):
        yield bounds_in_words(constraint.low, constraint.high)
    if constraint.one_of:
        yield " or ".join(f"`{each}`" for each in constraint.one_of)
    if constraint.not_empty:
        yield "not empty"
    if constraint.not_below:
        yield f"at least `{constraint.not_below}`"
    if constraint.above:
        yield f"above `{constraint.above}`"


def _cell(text: str | None) -> str:
    return " ".join(str(text).split()).replace("|", r"\|")


if __name__ == "__main__":
    for file, text in pages().items():
        file.write_text(text, "utf-8")
