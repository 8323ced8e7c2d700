"""Changing the intake so that a crash at any moment leaves it whole.

New batches and segments are written first, under names that nothing refers to. Replacing the manifest commits them.
`settle` then deletes what is no longer referred to; it is safe to repeat, and the next ingest starts with it.
"""

import os
import shutil
import uuid
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from ..cores import CORES
from ..errors import InputError
from ..store.files import UNFINISHED, write_parquet
from ..store.home import Home
from .batches import BATCH_BYTES, BATCH_ROWS, batch_file, batch_folder, digests, erase, write_batch
from .ledger import look_up, rewrite
from .manifest import Manifest, ledger_folder
from .versions import ARRIVAL, merge

COMMIT_ROWS, COMMIT_BATCHES = 500_000, 64
_WRITERS = min(4, CORES)
_ERASURE = pa.schema({"batch": pa.int32(), "digest": pa.uint64()})


class Transaction:
    """Takes rows of decisions and commits them a few hundred thousand at a time."""

    def __init__(self, home: Home, writers: ThreadPoolExecutor) -> None:
        self.outcomes: Counter[str] = Counter()
        self.manifest = Manifest.load(home)
        self._home, self._writers = home, writers
        self._batch = self.manifest.batches
        self._bodies: list[pa.Table] = []
        self._filled = self._waiting = 0
        self._writing: deque[Future[None]] = deque()
        self._arrived: list[tuple[str, pl.DataFrame]] = []
        self._abandoned: list[pl.DataFrame] = []

    def add(self, file: str, rows: pa.Table, content: str = "text") -> None:
        """Rows as DECISION_ROWS; `content` says what their `text` is."""
        self.refuse_mixing(file, rows["synthetic"].filter(pc.invert(rows["withdrawn"])))
        has_body = pc.and_not(rows["text"].is_valid(), rows["withdrawn"])
        bodies = rows.select(["doc_id", "adjudication_date", "text"]).rename_columns(["doc_id", "date", "body"])
        bodies = bodies if pc.all(has_body).as_py() else bodies.filter(has_body)
        digest = np.zeros(rows.num_rows, np.uint64)
        if bodies.num_rows:
            digest[has_body.to_numpy()] = made = digests(bodies["doc_id"], bodies["body"])
            self._bodies.append(bodies.append_column("digest", pa.array(made)))
            self._filled += max(bodies.nbytes, bodies.num_rows * BATCH_BYTES // BATCH_ROWS)
        with_body = pl.when(pl.Series(has_body))
        # Copied, since a column that came through Arrow's C interface keeps its whole table alive, texts and all.
        metadata = rows.drop_columns("text").take(np.arange(rows.num_rows))
        arrival = pl.DataFrame(metadata).with_columns(
            content=with_body.then(pl.lit(content)),
            digest=with_body.then(pl.Series(digest)),
            batch=with_body.then(pl.lit(self._batch, pl.Int32)),
        )
        self._arrived.append((file, arrival.select(ARRIVAL.names())))
        self._waiting += rows.num_rows
        if self._filled >= BATCH_BYTES:
            self._close_batch()
        if self._waiting >= COMMIT_ROWS or self._batch - self.manifest.batches >= COMMIT_BATCHES:
            self.commit()

    def abandon(self, file: str) -> None:
        """Forget the uncommitted rows of a file that turned out to be damaged."""
        while self._arrived and self._arrived[-1][0] == file:
            self._abandoned.append(self._arrived.pop()[1])

    def commit(self) -> None:
        if not self._arrived and not self._abandoned:
            return
        home = self._home
        self._close_batch()
        arrived = pl.concat([ARRIVAL.to_frame(), *(rows for _, rows in self._arrived)])
        held, found = look_up(home, self.manifest.segments, arrived["doc_id"])
        merged = merge(held, arrived)
        superseded = held.join(merged.changed, on="doc_id", how="semi")
        stored = pl.concat([rows.select(_ERASURE.names) for rows in (superseded, arrived, *self._abandoned)])
        unwanted = stored.drop_nulls().join(merged.changed, on=_ERASURE.names, how="anti")
        while self._writing:
            self._writing.popleft().result()
        if len(merged.changed):
            erasure = f"erase-{uuid.uuid4().hex}.parquet" if len(unwanted) else None
            if erasure:
                write_parquet(ledger_folder(home) / erasure, _ERASURE, unwanted.to_arrow())
            segments = rewrite(home, self.manifest.segments, found, merged.changed)
            self.manifest = replace(self.manifest, segments=segments, batches=self._batch, erasure=erasure)
            self.manifest.save(home)
        settle(home)
        self.outcomes += merged.outcomes
        self._arrived, self._abandoned, self._waiting, self._batch = [], [], 0, self.manifest.batches

    def _close_batch(self) -> None:
        if not self._bodies:
            return
        while len(self._writing) >= _WRITERS:
            self._writing.popleft().result()
        self._writing.append(self._writers.submit(_store, batch_file(self._home, self._batch), self._bodies))
        self._bodies, self._filled, self._batch = [], 0, self._batch + 1

    def refuse_mixing(self, file: str, synthetic: pa.Array) -> None:
        kinds = set(map(bool, synthetic.unique().to_pylist()))
        if len(kinds | {self.manifest.synthetic} - {None}) > 1:
            raise InputError(f"{file} would mix synthetic and real decisions in one home: give it another --home")
        if kinds:
            self.manifest = replace(self.manifest, synthetic=kinds.pop())


@contextmanager
def transaction(home: Home) -> Iterator[Transaction]:
    """One at a time in a home. What was not committed when the block ends is deleted."""
    with home.lock("intake"):
        settle(home)
        try:
            with ThreadPoolExecutor(_WRITERS) as writers:
                yield Transaction(home, writers)
        finally:
            settle(home)


def settle(home: Home) -> None:
    """Delete all that the manifest does not refer to, and erase what it lists. The caller holds the lock."""
    manifest = Manifest.load(home)
    kept = {f"{segment.name}.parquet" for segment in manifest.segments} | {manifest.erasure}
    uncommitted = batch_file(home, manifest.batches).name
    for file in _files(ledger_folder(home)):
        if file.name not in kept:
            Path(file).unlink()
    for file in _files(batch_folder(home)):
        if file.name >= uncommitted or file.name.endswith(UNFINISHED):
            Path(file).unlink()
    for leftover in home.intake.glob(f".*{UNFINISHED}"):
        leftover.unlink()
    if manifest.erasure and (erasure := ledger_folder(home) / manifest.erasure).exists():
        by_batch = pl.read_parquet(erasure.read_bytes()).group_by("batch").agg("digest")
        files = [batch_file(home, number) for number in by_batch["batch"]]
        with ThreadPoolExecutor(_WRITERS) as writers:
            list(writers.map(erase, files, (unwanted.to_numpy() for unwanted in by_batch["digest"])))
        shutil.rmtree(home.cache / "texts", ignore_errors=True)
        erasure.unlink()


def _files(folder: Path) -> list[os.DirEntry[str]]:
    return list(os.scandir(folder)) if folder.exists() else []


def _store(path: Path, bodies: list[pa.Table]) -> None:
    """A year's texts lie together, since extraction reads a year at a time."""
    rows = pa.concat_tables(bodies)
    order = np.sort(np.unique(rows["digest"].to_numpy(), return_index=True)[1])
    order = order[np.argsort(pc.year(rows["date"]).fill_null(0).to_numpy()[order], kind="stable")]
    write_batch(path, rows if np.array_equal(order, np.arange(rows.num_rows)) else rows.take(order))
