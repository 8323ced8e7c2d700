"""Housing Statute QA. These have no data until the setting `housing_source` names it."""

import dagster as dg

from ua_statute_platform import qa
from ua_statute_platform.orchestration.publishing import publishes
from ua_statute_platform.qa import sources, tables
from ua_statute_platform.qa.settings import AnswerSettings, RetrieverSettings
from ua_statute_platform.store.building import Build
from ua_statute_platform.store.receipts import Summary

housing_files = dg.AssetSpec(
    "housing_files",
    description="The benchmark's questions and statutes, in the folder or data set that `housing_source` names.",
    group_name="housing",
    kinds={"json", "csv"},
)


@dg.asset(deps=[housing_files], group_name="housing", kinds={"parquet"})
@publishes(tables.HOUSING_QUESTIONS, source=sources.question_files)
def housing_questions(build: Build) -> Summary:
    """The Yes/No questions on each state's housing law, with their gold passages."""
    return qa.write_questions(build)


@dg.asset(deps=[housing_files], group_name="housing", kinds={"parquet"})
@publishes(tables.HOUSING_STATUTES, source=sources.statute_files)
def housing_statutes(build: Build) -> Summary:
    """The states' codes, a section a row and a file a state."""
    return qa.write_statutes(build)


@dg.asset(
    deps=[housing_questions, housing_statutes],
    group_name="housing",
    kinds={"numpy", "huggingface"},
)
@publishes(
    tables.HOUSING_RETRIEVAL,
    tables.HOUSING_RANKS,
    tables.HOUSING_RUNS,
    source=sources.example_files,
    models=sources.retrieval_models,
)
def housing_retrieval(build: Build, settings: RetrieverSettings) -> Summary:
    """Each retriever's recall bounds and MRR within each state, with its ranks and its top 1,000."""
    return qa.write_retrieval(build, settings.housing_retrievers)


@dg.asset(deps=[housing_retrieval], group_name="housing", kinds={"numpy"})
@publishes(tables.HOUSING_METRICS)
def housing_metrics(build: Build) -> Summary:
    """Retrieval over all states' questions, by state and by the question's lexical overlap with its gold."""
    return qa.write_metrics(build)


@dg.asset(deps=[housing_retrieval], group_name="housing", kinds={"huggingface"})
@publishes(tables.HOUSING_ANSWERS, models=sources.answering_model)
def housing_answers(build: Build, settings: AnswerSettings) -> Summary:
    """A language model's Yes/No accuracy with no passage, retrieved passages and gold passages, beside always No."""
    return qa.write_answers(build, settings)
