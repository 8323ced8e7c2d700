"""The parts of a roll-up, kept between builds under a digest of all that each one reads."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar, cast

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray
from xxhash import xxh3_128

from .building import Build
from .files import write_parquet
from .fingerprint import fingerprint

Value = TypeVar("Value")
SCHEMA = pa.schema({"key": pa.string(), "value": pa.string()})


class Parts:
    """A part's key must determine its value, which is JSON. So a build from kept parts equals one from nothing."""

    def __init__(self, code: str = "", kept: dict[str, str] | None = None) -> None:
        self._code, self._kept = code, kept or {}
        self.used: dict[str, str] = {}

    def find(self, key: object) -> Any:
        """The part if it is kept, else None."""
        return self.get(key, list) if fingerprint(self._code, key) in self._kept else None

    def get(self, key: object, compute: Callable[[], Value]) -> Value:
        name = fingerprint(self._code, key)
        if name not in self._kept:
            self._kept[name] = json.dumps(compute(), default=lambda scalar: scalar.item())
        self.used[name] = self._kept[name]
        return cast(Value, json.loads(self.used[name]))


@contextmanager
def kept_parts(build: Build, asset: str) -> Iterator[Parts]:
    """The parts of the asset's last build, which give way to this one's. Damaged ones are computed again."""
    file, kept = (build.store.variant_root(asset) or build.store.home.cache) / "parts" / f"{asset}.parquet", {}
    with suppress(OSError, ValueError):
        if build.draft.reuses:
            kept = dict(
                zip(*pq.ParquetFile(file, page_checksum_verification=True).read().to_pydict().values(), strict=True)
            )
    yield (parts := Parts(build.code, kept))
    write_parquet(file, SCHEMA, pa.table([list(parts.used), list(parts.used.values())], SCHEMA.names))


def array_digest(*arrays: NDArray[Any]) -> str:
    digest = xxh3_128(repr([(each.shape, each.dtype.str) for each in arrays]).encode())
    for each in arrays:
        digest.update(np.ascontiguousarray(each).data)
    return digest.hexdigest()
