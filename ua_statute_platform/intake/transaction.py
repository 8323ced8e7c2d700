"""Changing the intake so that a crash at any moment leaves it whole.

New files are written first, under names that nothing refers to. Replacing the manifest commits them. `collect_garbage`
then deletes what is no longer referred to; the next ingest starts with it too.
"""

import filecmp
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError
from ..store.home import Home
from .batches import BATCH_BYTES, BATCH_ROWS, BATCH_THREADS, digests, read_batch, write_batch
from .damage import DamagedIntakeError
from .dictionaries import merge_dictionaries
from .edge_lists import cite_foreign_law
from .garbage import collect_garbage, write_erasure_list
from .ledger import look_up, rewrite
from .manifest import Manifest, TextCoverage
from .migration import migrated
from .paths import IntakePaths
from .statutes import merge_statutes
from .versions import ARRIVAL, BODY, merge, stored_bodies

COMMIT_ROWS, COMMIT_BATCHES = 500_000, 64


class Transaction:
    """Takes rows of decisions and commits them a few hundred thousand at a time."""

    def __init__(self, home: Home, manifest: Manifest, writers: ThreadPoolExecutor) -> None:
        self.outcomes: Counter[str] = Counter()
        self.manifest = self._committed = manifest
        self.on_outranked: Callable[[str, pa.Table], None] | None = None
        """Is given a file's name, and the `doc_id` and `body` of its texts that lost to another version."""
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
            foreign=cite_foreign_law(pl.Series(rows["text"])) if content == "edges" else pl.lit(None, pl.Boolean),
        )
        self._arrived.append((file, arrival.select(ARRIVAL.names())))
        self._waiting += rows.num_rows
        if self._filled >= BATCH_BYTES:
            self._close_batch()
        if self._waiting >= COMMIT_ROWS or self._batch - self.manifest.batches >= COMMIT_BATCHES:
            self.commit()

    def add_statutes(self, rows: pa.Table) -> Counter[str]:
        """Take STATUTE_ROWS, and count the articles `added`, `replaced` and `unchanged`."""
        statutes, counts = merge_statutes(self._home, self.manifest.statutes, rows)
        self.manifest = replace(self.manifest, statutes=statutes)
        return counts

    def add_dictionaries(self, year: int, rows: pa.Table) -> None:
        listed = merge_dictionaries(self._home, self.manifest.dictionaries, year, rows)
        self.manifest = replace(self.manifest, dictionaries=listed)

    def set_coverage(self, year: int, coverage: TextCoverage) -> None:
        samples = self.manifest.samples | {str(year): coverage.cutoff or ""}
        dead = self.manifest.dead_shares | {str(year): round(coverage.dead / max(coverage.addresses, 1), 3)}
        self.manifest = replace(
            self.manifest,
            samples={each: cutoff for each, cutoff in samples.items() if cutoff},
            dead_shares={each: share for each, share in dead.items() if share},
        )

    def abandon(self, file: str) -> None:
        """Forget the uncommitted rows of a file that turned out to be damaged."""
        while self._arrived and self._arrived[-1][0] == file:
            self._abandoned.append(self._arrived.pop()[1])

    def commit(self) -> None:
        stored_any = bool(self._arrived or self._abandoned)
        if stored_any:
            self._merge_arrivals()
        # Only a decision that is really stored settles whether the home is synthetic.
        manifest = self.manifest if self.manifest.segments else replace(self.manifest, synthetic=None)
        if manifest != self._committed:
            manifest.committed(self._home)
        if manifest != self._committed or stored_any:
            self._committed = collect_garbage(self._home)
            self.manifest = replace(self._committed, synthetic=self.manifest.synthetic)
        self._arrived, self._abandoned, self._waiting, self._batch = [], [], 0, self.manifest.batches

    def _merge_arrivals(self) -> None:
        """Write the batches, segments and erasure list, and put them in the manifest that is to be committed."""
        home = self._home
        self._close_batch()
        arrived = pl.concat([ARRIVAL.to_frame(), *(rows for _, rows in self._arrived)])
        held, found = look_up(home, self.manifest.segments, arrived["doc_id"])
        restored = self._restored(held, arrived)
        merged = merge(_updated(held, restored), arrived)
        changed = _updated(restored, merged.changed)
        superseded = stored_bodies(held.join(changed, on="doc_id", how="semi"))
        stored = pl.concat([rows.select(BODY) for rows in (superseded, arrived, *self._abandoned)]).drop_nulls()
        self._finish_writing()
        if self.on_outranked:
            self._report_outranked(_updated(held, changed), self.on_outranked)
        if len(changed):
            erasure = write_erasure_list(home, stored.join(stored_bodies(changed), on=BODY, how="anti").unique())
            segments = rewrite(home, self.manifest.segments, found, changed)
            self.manifest = replace(self.manifest, segments=segments, batches=self._batch, erasure=erasure)
        self.outcomes += merged.outcomes
        only_restored = len(changed) - len(merged.changed)
        self.outcomes.update(added=only_restored, unchanged=-only_restored)

    def _restored(self, held: pl.DataFrame, arrived: pl.DataFrame) -> pl.DataFrame:
        """The held rows whose text or edges have come again and are damaged where they lie, pointed at the new copy."""
        offered = arrived.select("doc_id", "digest", copy="batch").drop_nulls()
        again = stored_bodies(held).join(offered.unique(["doc_id", "digest"], keep="first"), on=["doc_id", "digest"])
        if len(again):
            self._finish_writing()
        damaged = [rows for _, rows in again.group_by("batch") if not _still_stored(IntakePaths(self._home), rows)]
        if not damaged:
            return held.clear()
        # The old copies then go on the erasure list, and erasing them clears the damage away.
        moves = pl.concat(damaged)
        return held.join(moves, on="doc_id", how="semi").with_columns(
            pl.col(digest).replace_strict(moves["digest"], moves["copy"], default=pl.col(batch)).alias(batch)
            for digest, batch in (("digest", "batch"), ("edges_digest", "edges_batch"))
        )

    def _finish_writing(self) -> None:
        while self._writing:
            self._writing.popleft().result()

    def _report_outranked(self, standing: pl.DataFrame, report: Callable[[str, pa.Table], None]) -> None:
        """A text of a decision that has none now was withdrawn, and must not be kept."""
        texts = standing.filter(pl.col("content") == "text").select("doc_id", standing="digest")
        for file, rows in self._arrived:
            rivals = rows.filter(pl.col("content") == "text").join(texts, on="doc_id")
            for (batch,), lost in rivals.filter(pl.col("digest") != pl.col("standing")).group_by("batch"):
                report(file, read_batch(IntakePaths(self._home).batch(batch), lost["digest"].to_numpy()))

    def _close_batch(self) -> None:
        if not self._bodies:
            return
        while len(self._writing) >= BATCH_THREADS:
            self._writing.popleft().result()
        self._writing.append(self._writers.submit(_store, IntakePaths(self._home).batch(self._batch), self._bodies))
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
        manifest = migrated(home)
        try:
            with ThreadPoolExecutor(BATCH_THREADS) as writers:
                yield Transaction(home, manifest, writers)
        except BaseException:
            collect_garbage(home)
            raise


def _still_stored(paths: IntakePaths, rows: pl.DataFrame) -> bool:
    """Whether these rows of one `batch` are sound. The same file again gives the same bytes, which is quick to see."""
    old, copies = paths.batch(rows["batch"][0]), rows["copy"].unique()
    if old.exists() and len(copies) == 1 and filecmp.cmp(old, paths.batch(copies[0]), shallow=False):
        return True
    with suppress(DamagedIntakeError):
        return read_batch(old, rows["digest"].to_numpy()) is not None
    return False


def _updated(rows: pl.DataFrame, newer: pl.DataFrame) -> pl.DataFrame:
    kept = rows.join(newer, on="doc_id", how="anti") if len(rows) and len(newer) else rows
    return pl.concat([kept, newer])


def _store(path: Path, bodies: list[pa.Table]) -> None:
    """A year's texts lie together, since extraction reads a year at a time."""
    rows = pa.concat_tables(bodies)
    order = np.sort(np.unique(rows["digest"].to_numpy(), return_index=True)[1])
    order = order[np.argsort(pc.year(rows["date"]).fill_null(0).to_numpy()[order], kind="stable")]
    write_batch(path, rows if np.array_equal(order, np.arange(rows.num_rows)) else rows.take(order))
