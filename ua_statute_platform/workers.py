"""Worker processes that are safe to start from any script or notebook, and that never outlive their parent."""

import atexit
import gc
import os
import threading
import time
from concurrent.futures import Executor
from typing import cast


def process_pool(workers: int) -> Executor:
    """Unlike the standard pool, loky neither forks a process full of threads nor runs the user's script again."""
    from loky import ProcessPoolExecutor

    # loky would take a loaded model for a leak, and restart the worker that holds it.
    never = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
    return cast(Executor, ProcessPoolExecutor(workers, initializer=_start, initargs=(os.getpid(),), env=never))


def collect_less_often() -> None:
    """For processes of our own. The garbage collector takes a fifth of the imports' time, and a second at exit."""
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)


def _start(parent: int) -> None:
    collect_less_often()
    _end_with_parent(parent)


def _end_with_parent(parent: int) -> None:
    """After a SIGKILL of the parent, an orphan would hold its locks and wait for work for ever."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
