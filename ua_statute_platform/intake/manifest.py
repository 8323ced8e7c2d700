"""The one file that says what the intake holds. Replacing it is what commits an ingest."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from ..store.configuration import Settings
from ..store.files import write_text
from ..store.home import Home
from ..store.schema import Key
from ..store.store import Store


@dataclass(frozen=True)
class Segment:
    """A file of the ledger. It never changes, and its name is a digest of its content."""

    name: str
    year: int | None
    """None for withdrawn decisions and for texts whose metadata has not come."""
    rows: int
    with_content: int
    low: int
    high: int
    """The range of its ids, which lets a look-up pass it by."""

    def path(self, home: Home) -> Path:
        return ledger_folder(home) / f"{self.name}.parquet"


@dataclass(frozen=True)
class Holdings:
    listed: int = 0
    decisions: int = 0
    """Those of the listed that have a text or edges."""


@dataclass(frozen=True)
class Manifest:
    segments: list[Segment] = field(default_factory=list)
    batches: int = 0
    """A batch with this number or a higher one belongs to an ingest that has not committed."""
    erasure: str | None = None
    """The file that lists what the last commit replaced or withdrew. It is deleted once that has left the disk."""
    synthetic: bool | None = None
    """None until the first decision comes."""
    samples: dict[str, str] = field(default_factory=dict)
    """For each sampled year, the greatest MD5 of an id in the sample."""

    @classmethod
    def load(cls, home: Home) -> Self:
        try:
            stored = json.loads(_file(home).read_bytes())
        except FileNotFoundError:
            return cls()
        return cls(**stored | {"segments": [Segment(**segment) for segment in stored["segments"]]})

    def save(self, home: Home) -> None:
        write_text(_file(home), json.dumps(asdict(self)))

    def segments_of(self, year: int | None) -> list[Segment]:
        return [segment for segment in self.segments if segment.year == year]

    def holdings(self, year: int | None) -> Holdings:
        segments = self.segments_of(year)
        return Holdings(sum(each.rows for each in segments), sum(each.with_content for each in segments))

    def years(self) -> dict[int, Holdings]:
        """Every year that has a decision, inside the platform's years or not."""
        years = {segment.year for segment in self.segments if segment.year is not None}
        return {year: self.holdings(year) for year in sorted(years)}

    @property
    def undated_texts(self) -> int:
        """Texts that wait for their metadata, and are in no year until it comes."""
        return self.holdings(None).decisions

    def state(self, year: int) -> list[object] | None:
        """Plain values that change whenever the year's decisions do; None if it has none."""
        names = [segment.name for segment in self.segments_of(year)]
        return [names, self.samples.get(str(year)), self.synthetic] if names else None


def ingested_decisions(store: Store, settings: Settings, year: Key) -> object:
    """The source of `raw_decisions`."""
    assert isinstance(year, int)
    return Manifest.load(store.home).state(year)


def ledger_folder(home: Home) -> Path:
    return home.intake / "ledger"


def _file(home: Home) -> Path:
    return home.intake / "manifest.json"
