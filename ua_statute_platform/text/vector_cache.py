"""One model's vectors on disk, under the digests of their texts. No text is stored."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError

LOCK_TIMEOUT_SECONDS = 600
DIGESTS_A_QUERY = 900


@dataclass(frozen=True)
class VectorCache:
    """SQLite, so that processes can share it and a killed one loses only its last write."""

    file: Path

    def get(self, digests: Iterable[bytes]) -> dict[bytes, bytes]:
        wanted = sorted(digests)
        found: dict[bytes, bytes] = {}
        with self._connection() as database:
            for start in range(0, len(wanted), DIGESTS_A_QUERY):
                some = wanted[start : start + DIGESTS_A_QUERY]
                marks = ",".join("?" * len(some))
                found.update(database.execute(f"SELECT digest, vector FROM vectors WHERE digest IN ({marks})", some))
        return found

    def put(self, vectors: Mapping[bytes, bytes]) -> None:
        with self._connection() as database:
            database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", vectors.items())

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self.file, LOCK_TIMEOUT_SECONDS)) as database, database:
                database.execute("PRAGMA page_size = 16384")  # the default page fits only two vectors of 384
                database.execute("CREATE TABLE IF NOT EXISTS vectors (digest BLOB PRIMARY KEY, vector BLOB NOT NULL)")
                yield database
        except sqlite3.DatabaseError as error:
            raise InputError(f"the cache {self.file} cannot be used ({error}): it is safe to delete") from error
