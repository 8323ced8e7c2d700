"""Each prediction's rank as rows of `prediction_ranks`."""

from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa

from ..graph.articles import article_columns
from ..graph.snapshot import sample_mask
from .running import RankerResult
from .tables import PREDICTION_RANKS


def prediction_tables(protocol: str, by_ranker: Mapping[str, RankerResult], most: int | None) -> Iterator[pa.Table]:
    """A table for each ranker and seed, of at most so many decisions, picked by a hash of their ids."""
    described = {}
    for scored in {result.scored for result in by_ranker.values()}:
        kept = sample_mask(scored, most)
        decisions = scored.take(kept)
        columns = {name: values.take(decisions.cited) for name, values in article_columns(scored.articles).items()}
        columns |= {"doc_id": decisions.ids.take(decisions.citing), "case_hash": decisions.cases[decisions.citing]}
        described[scored] = np.repeat(kept, scored.sizes), columns
    for ranker, result in by_ranker.items():
        predictions, columns = described[result.scored]
        for seed, ranks in enumerate(each[predictions] for each in result.by_seed):
            labels = {"protocol": protocol, "ranker": ranker, "seed": seed}
            rows = {name: pa.repeat(label, len(ranks)) for name, label in labels.items()} | columns
            rows |= {"above": ranks.above, "tied": ranks.tied, "rank": ranks.above + 1 + ranks.tied / 2}
            yield pa.table(rows | {"reciprocal_rank": ranks.reciprocal()}, PREDICTION_RANKS.schema)
