"""Writes `format_1.tar.xz`. Run it with the Python of release 0.1: `python tests/released/write_home.py`.

The home is whole but for the catalogue and Dagster's history, which hold absolute paths, and the Data Docs, which hold
megabytes of fonts. Beside it, `exports/` has every table as that release exported it.
"""

import json
import shutil
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq

import ua_statute_platform as ua
from ua_statute_platform.store.catalog import declared_tables
from ua_statute_platform.synthetic.corpus import Corpus
from ua_statute_platform.synthetic.tables import decisions, edges, statute_articles

SETTINGS = """first_year = 2020
min_citations = 3
rankers = ["adamic_adar"]
protocols = ["strict"]
text_rankers = ["bm25"]
housing_retrievers = ["bm25"]
drift_years = [1999]
windows = [1]
recency_rates = [0.5]
similar_sample = 10
parallel_years = 1
"""
CORPUS = Corpus.plain(years=range(2020, 2023), decisions=40, articles=100)


def write_housing(folder):
    rule = "The landlord shall return the deposit."
    question = {"state": "ohio", "question": "Is the deposit returned?", "answer": "Yes"}
    folder.mkdir()
    (folder / "questions.json").write_text(json.dumps([question | {"statutes": [{"statute_idx": 1, "excerpt": rule}]}]))
    (folder / "statutes.tsv").write_text(
        f"idx\tstate\tcitation\tpath\ttext\n1\tohio\t1\tA\t{rule}\n2\tohio\t2\tB\tNets.\n"
    )


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


with TemporaryDirectory() as scratch:
    home, exports, housing = (Path(scratch, name) for name in ("home", "exports", "housing"))
    home.mkdir()
    (home / "settings.toml").write_text(SETTINGS)
    texts = pa.concat_tables(decisions(CORPUS, [2020, 2021]))
    ua.ingest(texts, home)
    ua.ingest(edges(CORPUS, [2022]), home)
    ua.ingest(statute_articles(CORPUS)[:40], home)
    ua.ingest(pa.table({"doc_id": texts["doc_id"][:1], "status": [0]}), home)
    undated = {"doc_id": ["1", "2"], "date": ["2021-05-01", "never"], "text": ["ст. 5 ЦК"] * 2, "synthetic": [True] * 2}
    ua.ingest(pa.table(undated), home)
    write_housing(housing)
    ua.run(home, settings={"housing_source": str(housing), "language_model": None})
    exports.mkdir()
    for name in declared_tables():
        pq.write_table(ua.export(name, home), exports / f"{name}.parquet")
    pq.write_table(texts[1:].select(["doc_id", "adjudication_date", "text"]), exports / "texts")
    (home / "catalog.duckdb").unlink()
    for folder in (
        housing,
        home / "locks",
        home / "report/data_docs",
        *filter(Path.is_dir, (home / "dagster").iterdir()),
    ):
        shutil.rmtree(folder)
    with tarfile.open(Path(__file__).with_name("format_1.tar.xz"), "w:xz") as archive:
        for folder in (home, exports):
            archive.add(folder, folder.name, filter=anonymous)
