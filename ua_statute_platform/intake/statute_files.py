"""The ingested statute texts on disk: a file for each dated text of an edition."""

from datetime import date
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ..store.configuration import Settings
from ..store.files import write_bytes
from ..store.fingerprint import fingerprint
from ..store.home import Home
from ..store.schema import Key
from ..store.store import Store
from .damage import DamagedIntakeError, content_digest, naming_damage, read_verified
from .manifest import Manifest
from .paths import IntakePaths, names_in


def text_key(code: str, edition: str, day: date | None) -> str:
    """The start of the name of a dated text's file. A digest of the content follows, except from release 0.1."""
    return f"{fingerprint(code, edition)}_{day or 'undated'}"


def key_of(name: str) -> str:
    return name.partition(".")[0]


def write_reference_file(folder: Path, key: str, rows: pa.Table) -> tuple[str, str]:
    """Write a statute file or a dump's dictionaries, and return the name and digest for the manifest."""
    sink = pa.BufferOutputStream()
    pq.write_table(rows, sink, compression="zstd")
    digest = content_digest(content := sink.getvalue().to_pybytes())
    write_bytes(folder / (name := f"{key}.{digest}.parquet"), content)
    return name, digest


def listed_statutes(home: Home, manifest: Manifest) -> dict[str, str]:
    """The name and digest of each statute file. Release 0.1 kept no list, so then they are those on disk."""
    folder = IntakePaths(home).statutes
    if manifest.commit:
        return manifest.statutes
    return {name: reference_digest(folder / name) for name in names_in(folder, ".parquet")}


def reference_digest(file: Path) -> str:
    """The digest of a reference file that no manifest vouches for, if it reads to its end and fits its name."""
    with naming_damage(file):
        content = file.read_bytes()
        pq.ParquetFile(pa.BufferReader(content)).read().validate(full=True)
    digest = content_digest(content)
    if file.stem not in (key_of(file.name), f"{key_of(file.name)}.{digest}"):
        raise DamagedIntakeError(file)
    return digest


def read_statute_file(home: Home, key: str) -> pa.Table:
    """The articles of the dated text that `text_key` names."""
    name, digest = next(each for each in listed_statutes(home, Manifest.load(home)).items() if key_of(each[0]) == key)
    return pq.ParquetFile(pa.BufferReader(read_verified(IntakePaths(home).statutes / name, digest))).read()


def statute_files(home: Home) -> list[Path]:
    """The statute files, each found to be whole."""
    return list(_verified(home))


def ingested_statutes(store: Store, settings: Settings, key: Key) -> list[str]:
    """The source of `statute_articles`."""
    return list(_verified(store.home).values())


def _verified(home: Home) -> dict[Path, str]:
    while True:
        manifest, folder = Manifest.load(home), IntakePaths(home).statutes
        try:
            files = {folder / name: digest for name, digest in sorted(listed_statutes(home, manifest).items())}
            for file, digest in files.items():
                read_verified(file, digest)
        except DamagedIntakeError:
            if manifest == Manifest.load(home):  # else an ingest has just replaced the file
                raise
        else:
            return files
