"""Importing and running a user's ranker, so that its failures are named and its output stays out of the results."""

import inspect
import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from traceback import walk_tb
from types import FrameType

from ..errors import InputError
from ..store.code_version import PACKAGE, files_version

_digests_when_loaded: dict[str, str | None] = {}


def import_user_class(name: str) -> object:
    """Whatever `package.module:Class` names, as its files stand now."""
    module, _, attribute = name.partition(":")
    with running_user_code(name, "cannot be loaded"):
        _forget_if_edited(module.partition(".")[0])
        return getattr(import_module(module), attribute)


@contextmanager
def running_user_code(name: str, failure: str, kind: type | None = None) -> Iterator[None]:
    """Send what the block prints to standard error, and raise its failure as an `InputError` with the user's line."""
    try:
        with _working_directory_importable(), _printing_to_stderr():
            yield
    except (Exception, SystemExit) as error:
        raise InputError(f"ranker {name} {failure}{_location(error, name, kind)}: {_cause(error)}") from error


def source_digest(package: str) -> str | None:
    """A digest of a whole top-level package, since a ranker may lean on any module in it."""
    if package == "__main__" or not package.isidentifier():
        return None
    spec = find_spec(package) or PathFinder.find_spec(package, [str(Path.cwd())])
    if not spec:
        return None
    folders = spec.submodule_search_locations or []
    files = [file for folder in folders for file in sorted(Path(folder).rglob("*.py"))]
    if spec.has_location and spec.origin and not files:
        files = [Path(spec.origin)]
    return files_version(files)


def _forget_if_edited(package: str) -> None:
    """Unload an edited package, or a notebook would store the old code's results under the new code's fingerprint."""
    digest = source_digest(package)
    if _digests_when_loaded.get(package, digest) != digest:
        for module in [module for module in sys.modules if module.partition(".")[0] == package]:
            del sys.modules[module]
    _digests_when_loaded[package] = digest


def _location(error: BaseException, name: str, kind: type | None) -> str:
    """The innermost line of the user's code; the class's first line if none was running, as for a wrong result."""
    if isinstance(error, SyntaxError) and error.filename and Path(error.filename).is_file():
        return f" at {error.filename}, line {error.lineno}"
    package = (kind.__module__ if kind and ":" not in name else name.partition(":")[0]).partition(".")[0]
    for frame, line in reversed(list(walk_tb(error.__traceback__))):
        if _is_users(frame, package):
            return f" at {frame.f_code.co_filename}, line {line}, in {frame.f_code.co_name}"
    if kind:
        with suppress(OSError, TypeError):  # a class that was typed into a console has no file
            return f" at {inspect.getfile(kind)}, line {inspect.getsourcelines(kind)[1]}"
    return ""


def _is_users(frame: FrameType, package: str) -> bool:
    """In the ranker's own package, or in any other file that is neither ours nor an installed library's."""
    if str(frame.f_globals.get("__name__")).partition(".")[0] == package and frame.f_code.co_filename != "<string>":
        return True
    file = Path(frame.f_code.co_filename)
    installed = {"site-packages", "dist-packages"}.intersection(file.parts)
    others = installed or file.is_relative_to(PACKAGE) or file.is_relative_to(sysconfig.get_path("stdlib"))
    return file.is_file() and not others


def _cause(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"it called sys.exit({'' if error.code is None else repr(error.code)})"
    message = " ".join(str(error.msg if isinstance(error, SyntaxError) else error).split())
    return message if isinstance(error, InputError) else f"{type(error).__name__}: {message}".removesuffix(": ")


@contextmanager
def _working_directory_importable() -> Iterator[None]:
    # Last and briefly, so that a stray file there never shadows an installed library.
    folder = str(Path.cwd())
    with ExitStack() as undo:
        if folder not in sys.path:
            sys.path.append(folder)
            undo.callback(sys.path.remove, folder)
        yield


@contextmanager
def _printing_to_stderr() -> Iterator[None]:
    """The file descriptor moves too, since compiled libraries and child processes write straight to it."""
    stdout, saved = sys.stdout, os.dup(1)
    stdout.flush()
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
