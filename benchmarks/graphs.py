"""Two synthetic edge lists of a chosen size, for the benchmarks of graph rankers."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ua_statute_platform.synthetic.corpus import YEAR_2024
from ua_statute_platform.synthetic.tables import write_edges


def write_subjects(decisions: int, path: Path) -> None:
    """The generator's year: decisions have subjects and cases, and a subject has its own articles."""
    write_edges(replace(YEAR_2024, decisions=decisions), path)


def write_popularity(decisions: int, path: Path) -> None:
    """Articles drawn by popularity alone, by Zipf's law. Hidden articles rank low, so the kernel can skip little."""
    random = np.random.default_rng(0)
    popularity = 1 / np.arange(1, YEAR_2024.articles + 1)
    citing = np.repeat(np.arange(decisions), 3 + random.negative_binomial(2, 0.235, decisions))
    cited = random.choice(random.permutation(len(popularity)), len(citing), p=popularity / popularity.sum())
    edges = {
        "decision_id": citing,
        "date": np.datetime64("2024-01-01") + citing * 366 // decisions,
        "code": pa.array([f"code {number}" for number in range(10)]).take(cited % 10),
        "article": pa.array(cited // 10 + 1).cast(pa.string()),
    }
    pq.write_table(pa.table(edges), path)


GRAPHS = {"subjects": write_subjects, "popularity": write_popularity}
