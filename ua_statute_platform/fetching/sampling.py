"""Which of a year's decisions to download.

Decisions are put in the order of the MD5 of their ids, which is as good as random and the same for everyone. A sample
is the start of that order, so a larger one contains a smaller, a download that is cut short is a random sample too,
and a renewed dump changes only what it must. The sample reaches as far as it takes to make up for dead addresses.
"""

from collections import deque
from datetime import date, datetime
from typing import NamedTuple

import duckdb
import pyarrow as pa

from ..codes.catalogue import CONSTITUTION
from ..extraction.citations import extract_citations
from ..graph.settings import SnapshotSettings
from ..intake.holdings import LISTED, listed_decisions, read_texts
from ..intake.manifest import Manifest, TextCoverage
from ..store.home import Home
from ..store.store import Store
from .outcomes import DEAD, UNUSABLE, USABLE, Outcomes
from .record import SampleSize

LAST_CUTOFF = "f" * 32
WINDOW = 25_000
"""How many of a year's decisions are put in order at a time."""
JUDGED_AT_ONCE = 1000
USABLE_SHARE = 0.25
"""Until a year's own is known: that of 2024 in the paper."""

_NEXT = """
SELECT md5(doc_id) AS place, doc_id, listed.doc_url, adjudication_date, date_publ, needs_text,
    if(listed.doc_url IS NOT DISTINCT FROM outcomes.doc_url AND (outcome = 'dead') = needs_text, outcome, NULL)
FROM listed LEFT JOIN outcomes USING (doc_id)
WHERE place > $after AND if(needs_text, listed.doc_url IS NOT NULL, $sampled) ORDER BY place LIMIT $window
"""


class Listed(NamedTuple):
    place: str
    doc_id: str
    doc_url: str
    adjudicated: date
    date_publ: datetime | None
    needs_text: bool
    outcome: str | None


class YearDraw:
    """One year's way through that order. `take` gives the next decisions to download, and `settle` hears of each."""

    def __init__(
        self, sql: duckdb.DuckDBPyConnection, home: Home, year: int, size: SampleSize, filters: SnapshotSettings
    ) -> None:
        manifest = Manifest.load(home)
        self.year, self.size, self.held = year, size, manifest.holdings(year)
        self.outcomes = Outcomes(home, year)
        self.noted: list[tuple[str, str | None, str]] = []
        """The outcomes that are not saved yet."""
        self.alive = 0 if size.decisions else self.held.decisions
        self.dead = self.usable = 0
        self._sql, self._home, self._filters = sql, home, filters
        self._earlier_cutoff = manifest.samples.get(str(year), "" if size.decisions else LAST_CUTOFF)
        self._ahead: deque[Listed] = deque()
        self._reached = self._read_to = ""
        self._asked = 0
        self._more = True

    @property
    def chosen(self) -> int:
        """How many decisions count towards the sample's size; of a whole year, all that have a text or an address."""
        return (self.usable if self.size.usable else self.alive) + (
            0 if self.size.decisions else self.dead + self._asked
        )

    def forecast(self) -> int:
        """About how many texts are still to be downloaded, if no more addresses prove dead."""
        if not self.size.decisions:
            self._look_ahead()
            lacking = sum(each.outcome != DEAD for each in self._ahead)
            return max(self.held.listed - self.held.decisions, lacking) if self._more else lacking
        self._pass_settled()
        known = [each.outcome == USABLE for each in self._ahead if each.outcome in (USABLE, UNUSABLE)]
        share = (self.usable + sum(known) + USABLE_SHARE) / (self.alive + len(known) + 1) if self.size.usable else 1
        wanted = round((self.size.decisions - self.chosen) / share)
        living = [each for each in self._ahead if each.outcome != DEAD]
        beyond = min(wanted - len(living), self.held.listed - self.alive - len(living)) if self._more else 0
        return sum(each.needs_text for each in living[:wanted]) + max(beyond, 0)

    def take(self, most: int) -> list[Listed]:
        """Up to that many decisions that need a text, and no more than the sample can hold. Empty when it is done."""
        taken: list[Listed] = []
        while len(taken) < most and self._pass_settled():
            taken.append(self._pop())
            self._asked += 1
        return taken

    def settle(self, decision: Listed, text: str | None, dead: bool) -> None:
        """With neither a text nor a dead address the server failed, and the decision keeps its place in the sample."""
        if dead:
            self._asked -= 1
            self._count(decision, DEAD, new=True)
        elif text is not None:
            self._asked -= 1
            self._count(decision, self._judge(text, decision) if self.size.usable else None, new=True)

    def coverage(self, finished: bool) -> TextCoverage:
        """Until it is finished, the sample keeps its earlier extent. That of a whole year ends with it."""
        if not finished:
            return TextCoverage(max(self._earlier_cutoff, self._reached), self.dead, self.dead + self.alive)
        is_cut = self.size.decisions and self._is_full and self.alive + self._asked < self.held.listed
        return TextCoverage(self._reached if is_cut else None, self.dead, self.dead + self.alive)

    @property
    def _is_full(self) -> bool:
        return self.size.decisions is not None and self.chosen + self._asked >= self.size.decisions

    def _pass_settled(self) -> bool:
        """Count the decisions up to the next that needs a download, and say whether there is one."""
        while not self._is_full and self._look_ahead():
            if (first := self._ahead[0]).needs_text and first.outcome != DEAD:
                return True
            if self.size.usable and first.outcome is None:
                self._judge_held()
            self._count(self._ahead[0], self._pop().outcome)
        return False

    def _pop(self) -> Listed:
        self._reached = self._ahead[0].place
        return self._ahead.popleft()

    def _count(self, decision: Listed, outcome: str | None, new: bool = False) -> None:
        self.dead += outcome == DEAD
        self.alive += outcome != DEAD
        self.usable += outcome == USABLE
        if new and outcome:
            self.noted.append((decision.doc_id, decision.doc_url, outcome))

    def _look_ahead(self) -> bool:
        if not self._ahead and self._more:
            batches = (batch for rows in listed_decisions(self._home, self.year) for batch in rows.to_batches())
            self._sql.register("listed", pa.RecordBatchReader.from_batches(LISTED, batches))
            self.outcomes.latest(self._sql).create_view("outcomes")
            asked = {"after": self._read_to, "sampled": bool(self.size.decisions), "window": WINDOW}
            self._ahead.extend(map(Listed._make, self._sql.execute(_NEXT, asked).fetchall()))
            self._more = len(self._ahead) == WINDOW
            self._read_to = self._ahead[-1].place if self._ahead else self._read_to
        return bool(self._ahead)

    def _judge_held(self) -> None:
        """Find out which of the next texts that are held already can be used."""
        places = range(min(JUDGED_AT_ONCE, len(self._ahead)))
        unjudged = {
            self._ahead[at].doc_id: at for at in places if not (self._ahead[at].needs_text or self._ahead[at].outcome)
        }
        texts = dict(zip(*read_texts(Store(self._home), self.year, unjudged).to_pydict().values(), strict=True))
        for doc_id, at in unjudged.items():
            outcome = self._judge(texts.get(doc_id, ""), self._ahead[at])
            self._ahead[at] = self._ahead[at]._replace(outcome=outcome)
            self.noted.append((doc_id, self._ahead[at].doc_url, outcome))

    def _judge(self, text: str, decision: Listed) -> str:
        cited = {(each.code, each.edition, each.article) for each in extract_citations(text, decision.adjudicated)}
        counted = sum(code != CONSTITUTION or self._filters.include_constitution for code, _, _ in cited)
        return USABLE if self._filters.min_cited <= counted <= self._filters.max_cited else UNUSABLE
