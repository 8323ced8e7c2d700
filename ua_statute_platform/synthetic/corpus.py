"""What a synthetic corpus holds, and what is planted in it."""

from dataclasses import dataclass, replace
from typing import Any, Self

from ..errors import InputError

FIRST_YEAR = 2006
MOST_DECISIONS = 10_000_000
MOST_COURTS = 1000
ARTICLES = range(100, 3901)
DIP_VOLUME = 0.2
"""The share of its usual volume that the year of the dip keeps."""

Slope = tuple[float, float]
"""A value in the first year and in the last."""


@dataclass(frozen=True)
class Corpus:
    """Describes a seeded synthetic corpus: its size, and the effects that are planted in it.

    The defaults are the demo's corpus. Slopes run evenly from the first of `years` to the last.

    Example:
        >>> ua.SyntheticCorpus.plain(decay=0.3, decisions=500).volume(2024)
        500
    """

    seed: int = 0
    years: range = range(2007, 2027)
    decisions: int = 1500
    """In the first year, anomalies aside."""
    articles: int = 400
    """How many can be cited on any one day."""
    text_bytes: int = 0
    """Neutral prose brings a text up to about this many bytes of UTF-8. Without any, a text has about 2,900."""

    decay: float = 0.35
    """The share of the last year's citations that stray from their decision's subject; none do in the first year."""
    turnover: float = 0.05
    """The share of a subject's articles that practice replaces each year. It ages a model and makes no year harder."""
    renumberings: bool = True
    """Cite the procedure codes, whose reforms move every number; else codes that keep theirs stand in for them."""
    import_year: int | None = 2007
    """A year of long decisions that reached the register years late."""
    dip_year: int | None = 2009
    growth: float = 1.3
    """The last year's volume over the first's."""
    recall_loss: float = 0.1
    """The share of the last year's citations whose code is garbled past resolving; none are in the first year."""
    reworded: int = 6
    """How many much-cited articles are discussed in other words from `reworded_from` on."""
    reworded_from: int = 2018
    restyled_from: int | None = None
    """From this year on, all decisions use another stock of neutral sentences."""
    courts: Slope | None = (12, 12)
    """How many courts there are in the first year and in the last. With None, no decision has the register's codes."""
    closing_formulas: bool = False
    """Each court ends every decision with three articles of its own choice."""
    mass_cases: Slope = (0, 0)
    """The share of cases that are written from one of a few templates, with two articles of their own."""
    spelt_ranges: Slope | None = None
    """The share of decisions that cite a whole run of procedural articles. The others cite only its first."""
    lengths: Slope | None = None
    """The mean citations a decision, which then cites its likeliest articles. Unset, there are about 9."""
    lengthening: float = 1
    """How many times as likely the last year's decisions are as the first's to cite any one article."""

    def __post_init__(self) -> None:
        if not self.years or self.years.start < FIRST_YEAR:
            raise InputError(f"a synthetic corpus needs at least one year, and none before {FIRST_YEAR}")
        if self.articles not in ARTICLES:
            raise InputError(f"a synthetic corpus has {ARTICLES[0]} to {ARTICLES[-1]} articles, not {self.articles}")
        if not all(0 < self.decisions * factor <= MOST_DECISIONS for factor in (1, self.growth)):
            raise InputError(f"a synthetic year has 1 to {MOST_DECISIONS:,} decisions")
        shares = (self.decay, self.turnover, self.recall_loss, *self.mass_cases, *(self.spelt_ranges or ()))
        if not all(0 <= share <= 1 for share in shares):
            raise InputError("decay, turnover, recall_loss, mass_cases and spelt_ranges are shares between 0 and 1")
        if not all(1 <= courts <= MOST_COURTS for courts in self.courts or ()) or self.lengthening <= 0:
            raise InputError(f"a synthetic corpus has 1 to {MOST_COURTS} courts, and a lengthening above 0")

    @classmethod
    def plain(cls, **chosen: Any) -> Self:
        """A corpus with nothing planted but what is chosen. With nothing chosen, its years are exchangeable."""
        nothing = cls(
            decay=0,
            turnover=0,
            renumberings=False,
            import_year=None,
            dip_year=None,
            growth=1,
            recall_loss=0,
            reworded=0,
            courts=None,
        )
        return replace(nothing, **chosen)

    def elapsed(self, year: int) -> float:
        """How far through the corpus a year lies: from 0 in the first year to 1 in the last."""
        return (year - self.years[0]) / max(self.years[-1] - self.years[0], 1)

    def along(self, slope: Slope, year: int) -> float:
        return slope[0] + (slope[1] - slope[0]) * self.elapsed(year)

    def volume(self, year: int) -> int:
        usual: float = self.decisions * self.growth ** self.elapsed(year)
        return max(round(usual * (DIP_VOLUME if year == self.dip_year else 1)), 1)


SyntheticCorpus = Corpus
"""Its name in `ua`."""

YEAR_2024 = Corpus.plain(years=range(2024, 2025), decisions=1_850_000, articles=3700)
"""The size of the real 2024: about 1.8M decisions and 16M edges pass the snapshot's filters."""
