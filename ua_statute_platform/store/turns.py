"""Runs under the same settings share a home. Under other settings they take turns, as each would undo the other."""

import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from .configuration import Settings, settings_groups
from .fingerprint import fingerprint
from .home import Home

_POLL_SECONDS = 0.2


@contextmanager
def taking_turns(home: Home, settings: Settings) -> Iterator[None]:
    """Wait until no run with other settings is under way, and keep such runs waiting while the block runs."""
    kind = fingerprint(settings.values(*settings_groups()))
    own = home.lock(f"turns/{kind}-{uuid.uuid4().hex}")
    while not own.is_locked:
        with home.lock("turns"):
            if all(file.name.startswith(kind) for file in _held(Path(own.lock_file).parent)):
                own.acquire()
        if not own.is_locked:
            time.sleep(_POLL_SECONDS)
    try:
        yield
    finally:
        own.release()


def _held(folder: Path) -> Iterator[Path]:
    """The lock files that have a holder. The others are deleted on the way."""
    for file in list(folder.glob("*.lock")):
        try:
            with FileLock(file, blocking=False):
                file.unlink(missing_ok=True)
        except Timeout:
            yield file
