"""The snapshot's filters."""

from typing import TYPE_CHECKING, Any, Self

from pydantic import Field, model_validator

from ..store.settings import SettingsGroup, Several

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

LEAST_SCALED_CITATIONS = 2
"""An article that one decision cites is never in the training data when it is hidden."""


class SnapshotSettings(SettingsGroup):
    min_citations: int = Field(50, ge=1)
    """An article enters the vocabulary if this many decisions cite it. A sampled year scales it, down to 2, and in a
    home of another country's data the default follows the size of the years."""

    max_articles: int = Field(5000, ge=2, le=15_000)
    """The vocabulary keeps at most this many articles, the most cited. Memory grows with its square."""

    min_cited: int = Field(3, ge=2)
    """A decision enters the snapshot if it cites at least this many articles of the vocabulary."""

    max_cited: int = Field(200, ge=2)
    """A decision that cites more articles of the vocabulary than this is left out."""

    include_constitution: bool = False
    """Count articles of Ukraine's Constitution beside those of the codes."""

    include_laws: bool = False
    """Count articles of laws and of the European Convention too. The paper does not."""

    only_justice_kinds: Several[int] = ()
    """Use only the decisions of these kinds of justice, 1 to 5."""

    only_forms: Several[str] = ()
    """Only those of these forms, each a name or a `judgment_code`: `Рішення,Вирок`."""

    only_instances: Several[str] = ()
    """Only those of these instances, by name or code: `Перша`."""

    only_regions: Several[str] = ()
    """Only those of courts in these regions, by name or code."""

    only_courts: Several[str] = ()
    """Only those of these courts, by name or code."""

    only_categories: Several[str] = ()
    """Only those of these categories, by name or code. A name covers all the codes that bear it."""

    @model_validator(mode="after")
    def _cited_bounds_in_order(self) -> Self:
        if self.min_cited > self.max_cited:
            raise ValueError("min_cited is greater than max_cited")
        return self

    @property
    def chosen(self) -> dict[str, list[str]]:
        """The values that decisions must have, by facet."""
        lists = {
            "justice_kind": self.only_justice_kinds,
            "form": self.only_forms,
            "instance": self.only_instances,
            "region": self.only_regions,
            "court": self.only_courts,
            "category": self.only_categories,
        }
        return {facet: list(map(str, values)) for facet, values in lists.items() if values}

    def admits(self, sizes: "NDArray[Any]") -> "NDArray[np.bool_]":
        """Which decisions cite neither too few articles nor too many, given how many each cites."""
        return (sizes >= self.min_cited) & (sizes <= self.max_cited)

    def for_sample(self, sampling_rate: float) -> Self:
        """The filters for a sample of a year, under which about the same articles pass as in the whole year."""
        floor = min(self.min_citations, LEAST_SCALED_CITATIONS)
        return self.model_copy(update={"min_citations": max(round(self.min_citations * sampling_rate), floor)})
