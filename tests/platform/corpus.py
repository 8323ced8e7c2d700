"""The small synthetic corpus that the platform's tests share, with its anomalies away from 2007 and 2009."""

from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.orchestration.running import run
from ua_statute_platform.reporting.exports import export
from ua_statute_platform.store.home import Home
from ua_statute_platform.synthetic.corpus import Corpus
from ua_statute_platform.synthetic.tables import decisions

CORPUS = Corpus.plain(years=range(2018, 2025), decisions=300, articles=100, import_year=2019, dip_year=2022)
SETTINGS = (
    'first_year = 2018\nmin_citations = 3\nrankers = ["adamic_adar", "degree"]\nprotocols = ["strict", "paper"]\n'
)
SPINE = "+evaluation_metrics,year_flags,mlflow_runs"
SPINE_TABLES = ("raw_decisions", "citations", "snapshot", "cocitation_matrix", "metrics", "year_flags")


def new_home(path):
    home = Home.create(path)
    home.settings_file.write_text(SETTINGS)
    return home


def ingest_and_run(path):
    ingest(decisions(CORPUS), new_home(path).root)
    return run(path, select=SPINE)


def spine_tables(path):
    return {name: export(name, path) for name in SPINE_TABLES}
