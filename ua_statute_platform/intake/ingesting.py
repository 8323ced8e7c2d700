"""Taking decisions, dumps, texts, edge lists and statute texts into a home."""

import os
import shutil
from collections import Counter, deque
from collections.abc import Collection, Generator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..errors import InputError
from ..progress import progress
from ..sources.chunks import Rejection
from ..sources.dictionaries import Dictionary
from ..sources.files import files_under
from ..sources.hub import HubDataset, is_on_hub
from ..sources.inputs import Decisions, Edges, Inputs, Item, Rows, Skipped, UnreadableFile, each_input, read_inputs
from ..sources.settings import HubSettings, InputSettings
from ..store.configuration import Settings
from ..store.home import Home, HomePath
from ..store.settings import MachineSettings
from .damage import DamagedIntakeError
from .dictionaries import DumpDictionaries
from .edge_lists import EdgeSpool
from .inbox_files import erase_from_inbox, inbox_files
from .manifest import TextCoverage
from .paths import IntakePaths
from .rejected_rows import RejectedRows
from .remnants import erase_remnants
from .transaction import Transaction, transaction

_CHUNKS_AHEAD = 4


@dataclass(frozen=True)
class IngestReport:
    """The first five count rows of decisions and of statute articles; all the edges of a decision count as one."""

    added: int = 0
    """New decisions, and the text or the metadata that a decision lacked."""
    replaced: int = 0
    unchanged: int = 0
    """The same as what was held, or older."""
    withdrawn: int = 0
    rejected: int = 0
    articles: int = 0
    """How many of those counted are statute articles."""
    first_rejected: tuple[Rejection, ...] = ()
    rejected_file: Path | None = None
    """Where all the rejected rows are kept."""
    left: tuple[Skipped | UnreadableFile, ...] = ()
    """The files that were not taken."""
    notices: tuple[str, ...] = ()
    """What to know of how files were read, such as a `status` of 0 that withdrew nothing."""
    names: int = 0
    """The entries that were read from a dump's dictionaries."""


class IncompleteIngestError(InputError):
    """Some file could not be read. The others were taken, as `report` says."""

    def __init__(self, message: str, report: IngestReport) -> None:
        super().__init__(message)
        self.report = report


def ingest(inputs: Inputs, home: HomePath = None, settings: Mapping[str, Any] | None = None) -> IngestReport:
    """Store decisions, register dumps, texts, edge lists and statute texts in a home, and carry out withdrawals.

    It is safe to interrupt and to repeat. Ingests into one home take turns; builds do not wait for them.

    Args:
        inputs: A path to a file, folder or zip; `hf://datasets/OWNER/NAME`; an Arrow or pandas table; or an iterable
            of these.
        home: The home's folder, which is set up if it is new.
        settings: Values that go before those of `settings.toml`.

    Returns:
        The counts of rows. If a file cannot be read, IncompleteIngestError is raised after the others are taken.

    Example:
        >>> ua.ingest(pa.table({"doc_id": [7], "date": ["2024-03-01"], "text": ["ст. 625 ЦК"]}), "my-home").added
        1
    """
    inputs = each_input(inputs)
    size = _size_on_disk(inputs)
    home = Home.create(home)
    report = take_in(inputs, home, settings, size)
    if report.withdrawn:
        with home.lock("inbox"):
            erase_from_inbox(home, inbox_files(home))
    failures = [each.message for each in report.left if isinstance(each, UnreadableFile)]
    if failures:
        more = f" (and {len(failures) - 1} more files could not be read)" if failures[1:] else ""
        raise IncompleteIngestError(failures[0] + more, report)
    if not report.added + report.replaced + report.unchanged + report.withdrawn:
        if report.rejected:
            raise IncompleteIngestError(f"nothing could be read: {report.first_rejected[0]}", report)
        if size is not None and not report.names:
            reason = report.left[0].message if report.left else "there are no rows"
            raise IncompleteIngestError(f"nothing to ingest in {', '.join(map(str, inputs))[:200]}: {reason}", report)
    return report


def take_in(
    inputs: Inputs, home: Home, settings: Mapping[str, Any] | None, size: int | None = None, *, from_inbox: bool = False
) -> IngestReport:
    """`ingest`, except that files which cannot be read are only reported.

    With `from_inbox` the files are about to be deleted, so a text that is not stored is kept as a rejected row.
    """
    chosen = home.settings(settings)
    # While this folder exists an ingest is under way, or was cut short and may have left a withdrawal half done.
    scratch = IntakePaths(home).scratch
    with progress("Ingesting", size or None) as advance, transaction(home) as changes:
        if scratch.exists():
            erase_remnants(home)
            shutil.rmtree(scratch)
        scratch.mkdir(parents=True)
        try:
            rejected = RejectedRows(scratch / "rejected.jsonl", only_copy=from_inbox)
            changes.on_outranked = rejected.add_outranked if from_inbox else None
            router = _Router(home, chosen, changes, EdgeSpool(scratch), rejected)
            items = read_inputs(
                _downloaded(inputs, scratch, chosen), chosen.of(InputSettings), advance, ids_needed=from_inbox
            )
            # A caller's own iterator stays on the caller's thread.
            with closing(_read_ahead(items) if size and not any(map(is_on_hub, inputs)) else items) as stream:
                for item in stream:
                    router.take(item)
            report = router.finish()
        except BaseException:
            shutil.rmtree(scratch / "hub", ignore_errors=True)
            for file in scratch.glob("*.*"):
                file.unlink()
            raise
        if report.withdrawn or report.rejected:
            erase_remnants(home)
        shutil.rmtree(scratch)
    return report


def mark_coverage(home: Home, years: Mapping[int, TextCoverage]) -> None:
    """Limit each of the years to its sample, or lift the limit, and note its share of dead addresses."""
    with transaction(home) as changes:
        for year, coverage in years.items():
            changes.set_coverage(year, coverage)
        changes.commit()


class _Router:
    """Sends each item of one ingest where it belongs."""

    def __init__(
        self, home: Home, settings: Settings, changes: Transaction, edges: EdgeSpool, rejected: RejectedRows
    ) -> None:
        self._home, self._settings, self._changes = home, settings, changes
        self._edges, self._rejected, self._dictionaries = edges, rejected, DumpDictionaries()
        self._articles: Counter[str] = Counter()
        self._left: list[Skipped | UnreadableFile] = []
        self._notices: dict[str, None] = {}
        self._file = ""
        self._unreadable: Rejection | None = None
        """The first rejected row of a table of which no row has been read."""

    def take(self, item: Item) -> None:
        if isinstance(item, UnreadableFile):
            self._fail(item)
        elif isinstance(item, Skipped):
            self._left.append(item)
        elif isinstance(item, Dictionary):
            self._dictionaries.add(item)
        elif not (self._left and isinstance(last := self._left[-1], UnreadableFile) and last.file == item.chunk.file):
            self._take_rows(item)

    def finish(self) -> IngestReport:
        self._end_file()
        for rows in self._edges.decisions(self._settings.of(MachineSettings)):
            self._changes.add("the edge list", rows, "edges")
        dictionaries = self._dictionaries.by_year()
        for year, rows in dictionaries:
            self._changes.add_dictionaries(year, rows)
        self._changes.commit()
        counts = self._changes.outcomes + self._articles
        return IngestReport(
            counts["added"],
            counts["replaced"],
            counts["unchanged"],
            counts["withdrawn"],
            self._rejected.count,
            self._articles.total(),
            tuple(self._rejected.examples),
            self._rejected.publish(self._home),
            tuple(self._left),
            tuple(self._notices),
            sum(rows.num_rows for _, rows in dictionaries),
        )

    def _take_rows(self, item: Rows) -> None:
        chunk = item.chunk
        if chunk.file != self._file:
            self._end_file()
            self._file, self._unreadable = chunk.file, next(iter(chunk.rejected), None)
        self._rejected.add(chunk.file, chunk.rejected)
        self._notices |= dict.fromkeys(chunk.notices)
        self._left += [Skipped(each.file, str(each)) for each in chunk.rejected if each.line is None]
        if not chunk.rows.num_rows:
            return
        self._unreadable = None
        try:
            if isinstance(item, Decisions):
                self._changes.add(chunk.file, chunk.rows)
                self._dictionaries.note_listing(chunk.file, chunk.rows)
            elif isinstance(item, Edges):
                marked = "synthetic" in chunk.rows.column_names
                self._changes.refuse_mixing(chunk.file, chunk.rows["synthetic"] if marked else pa.array([False]))
                self._edges.add(chunk.file, chunk.rows)
            else:
                self._articles += self._changes.add_statutes(chunk.rows)
        except DamagedIntakeError:
            raise
        except InputError as error:
            self._fail(UnreadableFile(chunk.file, str(error)))

    def _end_file(self) -> None:
        if self._unreadable and self._unreadable.line:
            self._fail(UnreadableFile(self._file, f"no row can be read: {self._unreadable}"))

    def _fail(self, failure: UnreadableFile) -> None:
        self._left.append(failure)
        if failure.file == self._file:
            self._unreadable = None
            for holder in (self._changes, self._edges, self._rejected):
                holder.abandon(failure.file)


def _downloaded(inputs: Inputs, scratch: Path, settings: Settings) -> Iterator[Any]:
    """The inputs, with the files of a data set on the hub in place of its address."""
    for given in each_input(inputs):
        if is_on_hub(given):
            dataset = HubDataset.at(given, settings.of(HubSettings).hub_url)
            yield from dataset.one_file_at_a_time(scratch / "hub" / dataset.name)
        else:
            yield given


def _read_ahead(items: Iterator[Item]) -> Generator[Item, None, None]:
    """Files are parsed on a second thread while what came before is committed."""
    reader = ThreadPoolExecutor(1)
    try:
        coming = deque(reader.submit(next, items, None) for _ in range(_CHUNKS_AHEAD))
        while item := coming.popleft().result():
            coming.append(reader.submit(next, items, None))
            yield item
    finally:
        reader.shutdown(cancel_futures=True)


def _size_on_disk(inputs: Inputs) -> int | None:
    """None unless all are paths. A path that does not exist is refused before a home is made."""
    if not isinstance(inputs, Collection) or not all(isinstance(each, str | os.PathLike) for each in inputs):
        return None
    local = (Path(each) for each in inputs if not is_on_hub(each))
    return sum(file.stat().st_size for path in local for file in files_under(path) if file.is_file())
