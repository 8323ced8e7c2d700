"""From a year's mentions to its graph. DuckDB joins the names in bounded memory; only numbers reach Python."""

import duckdb
import numpy as np

from .articles import articles_of
from .edges import assemble_graph
from .facets import FACETS
from .graph import Graph
from .settings import SnapshotSettings


def graph_from_mentions(
    sql: duckdb.DuckDBPyConnection,
    decisions: duckdb.DuckDBPyRelation,
    citations: duckdb.DuckDBPyRelation,
    filters: SnapshotSettings,
) -> Graph:
    """`decisions` and `citations` have the columns of `raw_decisions` and `citations`."""
    decisions.create_view("year_decisions")
    citations.create_view("year_citations")
    facets = "".join(f", {_encoded(sql, name)}" for names in FACETS.values() for name in names)
    sql.execute(f"""
        CREATE OR REPLACE TEMP TABLE citing AS
        SELECT (row_number() OVER () - 1)::INT AS place, doc_id, adjudication_date, cause_num, justice_kind{facets}
        FROM year_decisions SEMI JOIN year_citations USING (doc_id);

        CREATE OR REPLACE TEMP TABLE cited AS
        SELECT (row_number() OVER () - 1)::INT AS place, *
        FROM (SELECT DISTINCT code, edition, article FROM year_citations);
    """)
    pairs = sql.sql("""
        SELECT DISTINCT citing.place AS citing, cited.place AS cited
        FROM year_citations JOIN citing USING (doc_id) JOIN cited USING (code, edition, article)
    """).fetchnumpy()
    return assemble_graph(
        sql.table("citing").order("place").to_arrow_table(),
        articles_of(sql.table("cited").order("place").to_arrow_table()),
        np.asarray(pairs["citing"]),
        np.asarray(pairs["cited"]),
        filters,
    )


def _encoded(sql: duckdb.DuckDBPyConnection, column: str) -> str:
    """The column as an enum, since a category's name takes hundreds of bytes."""
    values = f'SELECT DISTINCT "{column}" FROM year_decisions WHERE "{column}" IS NOT NULL'
    sql.execute(f"CREATE OR REPLACE TEMP TYPE {column}_values AS ENUM ({values} UNION SELECT '' ORDER BY 1)")
    return f'"{column}"::{column}_values AS "{column}"'
