"""A year's sampled citations as vectors."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from ..extraction.tables import CITATIONS
from ..intake.holdings import read_texts
from ..intake.tables import RAW_DECISIONS
from ..store.building import Build
from ..store.fingerprint import fingerprint
from ..store.receipts import Summary
from ..text.encoder import Encoder
from ..text.models import model_identity
from .drawing import draw_snippets
from .settings import SnippetSettings
from .snippets import sample_citations
from .tables import DRIFT_EMBEDDINGS


def embed_year(build: Build, settings: SnippetSettings) -> Summary:
    """Write the year's `drift_embeddings`. Two years are compared only if their summaries have the same `method`."""
    candidates = sample_citations(build.sql, build.scan(CITATIONS), build.scan(RAW_DECISIONS), build.year, settings)
    sample, snippets = draw_snippets(candidates, partial(read_texts, build.store, build.year), settings)
    if not snippets:
        return {"note": "no decision of the year has a text that cites an article; edges alone give no snippets"}
    encoder = Encoder.from_settings(settings, build.store.home.cache)
    embedded = embed_snippets(sample, snippets, encoder)
    model, arithmetic = model_identity(settings.embedding_model), encoder.arithmetic()
    return {
        "snippets": build.write(DRIFT_EMBEDDINGS, embedded),
        "articles": embedded.group_by(["code", "edition", "article"]).aggregate([]).num_rows,
        "dimensions": len(embedded["vector"][0]),
        "arithmetic": arithmetic,
        "method": fingerprint(
            build.code, model, arithmetic, settings.passage_prefix, settings.snippet, settings.snippet_length
        ),
    }


def embed_snippets(sample: pa.Table, snippets: Sequence[str], encoder: Encoder) -> pa.Table:
    """The sample's rows, each with the `vector` of its snippet."""
    vectors = encoder.passages(snippets, sample["doc_id"].to_pylist())
    offsets = np.arange(len(vectors) + 1, dtype=np.int32) * vectors.shape[1]
    return sample.append_column("vector", pa.ListArray.from_arrays(offsets, vectors.ravel()))
