"""The roll-ups' kept parts against a build from nothing."""

import shutil
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from tests.driving import build
from ua_statute_platform import ingest
from ua_statute_platform.evaluation import running
from ua_statute_platform.store.catalog import declared_tables
from ua_statute_platform.study import cross_scoring
from ua_statute_platform.synthetic.corpus import Corpus
from ua_statute_platform.synthetic.tables import edges

CORPUS = Corpus.plain(years=range(2015, 2021), decisions=200, articles=100, renumberings=True, growth=1.5)
ASSETS = ("fixed_metrics", "staleness", "decay_controls")
SETTINGS = {"first_year": 2015, "min_citations": 4, "rankers": "degree", "windows": "1,2", "recency_rates": "0.5"}


def test_a_refresh_scores_only_what_reads_the_changed_year_and_equals_a_rebuild(store, monkeypatch):
    fits = []
    for module in (running, cross_scoring):
        plain = module.fit_and_rank
        monkeypatch.setattr(module, "fit_and_rank", lambda *given, plain=plain: fits.append(1) or plain(*given))

    def built():
        fits.clear()
        build(store, *ASSETS, **SETTINGS)
        return len(fits), {name: store.read(each) for name, each in declared_tables().items() if each.asset in ASSETS}

    ingest(edges(CORPUS), store.home)
    _, before = built()
    more = pa.concat_tables(edges(replace(CORPUS, decisions=3), [2019]))
    ingest(more.set_column(0, "decision_id", pc.add(more["decision_id"], 10**6)), store.home)
    refreshing, refreshed = built()

    for file in (store.home.cache / "parts").iterdir():
        file.write_bytes(file.read_bytes()[:100])
    for asset in ASSETS:
        shutil.rmtree(store.home.receipts / asset)
    rebuilding, rebuilt = built()
    assert refreshed == rebuilt and refreshed["staleness"] != before["staleness"]
    assert refreshing < rebuilding / 2
