"""Housing Statute QA: questions and statutes in, retrieval by state, then the pooled figures and the answers."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from ..errors import InputError
from ..qa.locating import HUB_PREFIX, Kind, candidates, locate
from ..settings import Settings
from ..settings.housing import AnswerSettings, LanguageModelSettings, RetrieverSettings
from ..store.schema import Key
from ..store.store import Store, Summary
from ..store.tables.housing import (
    BY_STATE,
    HOUSING_ANSWERS,
    HOUSING_METRICS,
    HOUSING_QUESTIONS,
    HOUSING_RANKS,
    HOUSING_RETRIEVAL,
    HOUSING_RUNS,
    HOUSING_STATUTES,
    STATES,
)
from ..text.models import model_identity
from .stage import Build, Stage


def housing_questions(build: Build) -> Summary:
    """The Yes/No questions on each state's housing law, with their gold passages."""
    from ..qa.questions import read_questions, scorable

    questions = read_questions(_located(build, build.settings.housing_source, "questions"), build.settings)
    if strange := sorted(set(questions["state"].to_pylist()).difference(STATES)):
        raise InputError(f"the questions name {strange[0]!r}, which is no US state or territory: use `ua-statute qa`")
    by_state = scorable(questions)
    return {
        "questions": build.draft.write(HOUSING_QUESTIONS, questions),
        "without_gold": len(questions) - sum(map(len, by_state.values())),
        "states": list(by_state),
        "source": _source(build.store, build.settings, "questions"),
    }


def housing_statutes(build: Build) -> Summary:
    """The states' codes, a section a row and a file a state."""
    from ..qa.statutes import read_statutes, split_by_state

    chunks = read_statutes(_located(build, build.settings.housing_source, "statutes"), build.settings)
    sizes = split_by_state(chunks, lambda state: build.draft.path(HOUSING_STATUTES, state), STATES, "zstd")
    kept = {state: size for state, size in sizes.items() if state in STATES}
    return {
        "passages": sum(kept.values()),
        "outside_known_states": sum(sizes.values()) - sum(kept.values()),
        "states": list(kept),
        "source": _source(build.store, build.settings, "statutes"),
    }


def housing_retrieval(build: Build) -> Summary:
    """Each retriever's recall bounds and MRR within one state, with its ranks and its top 1,000."""
    state, settings = str(build.key), build.settings
    for stage, lacking in ((HOUSING_QUESTIONS_STAGE, "questions with gold"), (HOUSING_STATUTES_STAGE, "statutes")):
        if state not in build.store.summary(stage.name).get("states", ()):
            return {"questions": 0, "note": f"no {lacking} for this state"}

    from ..qa.metrics import question_facts, retrieval_metrics
    from ..qa.questions import read_questions, scorable
    from ..qa.retrieval import retrieve
    from ..qa.retrievers import known_retrievers
    from ..qa.transfer import foreign_examples

    examples = questions = build.store.read(HOUSING_QUESTIONS)
    if settings.housing_examples:
        examples = read_questions(_located(build, settings.housing_examples, "questions"), settings)
    wanted = known_retrievers(settings.housing_retrievers)
    names = [name for name in wanted if name != "transfer" or len(foreign_examples(examples, state))]
    skipped = {} if names == wanted else {"transfer_skipped": "no other state has gold excerpts (housing_examples)"}
    if not names:
        return {"questions": 0, "note": skipped["transfer_skipped"]}
    passages = _passages(build.store, state)
    ranks, runs = retrieve(scorable(questions)[state], passages, names, examples, settings, build.store.home.cache)
    metrics = retrieval_metrics(ranks, breakdowns=False)
    for table, rows in ((HOUSING_RETRIEVAL, metrics), (HOUSING_RANKS, ranks), (HOUSING_RUNS, runs)):
        build.draft.write(table, rows)
    headline = _headline(metrics, "retriever", "recall_at_10_upper")
    return {**question_facts(ranks), "passages": len(passages), "retrievers": names, **headline, **skipped}


def housing_metrics(build: Build) -> Summary:
    """Retrieval over all states' questions, by state and by the question's lexical overlap with its gold."""
    from ..qa.metrics import question_facts, retrieval_metrics

    ranks = build.store.read_all(HOUSING_RANKS)
    if not len(ranks):
        return {"questions": 0, "note": "no state has both questions and statutes"}
    metrics = retrieval_metrics(ranks)
    build.draft.write(HOUSING_METRICS, metrics)
    return {**question_facts(ranks), **_headline(metrics, "retriever", "recall_at_10_upper")}


def housing_answers(build: Build) -> Summary:
    """A language model's Yes/No accuracy with no passage, retrieved passages and gold passages, beside always No."""
    from ..qa.answering import answer
    from ..qa.language_model import LanguageModel
    from ..qa.metrics import answer_metrics
    from ..qa.questions import scorable

    store, settings = build.store, build.settings
    if settings.language_model is None:
        return {"questions": 0, "note": "language_model is not set"}
    model = LanguageModel.from_settings(settings, store.home.cache)
    replies = [
        answer(questions, _passages(store, state), store.read(HOUSING_RUNS, state), names, model, settings)
        for state, questions in scorable(store.read(HOUSING_QUESTIONS)).items()
        if (names := store.summary(HOUSING_RETRIEVAL_STAGE.name, state).get("retrievers"))
    ]
    if not any(map(len, replies)):
        return {"questions": 0, "note": "no scored question has an answer"}
    metrics = answer_metrics(pa.concat_tables(replies))
    build.draft.write(HOUSING_ANSWERS, metrics)
    return {"questions": metrics["questions"][0].as_py(), **_headline(metrics, "passages", "accuracy")}


def _passages(store: Store, state: str) -> pa.Table:
    from ..qa.statutes import load_state

    return load_state(store.folder(HOUSING_STATUTES) / f"{state}.parquet")


def _headline(metrics: pa.Table, key: str, metric: str) -> Summary:
    rows = [row for row in metrics.to_pylist() if (row["group"], row["metric"]) == ("all", metric)]
    return {
        name: {row[key]: row["value"] for row in rows if row["uses_labels"] == labelled}
        for name, labelled in ((metric, False), (f"{metric}_with_labels", True))
    }


def _path(store: Store, source: str) -> Path:
    """A relative path is looked for in the home first, which the daemon and a moved home both find."""
    path = Path(source).expanduser()
    return store.home.root / path if (store.home.root / path).exists() else path


def _located(build: Build, source: str | None, kind: Kind) -> Path:
    if source is None:
        raise InputError(f"the housing {kind} must be read again: set housing_source")
    place = source if source.startswith(HUB_PREFIX) else _path(build.store, source)
    return locate(place, kind, build.store.home.downloads, build.settings.hub_url)


def _described(store: Store, source: str, kind: Kind) -> list[Any]:
    """What tells one version of the files from another, without their place or their content."""
    if source.startswith(HUB_PREFIX):
        return [source]
    path = _path(store, source)
    files = candidates(path, kind) if path.is_dir() else filter(Path.is_file, [path])
    return [[file.name, file.stat().st_size, file.stat().st_mtime_ns] for file in files] or ["missing"]


def _source(store: Store, settings: Settings, kind: Kind) -> Any:
    """A run that names no source keeps what an earlier one read."""
    if settings.housing_source is None:
        return store.summary(f"housing_{kind}").get("source")
    return _described(store, settings.housing_source, kind)


def _retrieval_source(store: Store, settings: Settings, key: Key) -> list[Any]:
    """The examples and the models, as far as the chosen retrievers use them."""
    names = settings.housing_retrievers
    uses_examples = "transfer" in names and settings.housing_examples
    return [
        _described(store, str(settings.housing_examples), "questions") if uses_examples else None,
        [settings.values(LanguageModelSettings), _answers_source(store, settings, key)]
        if "expansion" in names
        else None,
        [model_identity(name) for name in (settings.housing_embedding_model, settings.rerank_model)],
        settings.exact_embeddings and not {"dense", "hybrid", "rerank", "expansion"}.isdisjoint(names),
    ]


def _answers_source(store: Store, settings: Settings, key: Key) -> str:
    return model_identity(settings.language_model or "")


HOUSING_QUESTIONS_STAGE = Stage(
    "housing_questions",
    housing_questions,
    [HOUSING_QUESTIONS],
    source=lambda store, settings, key: _source(store, settings, "questions"),
)
HOUSING_STATUTES_STAGE = Stage(
    "housing_statutes",
    housing_statutes,
    [HOUSING_STATUTES],
    source=lambda store, settings, key: _source(store, settings, "statutes"),
)
HOUSING_RETRIEVAL_STAGE = Stage(
    "housing_retrieval",
    housing_retrieval,
    [HOUSING_RETRIEVAL, HOUSING_RANKS, HOUSING_RUNS],
    BY_STATE,
    needs=[HOUSING_QUESTIONS_STAGE, HOUSING_STATUTES_STAGE],
    settings=[RetrieverSettings],
    source=_retrieval_source,
)
HOUSING_METRICS_STAGE = Stage("housing_metrics", housing_metrics, [HOUSING_METRICS], needs=[HOUSING_RETRIEVAL_STAGE])
HOUSING_ANSWERS_STAGE = Stage(
    "housing_answers",
    housing_answers,
    [HOUSING_ANSWERS],
    needs=[HOUSING_RETRIEVAL_STAGE, HOUSING_QUESTIONS_STAGE, HOUSING_STATUTES_STAGE],
    settings=[LanguageModelSettings, AnswerSettings],
    source=_answers_source,
)
