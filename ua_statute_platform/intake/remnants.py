"""Erasing what a withdrawn decision leaves outside the batches: rejected rows and cached vectors."""

from ..store.home import Home
from ..store.vector_cache import VectorCache
from .ledger import has_withdrawals, withdrawn_among
from .manifest import Manifest
from .rejected_rows import erase_withdrawn_rows

_OWNERLESS = ("-fast.sqlite", "-exact.sqlite")
"""The caches of release 0.1, which do not say whose vectors they hold and are no longer read."""


def erase_remnants(home: Home) -> None:
    """Erase withdrawn decisions from the rejected rows and the cached vectors. The caller holds the intake's lock."""
    erase_withdrawn_rows(home)
    erase_withdrawn_vectors(home)


def erase_withdrawn_vectors(home: Home) -> None:
    manifest = Manifest.load(home)
    for file in sorted((home.cache / "embeddings").glob("*.sqlite")) if has_withdrawals(manifest) else ():
        cache = VectorCache(file)
        if file.name.endswith(_OWNERLESS):
            cache.delete()
        else:
            cache.erase(withdrawn_among(home, manifest, cache.owners()))
