"""Timing a call or a whole command, with the command's peak memory."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

UA_STATUTE = [sys.executable, "-m", "ua_statute_platform.cli"]


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    """Of all its processes. A busy machine changes these far less."""
    peak_mb: float
    output: str


def best_seconds(call: Callable[[], object], repeats: int = 3) -> float:
    timings = []
    for _ in range(repeats):
        started = time.perf_counter()
        call()
        timings.append(time.perf_counter() - started)
    return min(timings)


def measure(*command: object, output: Path | None = None) -> Cost:
    """Run a command. Its memory is the greatest sum over it and its children, sampled ten times a second."""
    with (output or Path(os.devnull)).open("wb") as sink:
        started, cpu_before = time.perf_counter(), _children_cpu()
        process = psutil.Popen([str(word) for word in command], stdout=sink if output else subprocess.PIPE)
        peak = 0
        while True:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]))
            with suppress(subprocess.TimeoutExpired):
                printed, _ = process.communicate(timeout=0.1)
                break
        seconds = time.perf_counter() - started
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Cost(seconds, _children_cpu() - cpu_before, peak / 1e6, (printed or b"").decode())


def _children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def reference_data() -> Path:
    """The folder of real data that the tests use too."""
    folder = os.environ.get("UA_STATUTE_REFERENCE_DATA")
    if not folder:
        sys.exit("set UA_STATUTE_REFERENCE_DATA to the folder of real data")
    return Path(folder).resolve()
