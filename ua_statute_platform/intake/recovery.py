"""Working out what the manifest should say when it, or a file that it lists, is damaged."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import polars as pl

from ..store.engine import connect, scan
from ..store.files import write_bytes
from ..store.home import Home
from ..store.settings import MachineSettings
from ..store.store import Store, is_readable
from .damage import DamagedIntakeError, read_verified
from .ledger import describe_segment, look_up, read_segment, require_as_listed, rewrite
from .manifest import Manifest, Segment
from .paths import IntakePaths, names_in
from .statute_files import key_of, reference_digest
from .tables import RAW_DECISIONS


def latest_manifest(home: Home) -> Manifest | None:
    """The manifest, or else its spare copy, if it can be shown to be that of the last commit."""
    with suppress(DamagedIntakeError):
        manifest = Manifest.load(home)
        for segment in manifest.segments if not manifest.commit else ():
            require_as_listed(home, segment)
        return manifest
    paths = IntakePaths(home)
    spares, stored = paths.spare_manifests(), readable_manifest(paths.manifest)
    newest = max(spares, default=-2)
    if stored and (stored.commit == newest + 1 or stored.spare_file(home) == spares.get(newest)):
        return stored
    if stored and stored.commit > newest:
        return None
    return readable_manifest(spares[newest]) if spares else None


def readable_manifest(file: Path) -> Manifest | None:
    with suppress(DamagedIntakeError, FileNotFoundError):
        return Manifest.parse(file.read_bytes(), file)
    return None


def restore_copies(home: Home, files: dict[Path, str]) -> Iterator[Path]:
    """Mend each file from its spare copy, or the copy from it, and yield those that were mended."""
    for file, digest in files.items():
        pair = file, IntakePaths(home).spare / file.name
        sound = [each for each in pair if is_sound(each, digest)]
        for damaged in set(pair).difference(sound) if sound else ():
            write_bytes(damaged, read_verified(sound[0], digest))
            yield damaged


def is_sound(file: Path, digest: str) -> bool:
    with suppress(DamagedIntakeError):
        return read_verified(file, digest) is not None
    return False


def segments_on_disk(home: Home) -> dict[Path, str]:
    """Every file of the ledger, whether it or only its spare copy is there, with the digest that its name gives."""
    paths = IntakePaths(home)
    names = {*names_in(paths.ledger, ".parquet"), *names_in(paths.spare, ".parquet")}
    files = (paths.ledger / name for name in sorted(names) if "_" not in name and not name.startswith("erase-"))
    return {file: file.stem.rpartition("-")[2] for file in files}


def references_on_disk(home: Home, folder: Path) -> dict[str, str]:
    """The latest sound file of each statute text, or of each dump's dictionaries, as the manifest lists them.

    One that has no sound file gets no digest.
    """
    paths = IntakePaths(home)
    files = [each / name for each in (paths.spare, folder) for name in names_in(each, ".parquet")]
    files = [file for file in files if "_" in file.name and paths.reference(file.name).parent == folder]
    latest: dict[str, tuple[str, str]] = {}
    for file in sorted(files, key=lambda file: file.stat().st_mtime_ns):
        latest.setdefault(key_of(file.name), (file.name, ""))
        with suppress(DamagedIntakeError):
            latest[key_of(file.name)] = file.name, reference_digest(file)
    return dict(sorted(latest.values()))


def one_row_an_id(home: Home, files: list[Path]) -> list[Segment]:
    """The ledger that these files make. A crash leaves an id in an old file and in a new one; the new row stands.

    Which is newer shows in the rows: publication dates and batch numbers only grow, and a withdrawal wins a tie.
    """
    segments = [describe_segment(file) for file in sorted(files, key=lambda file: file.stat().st_mtime_ns)]
    repeated = [pl.Series("doc_id", [], pl.String)]
    for place, segment in enumerate(segments):
        repeated.append(look_up(home, segments[:place], read_segment(home, segment)["doc_id"])[0]["doc_id"])
    rows, found = look_up(home, segments, pl.concat(repeated).unique())
    age = [
        "date_publ",
        "withdrawn",
        pl.max_horizontal("batch", "edges_batch"),
        pl.col("adjudication_date").is_not_null(),
    ]
    return rewrite(home, segments, found, rows.sort(age, maintain_order=True).unique("doc_id", keep="last"))


def with_marks_from_tables(home: Home, manifest: Manifest) -> Manifest:
    """Take the `synthetic` mark and the years' samples from `raw_decisions` as it was last built."""
    store, samples, synthetic = Store(home), dict(manifest.samples), manifest.synthetic
    for year in store.years(RAW_DECISIONS):
        summary, files = store.summary(RAW_DECISIONS.name, year), store.files(RAW_DECISIONS, year)
        synthetic = summary.get("synthetic") if synthetic is None else synthetic
        if summary.get("sampling_rate", 1) < 1 and files and all(map(is_readable, files)):
            with connect(home.scratch, MachineSettings()) as sql:
                samples.setdefault(str(year), scan(sql, files).aggregate("max(md5(doc_id))").fetchall()[0][0])
    return replace(manifest, samples=samples, synthetic=synthetic)
