"""The ids by which other tools know queries and articles. They are the same under any settings and in any release."""

import re
from collections.abc import Sequence
from urllib.parse import quote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..graph.articles import Article, articles_of
from ..graph.graph import Graph
from ..graph.hashing import stable_hashes

_DIGITS = np.frombuffer(b"0123456789abcdef", np.uint8)
_SHIFTS = np.arange(60, 12, -4, dtype=np.uint64)
_UNSAFE = re.compile(r"""[\s%/:"'#\x00-\x1f\x7f]""")


def article_ids(articles: Sequence[Article]) -> pa.Array:
    """`ЦК/2003:625`, or `GG:1` with no edition. Blanks and these separators in a name are percent-encoded."""
    parts = ([_UNSAFE.sub(lambda found: quote(found[0], safe=""), part) for part in article] for article in articles)
    return pa.array((f"{code}{'/' * bool(edition)}{edition}:{number}" for code, edition, number in parts), pa.string())


def query_ids(decisions: Graph) -> pa.Array:
    """An id for each citation: `qCASE-PREDICTION`, two hashes. It does not spell out the hidden article."""
    citing = decisions.citing
    hidden = stable_hashes(article_ids(decisions.articles))[decisions.cited]
    return _spelt(decisions.cases[citing], stable_hashes(decisions.ids)[citing], hidden)


def query_ids_of(ranks: pa.Table) -> pa.Array:
    """The same for rows of `prediction_ranks`."""
    keys = pc.binary_join_element_wise(ranks["code"], ranks["edition"], ranks["article"], "\0")
    encoded = keys.combine_chunks().dictionary_encode()
    articles = articles_of(ranks.take(pc.index_in(encoded.dictionary, keys)))
    hidden = stable_hashes(article_ids(articles))[encoded.indices.to_numpy()]
    return _spelt(ranks["case_hash"].to_numpy(), stable_hashes(ranks["doc_id"].combine_chunks()), hidden)


def _spelt(cases: NDArray[np.uint64], decisions: NDArray[np.uint64], hidden: NDArray[np.uint64]) -> pa.Array:
    letters = np.empty((len(cases), 2, len(_SHIFTS) + 1), np.uint8)
    letters[:, :, 0] = list(b"q-")
    for half, hashes in enumerate((cases, (decisions ^ hidden) * np.uint64(0x9E3779B97F4A7C15))):
        letters[:, half, 1:] = _DIGITS[(hashes[:, None] >> _SHIFTS) & np.uint64(15)]
    return pa.array(letters.reshape(-1).view(f"S{2 * letters.shape[2]}")).cast(pa.string())
