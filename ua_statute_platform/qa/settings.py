"""Housing Statute QA."""

from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, model_validator

from ..sources.settings import HubSettings, ReadingSettings
from ..store.settings import SettingsGroup, Several
from ..text.settings import EmbeddingSettings

KEY_VARIABLE = "UA_STATUTE_LLM_KEY"

RetrieverName = Literal[
    "bm25", "headings", "topical", "dense", "hybrid", "rerank", "expansion", "transfer", "transfer_unseen"
]
FirstPass = Literal["bm25", "headings", "topical", "dense", "hybrid"]


class HousingSourceSettings(HubSettings):
    housing_source: str | None = Field(None, min_length=1)
    """A folder with the questions and the statutes, or `hf://datasets/reglab/housing_qa`. Unset, nothing is read."""

    housing_examples: str | None = Field(None, min_length=1)
    """Questions with gold excerpts for `transfer` to learn from. Unset, the questions of the other states."""


class RetrieverSettings(SettingsGroup):
    housing_retrievers: Several[RetrieverName] = Field(("bm25", "topical", "transfer"), min_length=1)
    """The retrievers that the assets score."""

    housing_subject: Several[str] = (
        "landlord tenant eviction",
        "eviction action for possession of rented premises",
        "writ to remove the tenant from the premises",
        "notice to quit or terminate the tenancy for unpaid rent",
        "summons complaint and appeal in an eviction action",
    )
    """What the questions are about, by which `topical` finds its part of a code. Empty, it favours no part."""

    housing_k1: float = Field(0.9, ge=0, le=100)
    """BM25's k1 on statutes."""

    housing_b: float = Field(0.4, ge=0, le=1)
    """BM25's b on statutes."""

    housing_embedding_model: str = Field("intfloat/e5-small-v2", min_length=1)
    """The model of `dense`, `hybrid` and `rerank`: a hub name or a local folder."""

    rerank_model: str = Field("cross-encoder/ms-marco-MiniLM-L6-v2", min_length=1)
    """The cross-encoder of `rerank`: a hub name or a local folder."""

    rerank_base: FirstPass = "topical"
    """The retriever whose best passages `rerank` reads."""

    rerank_depth: int = Field(40, ge=1, le=1000)
    """How many of them it reads."""

    expansion_base: FirstPass = "bm25"
    """The retriever to which `expansion` gives the expanded question."""


class LanguageModelSettings(SettingsGroup):
    language_model: str | None = Field(None, min_length=1)
    """Answers and expands: a hub name, a local folder, or the endpoint's model. Unset, nothing is answered."""

    language_model_url: str | None = None
    """An OpenAI-compatible endpoint, as `http://127.0.0.1:8000/v1`. Its key is read from `$UA_STATUTE_LLM_KEY`."""

    @model_validator(mode="after")
    def _holds_no_secret(self) -> Self:
        # Settings are stored and logged. A field's own validator would print the value.
        if self.language_model_url is not None:
            url = urlsplit(self.language_model_url)
            if url.scheme not in ("http", "https") or not url.hostname or "@" in url.netloc or url.query:
                raise ValueError(
                    f"language_model_url must be http(s), with no password or query: a key goes in ${KEY_VARIABLE}"
                )
        return self


class AnswerSettings(LanguageModelSettings):
    answer_passages: int = Field(3, ge=1, le=100)
    """How many retrieved passages the model is shown."""

    answer_characters: int | None = Field(None, ge=100)
    """The passages' total length in a prompt. Unset, 2,000 for a local model and 24,000 for an endpoint."""


class HousingSettings(HousingSourceSettings, RetrieverSettings, AnswerSettings, EmbeddingSettings, ReadingSettings):
    """All that the benchmark reads."""
