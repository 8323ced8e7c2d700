"""One model's vectors on disk, under the digests of their texts. No text is stored."""

import sqlite3
import zlib
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from ..errors import InputError

Result = TypeVar("Result")

LOCK_TIMEOUT_SECONDS = 600
DIGESTS_PER_QUERY = 900

_SCHEMA = """
    PRAGMA page_size = 16384;  -- the default page fits only two vectors of 384
    PRAGMA secure_delete = ON;
    CREATE TABLE IF NOT EXISTS vectors (digest BLOB PRIMARY KEY, vector BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS checksums (digest BLOB PRIMARY KEY, crc INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS owners (doc_id TEXT, digest BLOB, PRIMARY KEY (doc_id, digest)) WITHOUT ROWID;
"""
_NOT_DAMAGE = {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN}


@dataclass(frozen=True)
class VectorCache:
    """SQLite, so that processes can share it and a killed one loses only its last write.

    A damaged file is deleted and begun anew, and a damaged vector counts as absent.
    """

    file: Path

    def get(self, digests: Iterable[bytes]) -> dict[bytes, bytes]:
        wanted = sorted(digests)

        def read(database: sqlite3.Connection) -> dict[bytes, bytes]:
            found: dict[bytes, bytes] = {}
            for start in range(0, len(wanted), DIGESTS_PER_QUERY):
                some = wanted[start : start + DIGESTS_PER_QUERY]
                rows = database.execute(
                    "SELECT digest, CAST(vector AS BLOB), crc FROM vectors LEFT JOIN checksums USING (digest) "
                    f"WHERE digest IN ({','.join('?' * len(some))})",
                    some,
                )
                # Release 0.1 kept no checksums.
                found |= {key: vector for key, vector, crc in rows if crc in (None, _checksum(key, vector or b""))}
            return {digest: found[digest] for digest in wanted if found.get(digest) is not None}

        return self._use(read)

    def put(self, vectors: Mapping[bytes, bytes], owners: Collection[tuple[str, bytes]] = ()) -> None:
        """Store vectors, and record which decisions, as (id, digest), these or earlier ones were made from."""

        def write(database: sqlite3.Connection) -> None:
            checksums = ((digest, _checksum(digest, vector)) for digest, vector in vectors.items())
            database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", vectors.items())
            database.executemany("INSERT OR REPLACE INTO checksums VALUES (?, ?)", checksums)
            database.executemany("INSERT OR IGNORE INTO owners VALUES (?, ?)", owners)

        self._use(write)

    def owners(self) -> list[str]:
        """The ids of the decisions that have a vector here."""
        return self._use(
            lambda database: [str(row[0]) for row in database.execute("SELECT DISTINCT doc_id FROM owners")]
        )

    def erase(self, doc_ids: Collection[str]) -> None:
        """Remove these decisions' vectors from the file's bytes, and keep all others."""

        def delete(database: sqlite3.Connection) -> None:
            ids = [(doc_id,) for doc_id in doc_ids]
            for table in ("vectors", "checksums"):
                database.executemany(
                    f"DELETE FROM {table} WHERE digest IN (SELECT digest FROM owners WHERE doc_id = ?)", ids
                )
            database.commit()
            # Pages that were rearranged earlier may hold stale copies. The owners go last, so that a kill is made good.
            database.execute("VACUUM")
            database.executemany("DELETE FROM owners WHERE doc_id = ?", ids)

        if doc_ids:
            self._use(delete)

    def delete(self) -> None:
        for file in (self.file, self.file.with_name(f"{self.file.name}-journal")):
            file.unlink(missing_ok=True)

    def _use(self, action: Callable[[sqlite3.Connection], Result], again: bool = True) -> Result:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        try:
            with closing(sqlite3.connect(self.file, LOCK_TIMEOUT_SECONDS)) as database, database:
                database.executescript(_SCHEMA)
                return action(database)
        except (sqlite3.DatabaseError, UnicodeError) as error:
            if not again or getattr(error, "sqlite_errorcode", 0) & 0xFF in _NOT_DAMAGE:
                raise InputError(f"the cache {self.file} cannot be used ({error}): it is safe to delete") from error
        self.delete()
        return self._use(action, again=False)


def _checksum(digest: bytes, vector: bytes) -> int:
    return zlib.crc32(vector, zlib.crc32(digest))
