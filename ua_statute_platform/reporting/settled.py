"""The results that may be published: those of what was ingested, all made alike."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

import pyarrow.parquet as pq

from ..errors import InputError
from ..evaluation.tables import EVALUATION_METRICS
from ..extraction.tables import CITATIONS
from ..graph.tables import SNAPSHOT
from ..intake.manifest import Manifest, ingested_decisions
from ..intake.statute_files import ingested_statutes
from ..intake.tables import RAW_DECISIONS, STATUTE_ARTICLES
from ..store.catalog import declared_tables
from ..store.configuration import Settings
from ..store.fingerprint import fingerprint
from ..store.home import HomePath
from ..store.mixtures import built_with
from ..store.schema import Key, Partition, Table
from ..store.store import Store
from ..store.variants import recorded_variants
from ..study.settings import StudySettings
from ..study.tables import YEAR_FLAGS
from .caveats import OTHER_BENCHMARK
from .exports import open_results
from .provenance import settings_used
from .report.results import Results

_SOURCES = {RAW_DECISIONS.asset: ingested_decisions, STATUTE_ARTICLES.asset: ingested_statutes}


def settled_results(home: HomePath, variant: str | None) -> Results:
    """The home's results with those of its variants that are settled too, or one variant's alone."""
    store = open_results(home, variant)
    Manifest.load(store.home)  # refuses a damaged intake, which `run` could not mend
    store = settled_store(store)
    used = settings_used(store, declared_tables().values())
    settings = Settings({name: value for name, value in used.items() if name in StudySettings.model_fields})
    variants = {}
    for name, own in ({} if variant else recorded_variants(store.home)).items():
        with suppress(InputError):
            variants[name] = settled_store(own)
    return Results(store, settings.of(StudySettings), variants)


def settled_store(store: Store) -> Store:
    """The store with only such partitions. It is an error if the graph rankers' results are not among them."""
    years = store.years(SNAPSHOT)
    source = cache(lambda asset, key: fingerprint(_SOURCES[asset](store, Settings(), key)))
    follows = partial(_follows_the_intake, store, source)
    store.require_whole(SNAPSHOT, EVALUATION_METRICS)
    if stale := [year for year in years if not follows(Partition(EVALUATION_METRICS.asset, year))]:
        raise InputError(f"the results of {stale[0]} are missing or out of date: `ua-statute run` comes first")
    if labels := built_with(store, [EVALUATION_METRICS]):
        kinds = "; ".join(f"{each.key} with {label}" for label, each in {b: a for a, b in labels.items()}.items())
        raise InputError(f"the years were built differently ({kinds}): `ua-statute run` makes them alike")
    if not keys_with_rows(store, EVALUATION_METRICS):
        raise InputError("no year has results to publish: `ua-statute status` says why")
    shown: set[Partition] = set()
    for table in declared_tables().values():
        if not (
            table.written_by or table.name.startswith(OTHER_BENCHMARK) or built_with(store, [EVALUATION_METRICS, table])
        ):
            partitions = (Partition(table.asset, key) for key in store.keys(table))
            shown.update(each for each in partitions if follows(each))
    shown |= {Partition(table.asset, year) for table in (RAW_DECISIONS, CITATIONS, SNAPSHOT) for year in years}
    settled = replace(store, visible=frozenset({*shown, Partition(YEAR_FLAGS.asset)}))
    settled.require_whole(*(table for table in declared_tables().values() if not table.written_by))
    return settled


def keys_with_rows(store: Store, table: Table) -> list[Key]:
    return [
        key for key in store.keys(table) if any(pq.read_metadata(file).num_rows for file in store.files(table, key))
    ]


def _follows_the_intake(store: Store, source: Callable[[str, Key], str], partition: Partition) -> bool:
    """Whether it was built from the upstream partitions that are there now, and those from what the intake holds."""
    if (receipt := store.receipt(*partition)) is None or not (receipt.inputs or partition.asset in _SOURCES):
        return False
    for asset, key, built_from in [*receipt.inputs, [*partition, receipt.fingerprint]]:
        if (upstream := store.receipt(asset, key)) is None or upstream.fingerprint != built_from:
            return False
        if asset in _SOURCES and upstream.source != source(asset, key):
            return False
    return True
