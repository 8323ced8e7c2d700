"""Noticing that a file of the intake is lost or changed."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import xxhash

from ..errors import InputError


class DamagedIntakeError(InputError):
    """A file under `intake/` is not as it was written. Unlike a table, it cannot simply be built again."""

    def __init__(self, file: Path, fault: str | None = None) -> None:
        super().__init__(file, fault or ("is damaged" if file.exists() else "is missing"))

    def __str__(self) -> str:
        return f"{self.args[0]} {self.args[1]}: run `ua-statute repair`"


def content_digest(content: bytes | memoryview) -> str:
    return xxhash.xxh3_128_hexdigest(content)


def read_verified(file: Path, digest: str) -> bytes:
    """The file's content, which must have this digest."""
    with naming_damage(file):
        content = file.read_bytes()
    if content_digest(content) != digest:
        raise DamagedIntakeError(file)
    return content


@contextmanager
def naming_damage(file: Path) -> Iterator[None]:
    """Turn the errors of a missing or malformed Parquet file into one that names it.

    Lack of memory, of permission or of file handles is no fault of the file, and must not make `repair` give it up.
    """
    try:
        yield
    except (OSError, ValueError, LookupError, pa.ArrowException) as error:
        if isinstance(error, MemoryError) or (getattr(error, "errno", None) and file.exists()):
            raise
        raise DamagedIntakeError(file) from error
