"""The command's process: its encoding, and how it ends when it is interrupted or fails."""

import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from ..errors import InputError, is_out_of_memory
from .output import say


def use_utf8() -> None:
    """Start again in Python's UTF-8 mode if the locale is ASCII, in which arguments and paths would be misread."""
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {"PYTHONUTF8": "1"})
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


@contextmanager
def ending_plainly() -> Iterator[None]:
    """What is no fault of the program ends it with a line, and no traceback."""
    interrupted = False

    def interrupt(number: int, frame: FrameType | None) -> None:
        nonlocal interrupted
        interrupted = True
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    except (Exception, KeyboardInterrupt) as error:
        if interrupted:  # DuckDB and Arrow turn Ctrl-C into errors of their own
            sys.exit(128 + signal.SIGINT)
        if is_out_of_memory(error):
            say(f"error: out of memory ({(str(error) or type(error).__name__).splitlines()[0]})")
        elif isinstance(error, InputError | OSError):
            say(f"error: {error}")
        else:
            raise
        sys.exit(1)
