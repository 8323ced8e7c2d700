"""The retrievers by name. Each is set up for one state, and then answers each question as if it were the only one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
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

WITH_LABELS = ("transfer", "transfer_unseen")
EXPANSION_PROMPT = "Write the sentence of a state statute that answers this question.\n\nQuestion: {}\n\nStatute:"
EXPANSION_TOKENS = 96
RERANKED_CHARACTERS = 4000
"""More than a cross-encoder's 512 tokens, so the rest would be tokenised only to be cut off."""


@dataclass(frozen=True)
class Search:
    """What a retriever is given for one state. The questions' own gold is not in it."""

    state: str
    state_index: StateIndex
    origins: Mapping[str, set[str]]
    """The questions' wordings, by which `transfer_unseen` withholds examples."""
    examples: pa.Table
    settings: HousingSettings
    cache: Path

    @cached_property
    def topic(self) -> Topic:
        return Topic.of(self.state_index, self.settings.housing_subject)

    @cached_property
    def encoder(self) -> Encoder:
        model, exact = self.settings.housing_embedding_model, self.settings.exact_embeddings
        return Encoder(model, self.cache, exact=exact, setting="housing_embedding_model")

    @cached_property
    def transfer(self) -> Transfer:
        return Transfer(self.topic, self.examples, self.state)


def _lexical(index: Bm25) -> Scorer:
    return lambda questions: matched(index.scores(index.queries(questions)))


def bm25(search: Search) -> Scorer:
    return _lexical(search.state_index.plain)


def headings(search: Search) -> Scorer:
    return _lexical(search.state_index.headed)


def topical(search: Search) -> Scorer:
    return lambda questions: matched(search.topic.scores(questions))


def dense(search: Search) -> Scorer:
    encoder = search.encoder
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
        texts = [text[:RERANKED_CHARACTERS] for text in search.state_index.headed_texts(best.positions.ravel())]
        asked = (question for question in questions for _ in best.positions[0])
        pairs = list(zip(asked, texts, strict=True))
        logits = score_pairs(settings.rerank_model, pairs, setting="rerank_model", exact=settings.exact_embeddings)
        vectors = search.encoder.passages(texts).reshape(*best.scores.shape, -1)
        cosines = np.einsum("qpd,qd->qp", vectors, search.encoder.queries(questions))
        fused = fuse_ranks([best.scores, logits.reshape(best.scores.shape), cosines])
        # What was read stays above the rest, which keeps its order.
        lifted = np.where(np.isfinite(best.scores), best.scores[:, :1] + 100 * fused, -np.inf)
        np.put_along_axis(scores, best.positions, lifted, axis=1)
        return scores

    return score


def expansion(search: Search) -> Scorer:
    model = LanguageModel.from_settings(search.settings, search.cache)
    first_pass = RETRIEVERS[search.settings.expansion_base](search)

    def score(questions: Sequence[str]) -> Scores:
        replies = model.replies([EXPANSION_PROMPT.format(question) for question in questions], EXPANSION_TOKENS)
        return first_pass([f"{question} {reply}" for question, reply in zip(questions, replies, strict=True)])

    return score


def transfer(search: Search) -> Scorer:
    return lambda questions: matched(search.transfer.scores(questions))


def transfer_unseen(search: Search) -> Scorer:
    return lambda questions: matched(search.transfer.scores(questions, [search.origins[each] for each in questions]))


RETRIEVERS: dict[str, Callable[[Search], Scorer]] = {
    retriever.__name__: retriever
    for retriever in (bm25, headings, topical, dense, hybrid, rerank, expansion, transfer, transfer_unseen)
}


def known_retrievers(names: Sequence[str]) -> list[str]:
    """The names, each once, with those that use labels last. `transfer` is never reported without `transfer_unseen`."""
    distinct = list(dict.fromkeys(name.strip().lower() for name in names or [""]))
    if unknown := [name for name in distinct if name not in RETRIEVERS]:
        raise InputError(f"unknown retriever {unknown[0]!r}: the retrievers are {', '.join(RETRIEVERS)}")
    distinct += ["transfer_unseen"] * ("transfer" in distinct and "transfer_unseen" not in distinct)
    return sorted(distinct, key=lambda name: name in WITH_LABELS)
