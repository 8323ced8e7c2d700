"""The manifest: the list of the files that the intake consists of. Replacing it commits an ingest.

Whatever it does not list is deleted, so it is believed only if its checksum is right and it is the latest. Each commit
leaves a spare copy under a name with the commit's number, which gives an older manifest away.
"""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import ConfigDict, TypeAdapter, with_config

from ..store.configuration import Settings
from ..store.files import write_text
from ..store.fingerprint import fingerprint
from ..store.home import Home
from ..store.schema import Key
from ..store.store import Store
from .damage import DamagedIntakeError
from .defaults import fitted_defaults
from .paths import DICTIONARY_PREFIX, IntakePaths, names_in

ONLY_STRAGGLERS = 0.95
MOST_DEAD = 0.05
"""A greater share of dead addresses in a year is warned of."""


@dataclass(frozen=True)
class SegmentCounts:
    foreign: int
    """Decisions whose edges are of another country's law."""
    uncoded: int
    """Rows of a dump that lack the register's codes, as all do that were ingested under store format 1."""
    received: tuple[int, ...]
    """The years of the dumps that list its decisions."""
    stragglers: int
    """Rows that a dump of another year lists."""


@dataclass(frozen=True)
class Segment:
    """A file of the ledger. It never changes, and its name ends in a digest of its content."""

    name: str
    year: int | None
    """None for withdrawn decisions and for texts whose metadata has not come."""
    rows: int
    with_content: int
    low: int
    high: int
    """The range of its ids, which lets a look-up pass it by."""
    counts: SegmentCounts | None = None
    """None for a segment of store format 1."""

    @property
    def digest(self) -> str:
        return self.name.rpartition("-")[2]

    def path(self, home: Home) -> Path:
        return IntakePaths(home).ledger / f"{self.name}.parquet"


@dataclass(frozen=True)
class Holdings:
    listed: int = 0
    decisions: int = 0
    """Those of the listed that have a text or edges."""


class TextCoverage(NamedTuple):
    """How far `fetch texts` has come in a year."""

    cutoff: str | None
    """The greatest MD5 of an id in the sample, in hex; None for the whole year."""
    dead: int = 0
    addresses: int = 0
    """Those that were tried, dead or not."""


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class Manifest:
    segments: list[Segment] = field(default_factory=list)
    batches: int = 0
    """A batch with this number or a higher one belongs to an ingest that has not committed."""
    erasure: str | None = None
    """The file that lists the texts which the last commit replaced or withdrew, until they have left the disk."""
    synthetic: bool | None = None
    """None until the first decision comes."""
    samples: dict[str, str] = field(default_factory=dict)
    """For each sampled year, the greatest MD5 of an id in the sample."""
    statutes: dict[str, str] = field(default_factory=dict)
    """The name and digest of each statute file."""
    losses: int = 0
    """How many repairs have had to give up a part of the ledger. After one, dumps must be fetched again."""
    commit: int = 0
    """Counts the commits. Release 0.1 wrote no count, no checksum, no spare copies and no list of statute files."""
    dictionaries: dict[str, str] = field(default_factory=dict)
    """The name and digest of the file of each dump's dictionaries."""
    dead_shares: dict[str, float] = field(default_factory=dict)
    """For each year that has any, the share of the addresses tried that gave no decision."""
    defaults: dict[str, int] = field(default_factory=dict)
    """The settings' defaults that follow the data, for `Home.settings`. Each commit works them out."""

    @classmethod
    def load(cls, home: Home) -> Self:
        """The home's manifest. Raises DamagedIntakeError unless it is whole, the latest, and its files are there."""
        paths = IntakePaths(home)
        while True:
            state = spares, content = paths.spare_manifests(), _read(paths.manifest)
            try:
                manifest = cls() if content is None else cls.parse(content, paths.manifest)
                manifest._require_latest(home, spares, exists=content is not None)
                manifest._require_files(home)
            except DamagedIntakeError:
                # Readers take no lock, so an ingest may have committed meanwhile.
                if state == (paths.spare_manifests(), _read(paths.manifest)):
                    raise
            else:
                return manifest

    @classmethod
    def parse(cls, content: bytes, file: Path) -> Self:
        try:
            stored = json.loads(content)
            sound = stored.pop("checksum") == fingerprint(stored) if "commit" in stored else "samples" in stored
            manifest: Self = _MANIFEST.validate_python(stored)  # type: ignore[assignment]
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise DamagedIntakeError(file) from error
        if not sound or any(not each.name.startswith(f"{each.year or 'undated'}-") for each in manifest.segments):
            raise DamagedIntakeError(file)
        return manifest

    def committed(self, home: Home) -> Self:
        """Save it as the next commit, and return it with that number. The caller holds the intake's lock."""
        foreign = 2 * sum(each.counts.foreign for each in self.segments if each.counts) > self._dated_rows
        defaults = fitted_defaults({year: held.listed for year, held in self.years().items()}) if foreign else {}
        saved = replace(self, commit=self.commit + 1, defaults=defaults)
        write_text(IntakePaths(home).manifest, saved.as_json())
        write_text(saved.spare_file(home), saved.as_json())
        return saved

    def as_json(self) -> str:
        stored = self._stored()
        return json.dumps(stored | {"checksum": fingerprint(stored)})

    def spare_file(self, home: Home) -> Path:
        return IntakePaths(home).spare / f"manifest-{self.commit:010d}-{fingerprint(self._stored())}.json"

    def files(self, home: Home) -> dict[Path, str]:
        """The ledger's segments, the statute files and the dictionaries, each with its digest."""
        others = {
            IntakePaths(home).reference(name): digest for name, digest in (self.statutes | self.dictionaries).items()
        }
        return {segment.path(home): segment.digest for segment in self.segments} | others

    def unlisted_files(self, home: Home) -> Iterator[Path]:
        """The files on disk that are no part of this commit."""
        paths = IntakePaths(home)
        listed = {f"{segment.name}.parquet" for segment in self.segments} | {
            self.erasure,
            *self.statutes,
            *self.dictionaries,
        }
        for folder in (paths.ledger, paths.statutes, paths.dictionaries) if self.commit else (paths.ledger,):
            yield from (folder / name for name in names_in(folder, ".parquet") if name not in listed)
        yield from (paths.batch(number) for number in paths.batch_numbers() if number >= self.batches)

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
        dictionaries = {
            received: self.dictionaries[name] for received, name in self.dictionaries_of(year).items() if name
        }
        return (
            [
                names,
                self.samples.get(str(year)),
                self.dead_shares.get(str(year)),
                self.only_stragglers(year),
                self.synthetic,
                sorted(dictionaries.items()),
            ]
            if names
            else None
        )

    def dictionaries_of(self, year: int) -> dict[int, str | None]:
        """For each year in which decisions of this one were received, the dictionaries of the nearest dump."""
        received = {year}.union(*(each.counts.received for each in self.segments_of(year) if each.counts))
        return {
            each: min(self.dictionaries, key=lambda name: abs(dump_year(name) - each), default=None)
            for each in sorted(received)
        }

    def only_stragglers(self, year: int) -> bool:
        """Whether the year's own dump was never ingested, and nearly all that it holds came in those of other years."""
        stragglers = sum(each.counts.stragglers for each in self.segments_of(year) if each.counts)
        return stragglers > ONLY_STRAGGLERS * self.holdings(year).listed and year not in map(
            dump_year, self.dictionaries
        )

    @property
    def needs_migration(self) -> bool:
        return not all(segment.counts for segment in self.segments)

    @property
    def codes_notice(self) -> str | None:
        """What to tell the user of a home whose decisions were ingested before the register's codes were kept."""
        uncoded = sum(each.counts.uncoded if each.counts else each.rows for each in self.segments if each.year)
        if not uncoded:
            return None
        return (
            f"{uncoded:,} decisions lack court_code, judgment_code and category_code, which store format 1 dropped. "
            "Fetching the dumps again (`ua-statute fetch register`), or ingesting them again, fills them in."
        )

    @property
    def _dated_rows(self) -> int:
        return sum(segment.rows for segment in self.segments if segment.year)

    def _stored(self) -> dict[str, Any]:
        """What format 2 added is left out while it is empty, so that an older manifest keeps its checksum."""
        return asdict(
            self, dict_factory=lambda fields: {name: each for name, each in fields if each or name not in _ADDED}
        )

    def _require_latest(self, home: Home, spares: dict[int, Path], exists: bool) -> None:
        paths, newest = IntakePaths(home), max(spares, default=-2)
        # A kill between the two writes of a commit leaves the spare copy one behind.
        if newest in (self.commit, self.commit - 1) and exists:
            latest = newest < self.commit or spares[newest] == self.spare_file(home)
        else:
            interrupted = exists and not self.commit and paths.scratch.exists()
            latest = newest < self.commit and (interrupted or not any(self.unlisted_files(home)))
        if not latest:
            raise DamagedIntakeError(paths.manifest, "is older than the files beside it" if exists else None)

    def _require_files(self, home: Home) -> None:
        paths = IntakePaths(home)
        segments = [f"{segment.name}.parquet" for segment in self.segments]
        for folder, names in (
            (paths.ledger, segments),
            (paths.statutes, [*self.statutes]),
            (paths.dictionaries, [*self.dictionaries]),
        ):
            if missing := set(names).difference(names_in(folder, ".parquet")):
                raise DamagedIntakeError(folder / min(missing), f"is missing, though {paths.manifest.name} lists it")


_MANIFEST = TypeAdapter(Manifest)
_ADDED = ("counts", "dictionaries", "dead_shares", "defaults")


def dump_year(name: str) -> int:
    """The year of the dump whose dictionaries a file holds; 0 if it is not known."""
    return int(name.removeprefix(DICTIONARY_PREFIX).partition(".")[0])


def ingested_decisions(store: Store, settings: Settings, year: Key) -> object:
    """The source of `raw_decisions`."""
    assert isinstance(year, int)
    return Manifest.load(store.home).state(year)


def _read(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except FileNotFoundError:
        return None
