"""From a year's mentions to its graph. DuckDB joins the names in bounded memory; only numbers reach Python."""

import duckdb
import numpy as np

from .articles import articles_of
from .edges import assemble_graph
from .graph import Graph


def graph_from_mentions(
    sql: duckdb.DuckDBPyConnection,
    decisions: duckdb.DuckDBPyRelation,
    citations: duckdb.DuckDBPyRelation,
    include_constitution: bool,
) -> Graph:
    """`decisions` and `citations` have the columns of `raw_decisions` and `citations`."""
    decisions.create_view("year_decisions")
    citations.create_view("year_citations")
    sql.execute("""
        CREATE OR REPLACE TEMP TABLE citing AS
        SELECT (row_number() OVER () - 1)::INT AS place, doc_id, adjudication_date, cause_num, justice_kind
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
        include_constitution,
    )
