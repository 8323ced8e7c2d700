"""The files behind the paths that a user names: loose, in folders, zipped or gzipped. Nothing is unpacked to disk."""

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

from ..errors import InputError
from .settings import ReadingSettings

MEGABYTE = 1 << 20
FREE_EXPANSION = 32 * MEGABYTE
# zipfile raises RuntimeError for a password and for a compression method that it lacks.
DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError)


@dataclass(frozen=True)
class InputFile:
    """A file on disk or in a zip, which can be opened more than once."""

    name: str
    """For messages: the path as given, then the member's name if it lies in a zip."""
    size: int
    opener: Callable[[], IO[bytes]]
    named: bool
    """The user named this very file, so it is an error if it is of no known kind."""

    @property
    def plain_name(self) -> PurePosixPath:
        return PurePosixPath(self.name.replace("\\", "/").lower().removesuffix(".gz"))

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _readable(self.name), self.opener() as stream:
            yield stream

    def start(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def read(self, most_mb: int, setting: str) -> bytes:
        """All the bytes. More than `most_mb` are an InputError that names the `setting`."""
        with self.open() as stream:
            data = b"".join(piece for _, piece in zip(range(most_mb + 1), _pieces(stream), strict=False))
        if len(data) > most_mb * MEGABYTE:
            raise InputError(f"{self.name} is larger than {most_mb} MB ({setting})")
        return data


def files_under(path: Path) -> Iterator[Path]:
    """The file itself, or the files in a folder at any depth, in the order of their names, less hidden ones."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if not path.is_dir():
        yield path
        return
    seen = set()
    for folder, folders, names in os.walk(path, onerror=_refuse_folder, followlinks=True):
        seen.add(os.path.realpath(folder))
        unseen = (name for name in folders if os.path.realpath(Path(folder, name)) not in seen)
        folders[:] = sorted(name for name in unseen if not is_hidden(name))
        yield from (Path(folder, name) for name in sorted(names) if not is_hidden(name))


def unpack(
    path: Path, named: bool, limits: ReadingSettings, advance: Callable[[float], None] = lambda size: None
) -> Iterator[InputFile]:
    """The file, or a zip's members, which can be read until the iteration ends. `advance` hears of bytes read."""
    if not path.is_file():
        raise InputError(f"{path} is not a regular file")
    size = path.stat().st_size
    allowance = _Allowance(str(path), FREE_EXPANSION + size * limits.max_expansion, limits)
    opener = partial(_watched, path, advance)
    if path.suffix.lower() != ".zip":
        yield _gunzipped(InputFile(str(path), size, opener, named), allowance)
        return
    with _readable(str(path)), opener() as stream, zipfile.ZipFile(stream) as archive:
        # zipfile never reads past a member's declared size, so the declaration can be trusted.
        allowance.spend(sum(member.file_size for member in archive.infolist()))
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            if not member.is_dir() and not any(map(is_hidden, member.filename.split("/"))):
                name = f"{path}/{member.filename}"
                yield _gunzipped(InputFile(name, member.file_size, partial(archive.open, member), False), allowance)


class _Watched(io.FileIO):
    advance: Callable[[float], None]

    def readinto(self, buffer: Any) -> int:
        size = super().readinto(buffer) or 0
        self.advance(size)
        return size


def _watched(path: Path, advance: Callable[[float], None]) -> IO[bytes]:
    raw = _Watched(path)
    raw.advance = advance
    return io.BufferedReader(raw, 1 << 16)


@dataclass
class _Allowance:
    name: str
    left: int
    limits: ReadingSettings

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise InputError(f"{self.name} expands to over {self.limits.max_expansion} times its size (max_expansion)")


class _Gunzipped(io.RawIOBase):
    """A gzip file declares no size that can be trusted, so its expansion is counted as it is read."""

    def __init__(self, packed: IO[bytes], allowance: _Allowance) -> None:
        self._packed, self._stream, self._allowance = packed, gzip.GzipFile(fileobj=packed), allowance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._stream.readinto(buffer)
        self._allowance.spend(size)
        return size

    def close(self) -> None:
        self._packed.close()
        super().close()


def _gunzipped(file: InputFile, allowance: _Allowance) -> InputFile:
    if not file.name.lower().endswith(".gz"):
        return file
    return replace(file, opener=lambda: cast(IO[bytes], io.BufferedReader(_Gunzipped(file.opener(), allowance))))


def _pieces(stream: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(stream.read, MEGABYTE), b"")


def is_hidden(name: str) -> bool:
    return name not in (".", "..") and name.startswith((".", "~$", "__MACOSX"))


def _refuse_folder(error: OSError) -> None:
    raise InputError(f"{error.filename} cannot be listed: {error.strerror}") from error


@contextmanager
def _readable(name: str) -> Iterator[None]:
    try:
        yield
    except (*DAMAGE, OSError) as error:
        raise InputError(f"{name} cannot be read: {str(error).strip().splitlines()[0]}") from error
