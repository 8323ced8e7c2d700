"""Small homes whose reports differ in kind."""

from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from tests.driving import build
from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store
from ua_statute_platform.synthetic.corpus import Corpus
from ua_statute_platform.synthetic.tables import edges

CORPUS = Corpus.plain(years=range(2008, 2025), decisions=400, articles=200, decay=0.7, renumberings=True, dip_year=2016)
SETTINGS = """min_citations = 3
rankers = ["adamic_adar_candidate", "degree"]
protocols = ["strict", "paper"]
windows = [1]
recency_rates = [0.5]
"""
ODD_CODES = ["<script>alert(1)</script>", "=1+1", "민사소송법", "ЦК", "$x^$ & \x01</text>"]


def new_home(path, first_year):
    home = Home.create(path)
    home.settings_file.write_text(f"first_year = {first_year}\n{SETTINGS}")
    return Store(home)


def reported(store, rows):
    ingest(rows, store.home.root)
    build(store, "report")
    return store


def as_real(years):
    """The generator's edges, passed off as real ones."""
    return pa.concat_tables(edges(replace(CORPUS, years=years))).drop_columns(["synthetic", "edition"])


def with_odd_codes(rows):
    most_cited = pc.value_counts(rows["code"].cast(pa.string())).to_pylist()
    codes = [each["values"] for each in sorted(most_cited, key=lambda each: -each["counts"])]
    renamed = {code: ODD_CODES[place] if place < len(ODD_CODES) else f"Act {place}" for place, code in enumerate(codes)}
    column = pa.array([renamed[code] for code in rows["code"].to_pylist()])
    return rows.set_column(rows.column_names.index("code"), "code", column)
