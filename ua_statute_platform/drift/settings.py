"""The snippets whose drift is measured, and the years compared."""

from typing import Literal, Self

from pydantic import Field, model_validator

from ..store.schema import Key
from ..store.settings import SettingsGroup, Several
from ..text.settings import EmbeddingSettings

SNIPPET_CHARACTERS = {"window": 400, "opening": 500}


class SnippetSettings(EmbeddingSettings):
    drift_articles: int = Field(200, ge=1, le=5000)
    """How many of a year's most cited articles get snippets."""

    drift_snippets: int = Field(30, ge=2, le=500)
    """Snippets of an article in a year, each from another case."""

    snippet: Literal["window", "opening"] = "window"
    """`window` is the text around the citation, with every citation masked; `opening`, the paper's, starts the text."""

    snippet_characters: int | None = Field(None, ge=20, le=20_000)
    """A snippet's length. Unset, 400 for a window, about what the default model reads, and 500 for an opening."""

    @property
    def snippet_length(self) -> int:
        return self.snippet_characters or SNIPPET_CHARACTERS[self.snippet]


class DriftSettings(SettingsGroup):
    drift_from: int | None = Field(None, ge=1800, le=2200)
    """The year that drift is measured from. Unset, it is 2012 or the nearest year that has snippets."""

    drift_to: int | None = Field(None, ge=1800, le=2200)
    """The year that drift is measured to. Unset, it is 2024 or the nearest year that has snippets."""

    drift_years: Several[int] | None = None
    """Embed only these years, `drift_from` and `drift_to`. Unset, all are, so any two can be compared."""

    drift_min_snippets: int = Field(10, ge=2)
    """An article is compared if it has this many snippets in both years, or `drift_snippets` if that is fewer."""

    drift_error_rate: float = Field(0.05, ge=0.001, le=0.5)
    """The greatest chance that any unchanged article is flagged."""

    drift_ranker: str | None = None
    """Whose change in MRR is set against drift. Unset, it is `adamic_adar_candidate`, or another that was evaluated."""

    @model_validator(mode="after")
    def _two_years(self) -> Self:
        if self.drift_from is not None and self.drift_from == self.drift_to:
            raise ValueError("drift_from and drift_to are the same year")
        return self

    def embeds(self, year: Key) -> bool:
        return self.drift_years is None or year in (*self.drift_years, self.drift_from, self.drift_to)
