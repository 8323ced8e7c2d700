"""Every ranker by name: ours by a short one, a user's as `package.module:Class`.

A class is imported only when it is asked for, so that settings can be checked without loading numba.
"""

import re
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from ..errors import InputError
from ..store.settings import SettingsGroup
from .user_code import import_user_class, running_user_code, source_digest

if TYPE_CHECKING:
    from .ranker import Ranker
    from .text_ranker import TextRanker


class CatalogueEntry(NamedTuple):
    path: str
    sample_setting: str | None = None
    """The setting that limits how many decisions a slow ranker scores."""
    needs_decisions: bool = False
    """It cannot be fitted from co-citation counts alone."""
    extrapolates: bool = False
    """A sample gives a trustworthy estimate of its MRR on the whole year. Rankers that learn more gain too much."""


GRAPH_RANKERS = {
    "common_neighbours": CatalogueEntry(".baselines:CommonNeighbours", extrapolates=True),
    "adamic_adar": CatalogueEntry(".baselines:AdamicAdar", extrapolates=True),
    "adamic_adar_candidate": CatalogueEntry(".baselines:AdamicAdarCandidate", extrapolates=True),
    "degree": CatalogueEntry(".baselines:Degree", extrapolates=True),
    "random": CatalogueEntry(".baselines:Random"),
    "ease": CatalogueEntry(".ease:Ease"),
    "blend": CatalogueEntry(".blend.ranker:Blend", sample_setting="blend_sample", needs_decisions=True),
}
TEXT_RANKERS = {
    "bm25": CatalogueEntry(".lexical:PhraseBm25"),
    "bm25_paper": CatalogueEntry(".lexical:PaperBm25"),
    "similar_decisions": CatalogueEntry(".similar_decisions:SimilarDecisions"),
    "fusion": CatalogueEntry(".fusion:Fusion"),
    "dense": CatalogueEntry(".dense:Dense", sample_setting="dense_sample"),
}


def ranker_class(name: str) -> "type[Ranker]":
    """The graph ranker of that name. Its constructor takes no arguments."""
    if name in GRAPH_RANKERS:
        return cast("type[Ranker]", _import_class(GRAPH_RANKERS[name]))
    module, colon, _ = name.partition(":")
    if not colon or not all(part.isidentifier() for part in module.split(".")):
        choices = ", ".join(GRAPH_RANKERS)
        raise InputError(f"unknown ranker {name!r}: choose from {choices}, or give package.module:Class")
    found = import_user_class(name)
    if not (isinstance(found, type) and hasattr(found, "fit") and hasattr(found, "score")):
        raise InputError(f"ranker {name} must be a class with the methods fit(training) and score(contexts)")
    return found


def text_ranker_class(name: str) -> "type[TextRanker]":
    """The text ranker of that name. Its constructor takes no arguments."""
    return cast("type[TextRanker]", _import_class(TEXT_RANKERS[name]))


def running_ranker(name: str, kind: type) -> AbstractContextManager[None]:
    """The context in which a graph ranker is made, fitted and asked. A failure of ours keeps its traceback."""
    return nullcontext() if name in GRAPH_RANKERS else running_user_code(name, "failed", kind)


def sample_limit(catalogue: Mapping[str, CatalogueEntry], name: str, settings: SettingsGroup) -> int | None:
    """How many decisions the ranker scores at most; None if it has no limit of its own."""
    setting = catalogue[name].sample_setting if name in catalogue else None
    return int(getattr(settings, setting)) if setting else None


def ranker_sources(names: Iterable[str]) -> dict[str, str | None]:
    """A digest of the code of each user's ranker, found without running it; None where it is not found."""
    return {name: source_digest(re.split("[.:]", name)[0]) for name in names if name not in GRAPH_RANKERS}


def _import_class(entry: CatalogueEntry) -> Any:
    module, _, attribute = entry.path.partition(":")
    return getattr(import_module(module, __package__), attribute)
