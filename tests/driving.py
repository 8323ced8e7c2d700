"""Two ways to drive the product from a test."""

import subprocess
import sys
from dataclasses import replace

from ua_statute_platform.intake.ingesting import mark_coverage
from ua_statute_platform.intake.manifest import TextCoverage
from ua_statute_platform.orchestration.pipeline import load_pipeline
from ua_statute_platform.store.building import build_partition
from ua_statute_platform.store.engine import connect
from ua_statute_platform.store.freshness import Freshness
from ua_statute_platform.store.recipes import Pipeline
from ua_statute_platform.store.schema import Partition
from ua_statute_platform.store.settings import MachineSettings

COMMAND = [sys.executable, "-m", "ua_statute_platform.cli"]


def ua_statute(*arguments, check=True, **options):
    """Run the command line in a process of its own."""
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options)
    assert not check or done.returncode == 0, done.stderr
    return done


def outdated(store, *assets, pipeline=None, **overrides):
    """The keys of each asset that is out of date, among these and all upstream of them."""
    pipeline = pipeline or load_pipeline()
    names = {*assets, *(recipe.name for asset in assets for recipe in pipeline.upstream(asset))}
    unchecked = Pipeline(replace(recipe, checks=()) for recipe in pipeline.values())
    keys = {}
    for asset, key in Freshness(unchecked, store, store.home.settings(overrides)).plan(names).partitions:
        keys.setdefault(asset, []).append(key)
    return keys


def build(store, *assets, pipeline=None, **overrides):
    """Bring assets and all upstream of them up to date, with no Dagster run and no checks; returns what was built.

    For tests of what an asset computes. Tests of how assets are run and checked call `run`.
    """
    pipeline = pipeline or load_pipeline()
    as_of = Freshness(pipeline, store, store.home.settings(overrides)).sources()
    settings, planned = store.home.settings(overrides), outdated(store, *assets, pipeline=pipeline, **overrides)
    for asset, keys in planned.items():
        for key in keys:
            with connect(store.home.scratch, settings.of(MachineSettings)) as sql:
                build_partition(pipeline, Partition(asset, key), store, settings, sql, as_of=as_of)
    return planned


def mark_sampled(home, year, cutoff):
    """Limit the year to the ids whose MD5 is at most the cutoff, as `fetch texts` does."""
    mark_coverage(home, {year: TextCoverage(cutoff)})
