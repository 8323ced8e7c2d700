"""A year's sampled citations as vectors."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ..text.encoder import Encoder


def embed_snippets(sample: pa.Table, snippets: Sequence[str], encoder: Encoder) -> pa.Table:
    """The sample's rows that have a snippet, with its `vector`."""
    vectors = encoder.passages([snippet for snippet in snippets if snippet])
    offsets = np.arange(len(vectors) + 1, dtype=np.int32) * vectors.shape[1]
    kept = sample.filter(pa.array(map(bool, snippets), pa.bool_()))
    return kept.append_column("vector", pa.ListArray.from_arrays(offsets, vectors.ravel()))
