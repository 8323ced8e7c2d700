"""Housing Statute QA from files or tables to results, with no home."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..progress import progress
from ..store.home import Home, HomePath
from .answering import answer
from .language_model import LanguageModel
from .locating import Kind, locate
from .metrics import answer_metrics, retrieval_metrics
from .questions import read_questions, scorable
from .retrieval import retrieve
from .retrievers import known_retrievers
from .settings import HousingSettings
from .statutes import load_state, read_statutes, split_by_state
from .transfer import require_examples

if TYPE_CHECKING:
    import pandas as pd

Source: TypeAlias = "str | os.PathLike[str] | pa.Table | pd.DataFrame"


@dataclass(frozen=True)
class QaResults:
    """Tables shaped as the store's `housing_*` tables of the same names."""

    questions: pa.Table
    """Those that were scored."""
    metrics: pa.Table
    ranks: pa.Table
    runs: pa.Table
    answers: pa.Table | None
    left_out: int
    """Questions that have no gold ids, or whose state has no statutes."""


def qa(
    questions: Source,
    statutes: Source,
    retrievers: Sequence[str] = ("bm25",),
    *,
    examples: "Source | None" = None,
    answers: bool = False,
    home: HomePath = None,
    settings: Mapping[str, Any] | None = None,
) -> QaResults:
    """Run Housing Statute QA: score retrievers, each within the question's own state.

    Args:
        questions: A file, zipped or not, a folder that holds it, `hf://datasets/OWNER/NAME`, or a table.
        statutes: The passages to search, in any of the same forms.
        retrievers: Their names, such as `bm25`, `topical` or `transfer`.
        examples: The questions from whose other states `transfer` learns; by default `questions`.
        answers: Also score a language model's Yes/No answers.
        home: Is written to only to keep downloads, embeddings and replies.
        settings: Values that go before those of `settings.toml`.

    Returns:
        The tables `metrics`, `ranks`, `runs`, `questions` and `answers`, and how many questions were `left_out`.

    Example:
        >>> results = ua.evaluate_qa("questions.json.zip", "statutes.tsv.zip", ["bm25", "topical"])
        >>> metrics = results.metrics.to_pandas()
    """
    place = Home.locate(home)
    chosen = place.settings(settings).of(HousingSettings)
    names = known_retrievers([retrievers] if isinstance(retrievers, str) else retrievers)
    model = LanguageModel.from_settings(chosen, place.cache) if answers else None
    asked = read_questions(_located(questions, "questions", place, chosen), chosen)
    examples = chosen.housing_examples if examples is None else examples
    taught = asked if examples is None else read_questions(_located(examples, "questions", place, chosen), chosen)
    by_state = scorable(asked)
    if not by_state:
        raise InputError("no question names its gold passages in statutes[].statute_idx")

    ranks, runs, replies = [], [], []
    with TemporaryDirectory(prefix="ua-statute-") as scratch:
        files = {state: Path(scratch, f"{number}.parquet") for number, state in enumerate(by_state)}
        chunks = read_statutes(_located(statutes, "statutes", place, chosen), chosen)
        sizes = split_by_state(chunks, files.__getitem__, files, "lz4")
        states = [state for state in by_state if state in sizes]
        if not states:
            raise InputError(f"the statutes hold none of the questions' states ({', '.join(by_state)[:200]})")
        for state in states if "transfer_unseen" in names else []:
            require_examples(taught, state)
        with progress("Searching", sum(sizes[state] for state in states)) as advance:
            for state in states:
                passages = load_state(files[state])
                retrieved = retrieve(by_state[state], passages, names, taught, chosen, place.cache)
                ranks.append(retrieved.ranks)
                runs.append(retrieved.runs)
                if model:
                    replies.append(answer(by_state[state], passages, retrieved.runs, names, model, chosen))
                del passages
                advance(sizes[state])

    scored, ranked = pa.concat_tables(by_state[state] for state in states), pa.concat_tables(ranks)
    if not pc.count(ranked["question_gold_overlap"]).as_py():
        raise InputError(
            "no gold id is among its state's statutes: the questions and the statutes do not belong together"
        )
    accuracy = answer_metrics(pa.concat_tables(replies)) if model else None
    return QaResults(
        scored, retrieval_metrics(ranked), ranked, pa.concat_tables(runs), accuracy, len(asked) - len(scored)
    )


evaluate_qa = qa
"""Its name in `ua`, where `qa` is this package."""


def _located(source: Source, kind: Kind, home: Home, settings: HousingSettings) -> Any:
    return locate(source, kind, home.downloads, settings.hub_url) if isinstance(source, str | os.PathLike) else source
