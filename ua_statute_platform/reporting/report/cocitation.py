"""The section on co-citation: a heat map of the most cited articles."""

import pyarrow.compute as pc
import pyarrow.dataset as ds

from ...graph.tables import COCITATION_MATRIX, VOCABULARY
from .blocks import Block, Figure, Section
from .heat_maps import heat_maps
from .results import Results
from .wording import article_names

TOP_ARTICLES = 20
_BY_EDITION = pc.field("identity") == "edition"


def cocitation_section(results: Results) -> Section:
    return Section("cocitation", "Co-citation", [_heat_map(results)])


def _heat_map(results: Results) -> Block:
    """The co-citation figure of the latest evaluated year, an unflagged one if there is any."""
    year = int(max(results.overall["year"], key=lambda year: (year not in results.excluded_years, year)))
    vocabulary = results.store.read(VOCABULARY, year).filter(_BY_EDITION).to_pandas()
    top = vocabulary.query("degree > 0").nlargest(TOP_ARTICLES, "degree").set_index("article_id").sort_index()
    top["name"] = article_names(top)
    among = pc.field("article_id").isin(top.index) & pc.field("other_id").isin(top.index) if len(top) else False
    matrix = ds.dataset(results.store.files(COCITATION_MATRIX, year), COCITATION_MATRIX.schema)
    pairs = matrix.to_table(filter=_BY_EDITION & among, use_threads=False).to_pandas()
    if pairs.empty:
        return f"No two of the most cited articles of {year} are cited together."
    pairs["share"] = pairs["decisions"] / pairs["article_id"].map(top["degree"])
    grid = pairs.pivot(index="article_id", columns="other_id", values="share").reindex(top.index, columns=top.index)
    grid = grid.fillna(0).mask(top.index.to_numpy()[:, None] == top.index.to_numpy())
    grid = grid.set_axis(top["name"], axis=0).set_axis(top["name"], axis=1)
    named = pairs.assign(
        year=year, article=pairs["article_id"].map(top["name"]), other=pairs["other_id"].map(top["name"])
    )
    return Figure(
        "cocitation",
        f"The {len(top)} most cited articles of {year}, and their company",
        "Of the decisions that cite the row's article, the share that also cite the column's",
        named[["year", "article", "other", "decisions", "share"]],
        lambda canvas: heat_maps(canvas, {"": grid}, results, "Share"),
        [f"The articles are cited by {top['degree'].min():,} to {top['degree'].max():,} decisions of the snapshot."],
        by_year=False,
    )
