"""Bringing the disk into line with the manifest: deleting what it shows to be unwanted, and keeping spare copies.

Every function here is safe to repeat after a crash, and its caller holds the intake's lock.
"""

import io
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from ..store.files import UNFINISHED, write_bytes, write_text
from ..store.home import Home
from .batches import BATCH_THREADS, erase_from_batch
from .damage import DamagedIntakeError, content_digest, naming_damage, read_verified
from .ledger import require_as_listed
from .manifest import Manifest
from .paths import IntakePaths, names_in
from .statute_files import listed_statutes


def write_erasure_list(home: Home, unwanted: pl.DataFrame) -> str | None:
    """Store the `batch` and `digest` of bodies that must leave the disk, and return the name for the manifest."""
    if unwanted.is_empty():
        return None
    encoded = io.BytesIO()
    unwanted.select("batch", "digest").write_parquet(encoded)
    name = f"erase-{content_digest(encoded.getbuffer())}.parquet"
    write_bytes(IntakePaths(home).ledger / name, encoded.getbuffer())
    return name


def read_erasure_list(home: Home, manifest: Manifest) -> pl.DataFrame:
    """Release 0.1 named the file at random, and left it in the manifest when it had been carried out and deleted."""
    file = IntakePaths(home).ledger / str(manifest.erasure)
    if not manifest.erasure or not (manifest.commit or file.exists()):
        return pl.DataFrame(schema={"batch": pl.Int32, "digest": pl.UInt64})
    content = read_verified(file, file.stem.removeprefix("erase-")) if manifest.commit else file.read_bytes()
    with naming_damage(file):
        return pl.DataFrame(pq.ParquetFile(pa.BufferReader(content)).read().select(["batch", "digest"]))


def collect_garbage(home: Home) -> Manifest:
    """Erase what was replaced or withdrawn, delete what was never committed, and return the manifest.

    A new home gets its first manifest here, before any other file, and one of release 0.1 gets a checksum.
    """
    paths, manifest = IntakePaths(home), Manifest.load(home)
    if not manifest.commit:
        for segment in manifest.segments:
            require_as_listed(home, segment)
    statutes = listed_statutes(home, manifest)
    _erase(home, read_erasure_list(home, manifest))
    if not manifest.commit:
        _delete_unlisted(home, manifest)
    if manifest.erasure or not manifest.commit:
        manifest = replace(manifest, erasure=None, statutes=statutes).committed(home)
    spare = manifest.spare_file(home)
    if not spare.exists() or spare.read_bytes() != manifest.as_json().encode():
        write_text(spare, manifest.as_json())
    copies = {paths.spare / file.name: (file, digest) for file, digest in manifest.files(home).items()}
    for copy in (copy for copy in copies if not copy.exists()):
        # A damaged original is named by whoever needs it.
        with suppress(DamagedIntakeError):
            write_bytes(copy, read_verified(*copies[copy]))
    for name in (*names_in(paths.spare, ".json"), *names_in(paths.spare, ".parquet")):
        if paths.spare / name not in copies and name != spare.name:
            (paths.spare / name).unlink()
    _delete_unlisted(home, manifest)
    return manifest


def _delete_unlisted(home: Home, manifest: Manifest) -> None:
    for file in [*manifest.unlisted_files(home), *home.intake.rglob(f".*{UNFINISHED}")]:
        file.unlink()


def _erase(home: Home, unwanted: pl.DataFrame) -> None:
    if unwanted.is_empty():
        return
    by_batch = unwanted.group_by("batch").agg("digest")
    files = map(IntakePaths(home).batch, by_batch["batch"])
    with ThreadPoolExecutor(BATCH_THREADS) as threads:
        list(threads.map(erase_from_batch, files, (digests.to_numpy() for digests in by_batch["digest"])))
