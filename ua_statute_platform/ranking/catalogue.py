"""Every ranker by name: ours by a short one, a user's as `package.module:Class`.

A class is imported only when it is asked for, so that settings can be checked without loading numba.
"""

import re
from collections.abc import Iterable
from importlib import import_module
from typing import NamedTuple

from ..errors import InputError
from .names import base_name
from .user_code import import_user_class, source_digest


class CatalogueEntry(NamedTuple):
    path: str
    description: str
    """What it is, for a reader who knows no retrieval."""
    sample_setting: str | None = None
    """The setting that limits how many decisions a slow ranker scores."""
    needs_decisions: bool = False
    """It cannot be fitted from co-citation counts alone."""
    extrapolates: bool = False
    """A sample gives a trustworthy estimate of its MRR on the whole year. Rankers that learn more gain too much."""
    embeds: bool = False
    """Its results depend on the embedding model."""
    with_texts: str | None = None
    """The text ranker that `evaluate` runs in its place when it is given texts."""


GRAPH_RANKERS = {
    "common_neighbours": CatalogueEntry(
        ".baselines:CommonNeighbours",
        "Counts how often other decisions cite an article together with those that this one cites.",
        extrapolates=True,
    ),
    "adamic_adar": CatalogueEntry(
        ".baselines:AdamicAdar",
        "The same count, in which a much-cited article has less of a say. The paper's formula, as printed.",
        extrapolates=True,
    ),
    "adamic_adar_candidate": CatalogueEntry(
        ".baselines:AdamicAdarCandidate",
        "The same count, marked down for an article that is cited everywhere. The paper's figures use it.",
        extrapolates=True,
    ),
    "degree": CatalogueEntry(
        ".baselines:Degree", "Always offers the most cited articles, whatever the decision.", extrapolates=True
    ),
    "random": CatalogueEntry(".baselines:Random", "Guesses."),
    "ease": CatalogueEntry(".ease:Ease", "Learns by regression how each article speaks for or against each other."),
    "blend": CatalogueEntry(
        ".blend.ranker:Blend",
        "Small neural networks that weigh many such signs, recent practice and nearness in the code among them.",
        sample_setting="blend_sample",
        needs_decisions=True,
        with_texts="blend_text",
    ),
}
TEXT_RANKERS = {
    "bm25": CatalogueEntry(".lexical:PhraseBm25", "Looks for an article's own phrases in the decision's text."),
    "bm25_paper": CatalogueEntry(
        ".lexical:PaperBm25", "Matches the decision's first 500 words with the articles' words, as the paper does."
    ),
    "similar_decisions": CatalogueEntry(
        ".similar_decisions:SimilarDecisions", "Offers what the decisions with the most similar text cite."
    ),
    "fusion": CatalogueEntry(".fusion:Fusion", "Weighs the decision's text together with its other citations."),
    "dense": CatalogueEntry(
        ".dense:Dense",
        "Matches the meaning of the decision's passages with that of the articles, by a language model.",
        sample_setting="dense_sample",
        embeds=True,
    ),
    "centroid": CatalogueEntry(
        ".dense:Centroid", "Offers the articles whose text is closest in meaning to those cited.", embeds=True
    ),
    "blend_text": CatalogueEntry(
        ".blend.with_text:BlendWithText",
        "The networks of `blend`, which are also told what decisions with a similar text cite.",
        sample_setting="blend_sample",
    ),
}
RANKERS = GRAPH_RANKERS | TEXT_RANKERS


def ranker_class(name: str) -> type:
    """The class of a graph ranker or a text ranker. The name's parameters play no part."""
    name = base_name(name)
    if name in RANKERS:
        module, _, attribute = RANKERS[name].path.partition(":")
        found: object = getattr(import_module(module, __package__), attribute)
    elif is_users(name):
        found = import_user_class(name)
    else:
        raise InputError(f"unknown ranker {name!r}: choose from {', '.join(RANKERS)}, or give package.module:Class")
    if not isinstance(found, type):
        raise InputError(f"ranker {name} must be a class with the methods fit(training) and score(contexts)")
    return found


def catalogue_entry(name: str) -> CatalogueEntry:
    return RANKERS.get(base_name(name), CatalogueEntry(name, "A ranker of the user's own."))


def is_users(name: str) -> bool:
    """Whether the name has the form `package.module:Class`."""
    module, colon, _ = base_name(name).partition(":")
    return bool(colon) and all(part.isidentifier() for part in module.split("."))


def ranker_sources(names: Iterable[str]) -> dict[str, str | None]:
    """A digest of the code of each user's ranker, found without running it; None where it is not found."""
    return {name: source_digest(re.split("[.:]", name)[0]) for name in names if base_name(name) not in RANKERS}
