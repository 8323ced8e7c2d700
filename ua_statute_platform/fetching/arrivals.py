"""Downloaded texts on their way into the intake. They wait in memory, so that no copy of one lies on disk."""

import time
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from ..intake.ingesting import ingest, mark_coverage
from ..intake.manifest import Manifest
from ..store.home import Home
from .sampling import Listed, YearDraw
from .settings import FetchSettings

MOST_WAITING = 20_000
SHORTEST_WAIT_SECONDS = 2
WAIT_PER_INGEST = 10
"""An ingest rewrites the ledger of each year in it, so the next one waits this many times as long as it took."""
LISTED_PER_INGEST = 2_000_000

_ROWS = pa.schema(
    {"doc_id": pa.string(), "date_publ": pa.timestamp("ms"), "text": pa.string(), "synthetic": pa.bool_()}
)


class Arrivals:
    def __init__(self, home: Home, settings: FetchSettings) -> None:
        self._home, self._settings = home, settings
        self._synthetic = bool(Manifest.load(home).synthetic)
        self._waiting: dict[YearDraw, list[dict[str, Any]]] = {}
        self._due = time.monotonic() + SHORTEST_WAIT_SECONDS

    def add(self, draw: YearDraw, decision: Listed, text: str) -> None:
        row = (decision.doc_id, decision.date_publ, text, self._synthetic)
        self._waiting.setdefault(draw, []).append(dict(zip(_ROWS.names, row, strict=True)))

    def store_if_due(self) -> None:
        """Store the years with the most texts waiting, as many as one quick ingest can take."""
        if (started := time.monotonic()) < self._due and sum(map(len, self._waiting.values())) < MOST_WAITING:
            return
        chosen: list[YearDraw] = []
        for draw in sorted(self._waiting, key=lambda draw: -len(self._waiting[draw])):
            if sum(each.held.listed for each in chosen) < LISTED_PER_INGEST:
                chosen.append(draw)
        self.store(chosen, finished=False)
        self._due = time.monotonic() + max(WAIT_PER_INGEST * (time.monotonic() - started), SHORTEST_WAIT_SECONDS)

    def store(self, draws: Sequence[YearDraw], finished: bool) -> None:
        rows = [row for draw in draws for row in self._waiting.get(draw, ())]
        # Marked first: whatever is held of a year that was not gone through is a sample.
        if rows or not finished:
            begun = (draw for draw in draws if draw in self._waiting)
            mark_coverage(self._home, {draw.year: draw.coverage(finished=False) for draw in begun})
        if rows:
            ingest(pa.Table.from_pylist(rows, _ROWS), self._home, self._settings.model_dump())
        for draw in draws:
            self._waiting.pop(draw, None)
            draw.outcomes.add(draw.noted)
            draw.noted = []
        if finished:
            mark_coverage(self._home, {draw.year: draw.coverage(finished=True) for draw in draws})
