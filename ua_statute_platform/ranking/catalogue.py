"""From a ranker's name to its class: ours by a short name, a user's as `package.module:Class`."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import InputError
from ..store.code_version import files_version

if TYPE_CHECKING:
    from .ranker import Ranker

BUILT_IN = {
    "common_neighbours": ".baselines:CommonNeighbours",
    "adamic_adar": ".baselines:AdamicAdar",
    "adamic_adar_candidate": ".baselines:AdamicAdarCandidate",
    "degree": ".baselines:Degree",
    "random": ".baselines:Random",
    "ease": ".ease:Ease",
    "blend": ".blend.ranker:Blend",
}

_digests_when_loaded: dict[str, str | None] = {}


def ranker_class(name: str) -> "type[Ranker]":
    """The class behind a name. It is made with no arguments."""
    module, colon, attribute = BUILT_IN.get(name, name).partition(":")
    if not colon or not (name in BUILT_IN or all(part.isidentifier() for part in module.split("."))):
        raise InputError(f"unknown ranker {name!r}: choose from {', '.join(BUILT_IN)}, or give package.module:Class")
    if name not in BUILT_IN:
        _forget_if_edited(module.partition(".")[0])
    try:
        with _working_directory_importable():
            found: type[Ranker] = getattr(import_module(module, __package__), attribute)
    except (ImportError, AttributeError, SyntaxError) as error:
        raise InputError(f"ranker {name} cannot be loaded: {error}") from error
    if not (isinstance(found, type) and hasattr(found, "fit") and hasattr(found, "score")):
        raise InputError(f"ranker {name} must be a class with the methods fit(training) and score(contexts)")
    return found


def ranker_sources(names: Iterable[str]) -> dict[str, str | None]:
    """A digest of the code of each user's ranker, found without running it; None where it is not found."""
    return {name: _source_digest(re.split("[.:]", name)[0]) for name in names if name not in BUILT_IN}


def _forget_if_edited(package: str) -> None:
    """Else a notebook would store the old code's results under the new code's fingerprint."""
    digest = _source_digest(package)
    if _digests_when_loaded.get(package, digest) != digest:
        for module in [module for module in sys.modules if module.partition(".")[0] == package]:
            del sys.modules[module]
    _digests_when_loaded[package] = digest


def _source_digest(package: str) -> str | None:
    """Of the whole top-level package, since a ranker may lean on any module in it."""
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


@contextmanager
def _working_directory_importable() -> Iterator[None]:
    # Last and briefly, so that a stray file there never shadows an installed library.
    sys.path.append(str(Path.cwd()))
    try:
        yield
    finally:
        sys.path.pop()
