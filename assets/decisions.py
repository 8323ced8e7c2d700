"""From what was ingested to each year's citations, and the texts of the codes."""

import dagster as dg

from ua_statute_platform import intake, study
from ua_statute_platform.extraction.quality import merge_phrases
from ua_statute_platform.extraction.tables import (
    CASE_CITATIONS,
    CITATIONS,
    EXTRACTION_QUALITY,
    LAW_CITATIONS,
    UNRESOLVED_PHRASES,
)
from ua_statute_platform.intake.manifest import ingested_decisions
from ua_statute_platform.intake.statute_files import ingested_statutes, statute_files
from ua_statute_platform.intake.tables import (
    EXTRACTED_VERSIONS,
    RAW_DECISIONS,
    STATUTE_ARTICLES,
    UNRESOLVED_BY_DECISION,
)
from ua_statute_platform.orchestration.publishing import YEARS, publishes
from ua_statute_platform.store.building import Build
from ua_statute_platform.store.receipts import Summary
from ua_statute_platform.store.settings import running_year
from ua_statute_platform.study.tables import YEAR_FLAGS

ingested = dg.AssetSpec(
    "intake",
    description="The decisions, edge lists and statute texts that `ingest`, `fetch` and the inbox have taken in.",
    group_name="decisions",
    kinds={"parquet"},
)


@dg.asset(partitions_def=YEARS, deps=[ingested], group_name="decisions", kinds={"duckdb", "parquet"})
@publishes(RAW_DECISIONS, source=ingested_decisions)
def raw_decisions(build: Build) -> Summary:
    """The current version of each decision adjudicated in the year. Texts stay where they were ingested."""
    build.write(RAW_DECISIONS, intake.decision_rows(build))
    return intake.describe_decisions(build)


@dg.asset(partitions_def=YEARS, deps=[raw_decisions], group_name="decisions", kinds={"python", "parquet"})
@publishes(
    CITATIONS,
    LAW_CITATIONS,
    CASE_CITATIONS,
    EXTRACTION_QUALITY,
    UNRESOLVED_PHRASES,
    UNRESOLVED_BY_DECISION,
    EXTRACTED_VERSIONS,
    source=ingested_decisions,
)
def citations(build: Build) -> Summary:
    """Every mention of an article in the year's decisions. Only those that are new or changed are extracted."""
    extracted = intake.extract_year(build)
    build.write(UNRESOLVED_PHRASES, merge_phrases(build.written(UNRESOLVED_BY_DECISION)).to_arrow_reader())
    return {**intake.describe_citations(build), "newly_extracted": extracted}


@dg.asset(deps=[citations], group_name="decisions", kinds={"python"})
@publishes(YEAR_FLAGS, source=lambda store, settings, key: running_year())
def year_flags(build: Build) -> Summary:
    """Which years stand out in volume, citations a decision, lag of receipt or extraction quality."""
    rows = study.flag_rows(build.store)
    build.write(YEAR_FLAGS, rows)
    flagged = sorted(set(rows["year"].filter(rows["flagged"]).to_pylist()))
    return {"judged_years": len(rows["year"].unique()), "flagged_years": ", ".join(map(str, flagged))}


@dg.asset(deps=[ingested], group_name="decisions", kinds={"duckdb", "parquet"})
@publishes(STATUTE_ARTICLES, source=ingested_statutes)
def statute_articles(build: Build) -> Summary:
    """Each wording of each article of the codes, with the days on which it was in force."""
    wordings = intake.wording_spans(build.sql, statute_files(build.store.home))
    return {
        "codes": len(wordings["code"].unique()),
        "articles": wordings.group_by(["code", "edition", "article"]).aggregate([]).num_rows,
        "wordings": build.write(STATUTE_ARTICLES, wordings),
    }
