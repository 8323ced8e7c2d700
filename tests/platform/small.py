"""A home of three small years, which builds in a moment."""

import pyarrow as pa
import pyarrow.parquet as pq

from ua_statute_platform import export, ingest
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store
from ua_statute_platform.synthetic.corpus import Corpus
from ua_statute_platform.synthetic.tables import decisions

YEARS = range(2020, 2023)
SETTINGS = """first_year = 2020
min_citations = 6
rankers = ["adamic_adar", "degree"]
study_rankers = ["adamic_adar"]
protocols = ["strict"]
text_rankers = ["similar_decisions"]
drift_years = [1999]
suggest_by_meaning = false
windows = [1]
recency_rates = [0.5]
parallel_years = 1
inbox_quiet_seconds = 0
"""


def small_decisions():
    return pa.concat_tables(decisions(Corpus.plain(years=YEARS, decisions=100, articles=100)))


def small_home(path):
    home = Home.create(path)
    home.settings_file.write_text(SETTINGS)
    ingest(small_decisions(), home.root)
    return Store(home)


def mrr(store, table="evaluation_metrics"):
    rows = export(table, store.home.root).to_pandas()
    return rows.query("ranker == 'adamic_adar' and group == 'all' and metric == 'mrr'").set_index("year")


def drop_in_inbox(store, year):
    rows = pa.concat_tables(decisions(Corpus.plain(seed=2, years=range(year, year + 1), decisions=20, articles=100)))
    pq.write_table(rows.set_column(0, "doc_id", pa.array(range(10**12, 10**12 + 20))), store.home.inbox / "new.parquet")


def withdraw(store, doc_id):
    ingest(pa.table({"doc_id": [doc_id], "status": [0]}), store.home.root)
