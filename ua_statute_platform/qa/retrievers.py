"""The retrievers by name. Each is set up for one state's questions, and then scores them a few at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa

from ..errors import InputError
from ..text.bm25 import Bm25
from ..text.encoder import Encoder
from ..text.fusion import fuse_ranks
from ..text.top_k import top_k
from .language_model import LanguageModel
from .scoring import Scorer, Scores, matched
from .settings import HousingSettings
from .state_index import StateIndex
from .topic import Topic
from .transfer import Transfer

EXPANSION_PROMPT = "Write the sentence of a state statute that answers this question.\n\nQuestion: {}\n\nStatute:"
EXPANSION_TOKENS = 96
RERANKED_CHARACTERS = 4000
"""More than a cross-encoder's 512 tokens, so the rest would be tokenised only to be cut off."""


@dataclass(frozen=True)
class Search:
    """What a retriever is given for one state. The questions' own gold is not in it."""

    state: str
    state_index: StateIndex
    questions: Sequence[str]
    examples: pa.Table
    settings: HousingSettings
    cache: Path

    @cached_property
    def topic(self) -> Topic:
        return Topic.of(self.state_index, self.questions)


def _lexical(index: Bm25) -> Scorer:
    return lambda questions: matched(index.scores(index.queries(questions)))


def bm25(search: Search) -> Scorer:
    return _lexical(search.state_index.plain)


def headings(search: Search) -> Scorer:
    return _lexical(search.state_index.headed)


def topical(search: Search) -> Scorer:
    return lambda questions: matched(search.topic.scores(questions))


def dense(search: Search) -> Scorer:
    settings = search.settings
    encoder = Encoder(
        settings.housing_embedding_model,
        search.cache,
        exact=settings.exact_embeddings,
        setting="housing_embedding_model",
    )
    passages = encoder.passages(search.state_index.passages["text"].to_pylist())
    return lambda questions: encoder.queries(questions) @ passages.T


def hybrid(search: Search) -> Scorer:
    scorers = bm25(search), dense(search)
    return lambda questions: fuse_ranks([score(questions) for score in scorers]).astype(np.float32)


def rerank(search: Search) -> Scorer:
    from ..text.inference import score_pairs

    settings = search.settings
    first_pass = RETRIEVERS[settings.rerank_base](search)

    def score(questions: Sequence[str]) -> Scores:
        scores = first_pass(questions)
        best = top_k(scores, settings.rerank_depth)
        texts = search.state_index.headed_texts(best.positions.ravel())
        asked = (question for question in questions for _ in best.positions[0])
        pairs = [(question, text[:RERANKED_CHARACTERS]) for question, text in zip(asked, texts, strict=True)]
        logits = score_pairs(settings.rerank_model, pairs, setting="rerank_model", exact=settings.exact_embeddings)
        fused = fuse_ranks([best.scores, logits.reshape(best.scores.shape)])
        # What was read stays above the rest, which keeps its order.
        lifted = np.where(np.isfinite(best.scores), best.scores[:, :1] + 100 * fused, -np.inf)
        np.put_along_axis(scores, best.positions, lifted, axis=1)
        return scores

    return score


def expansion(search: Search) -> Scorer:
    model = LanguageModel.from_settings(search.settings, search.cache)
    replies = model.replies([EXPANSION_PROMPT.format(question) for question in search.questions], EXPANSION_TOKENS)
    expanded = {question: f"{question} {reply}" for question, reply in zip(search.questions, replies, strict=True)}
    score = RETRIEVERS[search.settings.expansion_base](replace(search, questions=list(expanded.values())))
    return lambda questions: score([expanded[question] for question in questions])


def transfer(search: Search) -> Scorer:
    learned = Transfer(search.topic, search.examples, search.state)
    return lambda questions: matched(learned.scores(questions))


RETRIEVERS: dict[str, Callable[[Search], Scorer]] = {
    retriever.__name__: retriever for retriever in (bm25, headings, topical, dense, hybrid, rerank, expansion, transfer)
}


def known_retrievers(names: Sequence[str]) -> list[str]:
    """The names, each once, with the one that uses labels last."""
    distinct = list(dict.fromkeys(name.strip().lower() for name in names or [""]))
    if unknown := [name for name in distinct if name not in RETRIEVERS]:
        raise InputError(f"unknown retriever {unknown[0]!r}: the retrievers are {', '.join(RETRIEVERS)}")
    return sorted(distinct, key=lambda name: name == "transfer")
