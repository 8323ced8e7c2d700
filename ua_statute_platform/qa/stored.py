"""Housing Statute QA in a home: questions and statutes in, retrieval by state, the pooled figures and the answers."""

from collections.abc import Sequence

import pyarrow as pa

from ..errors import InputError
from ..store.building import Build
from ..store.receipts import Summary
from ..store.store import Store
from . import tables
from .answering import answer
from .language_model import LanguageModel
from .metrics import answer_metrics, question_facts, retrieval_metrics
from .questions import read_questions, scorable
from .retrieval import retrieve
from .retrievers import WITH_LABELS, known_retrievers
from .settings import AnswerSettings, HousingSettings
from .sources import located, question_files, statute_files
from .statutes import load_state, read_statutes, split_by_state
from .transfer import other_states_examples


def write_questions(build: Build) -> Summary:
    settings = build.all_settings.of(HousingSettings)
    if not settings.housing_source and (kept := build.draft.keep_published()):
        return kept
    questions = read_questions(located(build.store, settings.housing_source, "questions", settings), settings)
    if strange := sorted(set(questions["state"].to_pylist()).difference(tables.STATES)):
        raise InputError(f"the questions name {strange[0]!r}, which is no US state or territory: use `ua-statute qa`")
    by_state = scorable(questions)
    return {
        "questions": build.write(tables.HOUSING_QUESTIONS, questions),
        "without_gold": len(questions) - sum(map(len, by_state.values())),
        "states": list(by_state),
        "source": question_files(build.store, build.all_settings),
    }


def write_statutes(build: Build) -> Summary:
    settings = build.all_settings.of(HousingSettings)
    if not settings.housing_source and (kept := build.draft.keep_published()):
        return kept
    chunks = read_statutes(located(build.store, settings.housing_source, "statutes", settings), settings)
    sizes = split_by_state(
        chunks, lambda state: build.draft.path(tables.HOUSING_STATUTES, state), tables.STATES, "zstd"
    )
    known = {state: size for state, size in sizes.items() if state in tables.STATES}
    return {
        "passages": sum(known.values()),
        "outside_known_states": sum(sizes.values()) - sum(known.values()),
        "states": list(known),
        "source": statute_files(build.store, build.all_settings),
    }


def write_retrieval(build: Build, retrievers: Sequence[str]) -> Summary:
    store, state, settings = build.store, str(build.key), build.all_settings.of(HousingSettings)
    for table, lacking in ((tables.HOUSING_QUESTIONS, "questions with gold"), (tables.HOUSING_STATUTES, "statutes")):
        if state not in store.summary(table.name).get("states", ()):
            return {"questions": 0, "note": f"no {lacking} for this state"}
    examples = questions = store.read(tables.HOUSING_QUESTIONS)
    if settings.housing_examples:
        examples = read_questions(located(store, settings.housing_examples, "questions", settings), settings)
    wanted = known_retrievers(retrievers)
    names = [name for name in wanted if name not in WITH_LABELS or len(other_states_examples(examples, state))]
    skipped = {} if names == wanted else {"transfer_skipped": "no other state has gold excerpts (housing_examples)"}
    if not names:
        return {"questions": 0, "note": skipped["transfer_skipped"]}
    passages = _passages(store, state)
    ranks, runs = retrieve(scorable(questions)[state], passages, names, examples, settings, store.home.cache)
    metrics = retrieval_metrics(ranks, breakdowns=False)
    for table, rows in (
        (tables.HOUSING_RETRIEVAL, metrics),
        (tables.HOUSING_RANKS, ranks),
        (tables.HOUSING_RUNS, runs),
    ):
        build.write(table, rows)
    headline = _headline(metrics, "retriever", "recall_at_10_upper")
    return {**question_facts(ranks), "passages": len(passages), "retrievers": names, **headline, **skipped}


def write_metrics(build: Build) -> Summary:
    ranks = build.store.read_all(tables.HOUSING_RANKS)
    if not len(ranks):
        return {"questions": 0, "note": "no state has both questions and statutes"}
    metrics = retrieval_metrics(ranks)
    build.write(tables.HOUSING_METRICS, metrics)
    return {**question_facts(ranks), **_headline(metrics, "retriever", "recall_at_10_upper")}


def write_answers(build: Build, settings: AnswerSettings) -> Summary:
    store = build.store
    if settings.language_model is None:
        return {"questions": 0, "note": "language_model is not set"}
    model = LanguageModel.from_settings(settings, store.home.cache)
    replies = [
        answer(questions, _passages(store, state), store.read(tables.HOUSING_RUNS, state), names, model, settings)
        for state, questions in scorable(store.read(tables.HOUSING_QUESTIONS)).items()
        if (names := store.summary(tables.HOUSING_RETRIEVAL.name, state).get("retrievers"))
    ]
    if not any(map(len, replies)):
        return {"questions": 0, "note": "no scored question has an answer"}
    metrics = answer_metrics(pa.concat_tables(replies))
    build.write(tables.HOUSING_ANSWERS, metrics)
    return {"questions": metrics["questions"][0].as_py(), **_headline(metrics, "passages", "accuracy")}


def _passages(store: Store, state: str) -> pa.Table:
    return load_state(store.folder(tables.HOUSING_STATUTES) / f"{state}.parquet")


def _headline(metrics: pa.Table, key: str, metric: str) -> Summary:
    rows = [row for row in metrics.to_pylist() if (row["group"], row["metric"]) == ("all", metric)]
    return {
        name: {row[key]: row["value"] for row in rows if row["uses_labels"] == labelled}
        for name, labelled in ((metric, False), (f"{metric}_with_labels", True))
    }
