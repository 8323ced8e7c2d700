"""Processes that are forked from one which has the libraries loaded, since the tests that kill start dozens."""

import multiprocessing

PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    ["pyarrow.dataset", "ua_statute_platform.extraction.batches", "tests.intake.disturbing", "tests.platform.killed"]
)
