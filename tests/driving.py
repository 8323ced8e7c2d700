"""Two ways to drive the product from a test."""

import subprocess
import sys

from ua_statute_platform.stages.building import build_partition
from ua_statute_platform.stages.planning import plan, with_needs
from ua_statute_platform.store.engine import connect

COMMAND = [sys.executable, "-m", "ua_statute_platform.cli"]


def ua_statute(*arguments, check=True, **options):
    """Run the command line in a process of its own."""
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options)
    assert not check or done.returncode == 0, done.stderr
    return done


def build(store, *stages, **overrides):
    """Bring stages and their needs up to date without Dagster's start-up; returns the plan that was carried out."""
    settings = store.home.settings(overrides)
    outdated = plan(with_needs(stages), store, settings)
    for stage, keys in outdated.items():
        for key in keys:
            with connect(store.home.scratch, settings) as sql:
                build_partition(stage, store, settings, key, sql)
    return outdated
