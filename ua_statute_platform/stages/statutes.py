"""The statute texts, from what was ingested."""

from ..intake.statute_files import statute_digests, statute_files
from ..intake.wordings import wordings
from ..store.store import Summary
from ..store.tables.statutes import STATUTE_ARTICLES
from .stage import Build, Stage


def build_statute_articles(build: Build) -> Summary:
    """Each wording of each article of the codes, with the days on which it was in force."""
    files = statute_files(build.store.home)
    if not files:
        return {"articles": 0, "note": "no statute texts: run `ua-statute fetch codes`, or ingest some"}
    table = wordings(build.sql, files)
    return {
        "codes": len(table["code"].unique()),
        "articles": table.group_by(["code", "edition", "article"]).aggregate([]).num_rows,
        "wordings": build.draft.write(STATUTE_ARTICLES, table),
    }


STATUTE_ARTICLES_STAGE = Stage(
    "statute_articles",
    build_statute_articles,
    [STATUTE_ARTICLES],
    source=lambda store, settings, key: statute_digests(store.home),
)
