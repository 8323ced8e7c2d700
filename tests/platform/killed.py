"""A command that is killed just before one of its changes to a file. Its libraries are loaded once, before forking."""

import os
import signal
import sys
from contextlib import suppress
from itertools import count

import great_expectations  # noqa: F401

import ua_statute_platform as ua
from ua_statute_platform.orchestration.definitions import build_definitions  # noqa: F401
from ua_statute_platform.orchestration.pipeline import load_pipeline

load_pipeline()

CHANGES = {"os.rename", "os.remove", "os.link", "os.mkdir", "os.rmdir"}


def killed_at(moment, command, home, options):
    numbers = count()

    def watch(event, arguments):
        changes = event in CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
        if changes and str(arguments[0]).startswith(str(home)) and next(numbers) == moment:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)
    with suppress(ua.InputError):
        getattr(ua, command)(home=home, **options)
