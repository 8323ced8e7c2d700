"""Building one partition safely while other processes ingest and build."""

import json
from collections.abc import Callable
from datetime import UTC, datetime

import duckdb

from ..errors import InputError
from ..settings import Settings
from ..store.draft import Draft
from ..store.fingerprint import fingerprint
from ..store.schema import Key
from ..store.store import Receipt, Store, Summary
from .stage import Build, Stage

ATTEMPTS = 5


def input_fingerprint(stage: Stage, store: Store, settings: Settings, key: Key) -> str:
    """The fingerprint that the partition would get if it were built now."""
    needed = [
        (need.name, needed_key, receipt.fingerprint)
        for need in stage.needs
        for needed_key in stage.needed_keys(need, key, settings)
        if (receipt := store.receipt(need.name, needed_key))
    ]
    source = stage.source(store, settings, key) if stage.source else None
    return fingerprint(stage.name, key, stage.version, settings.values(*stage.settings), source, needed)


def build_partition(
    stage: Stage,
    store: Store,
    settings: Settings,
    key: Key,
    sql: duckdb.DuckDBPyConnection,
    validate: Callable[[Build], None] = lambda build: None,
) -> Receipt:
    """Build and publish the partition unless it is current. `validate` raises to keep a draft unpublished.

    Inputs are not locked, so that a long build never holds up an ingest: a build whose inputs moved under it is redone.
    """
    with store.home.lock(f"{stage.name}-{key}"):
        for _ in range(ATTEMPTS):
            inputs = input_fingerprint(stage, store, settings, key)
            published = current_receipt(stage, store, key, inputs)
            if published:
                return published
            build = Build(store, settings, key, sql, Draft(store, stage.name, key, stage.tables))
            try:
                summary = stage.build(build)
                validate(build)
            except Exception:
                if input_fingerprint(stage, store, settings, key) == inputs:
                    raise
                continue
            if input_fingerprint(stage, store, settings, key) == inputs:
                return _publish(build, stage, inputs, summary)
    raise InputError(f"the inputs of {stage.name} kept changing while it was built: run again when they are at rest")


def current_receipt(stage: Stage, store: Store, key: Key, inputs: str) -> Receipt | None:
    """The partition's receipt, if it was built from these inputs and its tables are still there."""
    receipt = store.receipt(stage.name, key)
    whole = all(store.folder(table, key).is_dir() for table in stage.tables)
    return receipt if receipt and receipt.fingerprint == inputs and whole else None


def _publish(build: Build, stage: Stage, inputs: str, summary: Summary) -> Receipt:
    """A summary's `error` says what part could not be made: the rest is published, but never counts as current."""
    summary = json.loads(json.dumps(summary))  # as it will be read back, with no NumPy scalar left
    error = summary.get("error")
    now = datetime.now(UTC).isoformat(timespec="seconds")
    settings = build.settings.values(*stage.settings)
    for need in (need for need in stage.needs if stage.partitioning and need.partitioning is stage.partitioning):
        # The results rest on a needed partition as it was built, whatever this call's settings say.
        settings |= needed.settings if (needed := build.store.receipt(need.name, build.key)) else {}
    receipt = Receipt(f"{inputs}-partial" if error else inputs, now, settings, summary)
    build.draft.publish(receipt)
    if error:
        raise InputError(error)
    return receipt
