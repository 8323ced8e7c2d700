"""Reading a stored model, and asking it. Nothing here loads numba or SciPy, so that a command starts at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ..graph.articles import Article, articles_of
from .tables import SUGGESTION_MODEL


@dataclass(frozen=True, eq=False)
class Model:
    year: int
    articles: Sequence[Article]
    places: dict[Article, int]
    voted: NDArray[np.int32]
    weights: NDArray[np.float32]
    shares: NDArray[np.float32]
    """Of the decisions that cite each article; zeros in a model of release 0.1."""

    def votes(self, cited: Sequence[Article]) -> NDArray[np.float64]:
        """A row for each cited article, all of which the model knows, and a column for each of its articles."""
        rows = [self.places[article] for article in cited]
        votes = np.zeros((len(rows), len(self.articles)))
        np.put_along_axis(votes, self.voted[rows], self.weights[rows], axis=1)
        return votes


def model_file(files: Sequence[Path], years: Sequence[int], year: int) -> Path | None:
    """The model of that year, else the latest before it, else the earliest."""
    chosen = max((each for each in years if each <= year), default=min(years, default=None))
    return next((file for file in files if file.name.startswith(f"{chosen}-")), None)


@lru_cache(maxsize=8)
def read_model(file: Path) -> Model:
    """Read a model, and remember it. A file's name holds its inputs' fingerprint, so the memory is never stale."""
    table = SUGGESTION_MODEL.completed(pq.ParquetFile(file).read())
    articles = articles_of(table)
    voted, weights = (
        table[name].combine_chunks().flatten().to_numpy().reshape(len(table), -1) for name in ("voted", "weights")
    )
    places = {article: place for place, article in enumerate(articles)}
    return Model(table["year"][0].as_py(), articles, places, voted, weights, table["share"].fill_null(0).to_numpy())
