"""Which partitions are out of date. The command line, the schedule and `status` all ask here."""

from collections.abc import Collection, Iterable
from graphlib import TopologicalSorter

from ..settings import Settings
from ..store.schema import BY_YEAR, Key
from ..store.store import Store
from .building import current_receipt, input_fingerprint
from .stage import Stage

Plan = dict[Stage, list[Key]]
"""The partitions to build, with the stages in an order that respects their needs."""


def with_needs(stages: Iterable[Stage]) -> list[Stage]:
    """The stages and all that they need, each after its needs."""
    needs = {}
    waiting = list(stages)
    while waiting:
        stage = waiting.pop()
        if stage not in needs:
            needs[stage] = stage.needs
            waiting.extend(stage.needs)
    return list(TopologicalSorter(needs).static_order())


def plan(stages: Collection[Stage], store: Store, settings: Settings, years: Collection[int] | None = None) -> Plan:
    """What must be built, among these stages and years, for them to be current."""
    outdated: Plan = {}

    def pending(need: Stage, keys: Iterable[Key]) -> bool:
        return any(key in outdated.get(need, ()) for key in keys)

    def has_input(stage: Stage, key: Key) -> bool:
        if not stage.needs:
            return bool(stage.source and stage.source(store, settings, key))
        first = stage.needs[0]
        keys = stage.needed_keys(first, key, settings)
        return stage.always or pending(first, keys) or any(store.receipt(first.name, needed) for needed in keys)

    def is_outdated(stage: Stage, key: Key) -> bool:
        if not store.receipt(stage.name, key):
            return has_input(stage, key) or any(store.files(table, key) for table in stage.tables)
        if any(pending(need, stage.needed_keys(need, key, settings)) for need in stage.needs):
            return True
        return not current_receipt(stage, store, key, input_fingerprint(stage, store, settings, key))

    for stage in with_needs(stages):
        if stage in stages:
            every_key = years is None or stage.partitioning is not BY_YEAR
            wanted = [key for key in stage.keys(settings) if every_key or key in (years or ())]
            if keys := [key for key in wanted if is_outdated(stage, key)]:
                outdated[stage] = keys
    return outdated
