"""Writing to a path that the user names, outside the home."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from glob import escape
from pathlib import Path
from typing import BinaryIO

from ..errors import InputError
from ..store.files import UNFINISHED, replacing


@contextmanager
def open_output(path: Path) -> Iterator[BinaryIO]:
    """Replace a file whole or not at all, keeping its permissions. A link is followed, and a pipe written to."""
    if path.is_dir():
        raise InputError(f"{path} is a folder: name a file")
    if (path.exists() and not path.is_file()) or path.absolute().parent in map(Path, ("/dev", "/dev/fd")):
        with path.open("ab") as stream:
            yield stream
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    for leftover in target.parent.glob(f".{escape(target.name)}.*{UNFINISHED}"):
        leftover.unlink(missing_ok=True)
    with replacing(target) as aside:
        with _named_at_last(aside) as stream:
            yield stream
        if target.exists():
            shutil.copymode(target, aside)


@contextmanager
def _named_at_last(path: Path) -> Iterator[BinaryIO]:
    """Where the system allows, the file has no name until it is whole, so that a kill leaves no copy of the data."""
    descriptor = None
    with suppress(AttributeError, OSError):
        descriptor = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o666)
    with open(path if descriptor is None else descriptor, "wb") as stream:  # noqa: PTH123 - it may be no path
        yield stream
        if descriptor is not None:
            stream.flush()
            os.fsync(descriptor)
            # With a folder's descriptor Python calls linkat, which alone follows this link.
            os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor)
