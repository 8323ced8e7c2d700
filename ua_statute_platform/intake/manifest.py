"""The manifest: the list of the files that the intake consists of. Replacing it commits an ingest.

Whatever it does not list is deleted, so it is believed only if its checksum is right and it is the latest. Each commit
leaves a spare copy under a name with the commit's number, which gives an older manifest away.
"""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Self

from pydantic import ConfigDict, TypeAdapter, with_config

from ..store.configuration import Settings
from ..store.files import write_text
from ..store.fingerprint import fingerprint
from ..store.home import Home
from ..store.schema import Key
from ..store.store import Store
from .damage import DamagedIntakeError
from .paths import IntakePaths, names_in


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
        saved = replace(self, commit=self.commit + 1)
        write_text(IntakePaths(home).manifest, saved.as_json())
        write_text(saved.spare_file(home), saved.as_json())
        return saved

    def as_json(self) -> str:
        stored = asdict(self)
        return json.dumps(stored | {"checksum": fingerprint(stored)})

    def spare_file(self, home: Home) -> Path:
        return IntakePaths(home).spare / f"manifest-{self.commit:010d}-{fingerprint(asdict(self))}.json"

    def files(self, home: Home) -> dict[Path, str]:
        """The ledger's segments and the statute files, each with its digest."""
        statutes = {IntakePaths(home).statutes / name: digest for name, digest in self.statutes.items()}
        return {segment.path(home): segment.digest for segment in self.segments} | statutes

    def unlisted_files(self, home: Home) -> Iterator[Path]:
        """The segments, batches and statute files on disk that are no part of this commit."""
        paths = IntakePaths(home)
        listed = {f"{segment.name}.parquet" for segment in self.segments} | {self.erasure, *self.statutes}
        for folder in (paths.ledger, paths.statutes) if self.commit else (paths.ledger,):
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
        return [names, self.samples.get(str(year)), self.synthetic] if names else None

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
        for folder, names in ((paths.ledger, segments), (paths.statutes, list(self.statutes))):
            if missing := set(names).difference(names_in(folder, ".parquet")):
                raise DamagedIntakeError(folder / min(missing), f"is missing, though {paths.manifest.name} lists it")


_MANIFEST = TypeAdapter(Manifest)


def ingested_decisions(store: Store, settings: Settings, year: Key) -> object:
    """The source of `raw_decisions`."""
    assert isinstance(year, int)
    return Manifest.load(store.home).state(year)


def _read(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except FileNotFoundError:
        return None
