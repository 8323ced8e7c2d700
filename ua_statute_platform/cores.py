"""Work is spread over the cores as whole tasks, never inside a matrix product."""

import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, TypeVar

from loky import cpu_count
from threadpoolctl import ThreadpoolController

CORES: int = cpu_count()

Result = TypeVar("Result")


def on_all_cores(task: Callable[..., Result], *arguments: Iterable[Any]) -> list[Result]:
    """`map`, for tasks that release the interpreter's lock."""
    with ThreadPoolExecutor(CORES) as threads:
        return list(threads.map(task, *arguments))


def one_blas_thread() -> AbstractContextManager[object]:
    """BLAS threads spin while they wait, which is ruinous on a busy machine, and their number changes results."""
    limits: AbstractContextManager[object] = _libraries("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas")
    return limits


@cache
def _libraries(with_scipy: bool) -> ThreadpoolController:
    """Finding them takes milliseconds. SciPy brings a BLAS of its own, so they are found again once it is loaded."""
    return ThreadpoolController()
