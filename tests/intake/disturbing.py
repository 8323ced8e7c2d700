"""The work that the crash tests disturb, run in a process of its own."""

import errno
import os
import resource
import signal
import sys
from itertools import count

from tests.driving import build
from ua_statute_platform.intake import ledger, transaction
from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.store.building import OutdatedInputError
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store

CHANGES = {"os.rename", "os.remove", "os.link", "os.mkdir", "os.rmdir"}
FULL_DISK = 28


def work(root, files):
    """Small limits give a few rows several batches, segments and commits."""
    ledger.SEGMENT_ROWS, transaction.COMMIT_ROWS, transaction.BATCH_BYTES = 16, 20, 2000
    if files:
        ingest(files, root)
    build(Store(Home.locate(root)), "citations", first_year=2019)


def work_beside_others(root, files):
    """Starts again, as `run` does, when another process has replaced an input in mid-build."""
    try:
        work(root, files)
    except OutdatedInputError:
        work_beside_others(root, [])


def disturbed(root, files, moment, trouble, steps):
    """Meet the trouble just before the change to a file that has this number; `steps` counts the changes."""
    numbers = count()

    def watch(event, arguments):
        if event in CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            steps.value = next(numbers)
            if steps.value == moment and trouble == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            if steps.value == moment and trouble == "full":
                # From here on the system refuses to let any file grow, whichever library writes it.
                resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    sys.addaudithook(watch)
    try:
        work(root, files)
    except OSError as error:
        os._exit(FULL_DISK if error.errno == errno.EFBIG else 1)
