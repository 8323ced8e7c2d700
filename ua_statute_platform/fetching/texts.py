"""`fetch texts`: the texts of the listed decisions, or of a sample, for all years at once."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import closing
from itertools import zip_longest
from typing import Any

import pandas as pd

from ..errors import InputError
from ..graph.settings import SnapshotSettings
from ..intake.manifest import Manifest
from ..progress import progress
from ..store.engine import connect
from ..store.home import Home, HomePath
from .arrivals import Arrivals
from .forecast import Tell, forecast, silent
from .host import BusyError, Host, UnavailableError
from .record import Request, SampleSize, fetching, with_request
from .sampling import YearDraw
from .settings import FetchSettings
from .text_download import Results, TextDownloader

ROUND = 400
"""Addresses that are tried before the samples are topped up."""
MB_PER_TEXT = 0.03
"""A decision of 12 KB, as RTF."""

COLUMNS = ["year", "listed", "chosen", "downloaded", "missing", "failed", "dead_share", "reason"]


def fetch_texts(
    years: Collection[int] | None = None,
    sample: int | None = None,
    home: HomePath = None,
    settings: Mapping[str, Any] | None = None,
    *,
    usable: int | None = None,
    retry_dead: bool = False,
    dry_run: bool = False,
    tell: Tell = silent,
) -> pd.DataFrame:
    """Download and ingest the texts that the listed decisions lack. The years take turns.

    Args:
        years: Years of adjudication; by default all from `first_year`, less those that hold only stragglers.
        sample: Only this many decisions a year, drawn the same way for everyone; by default all.
        home: The home's folder.
        settings: Values that go before those of `settings.toml`.
        usable: In place of `sample`: go on until this many of a year's decisions cite `min_cited` articles.
        retry_dead: Try again the addresses that earlier calls found dead.
        dry_run: Only tell the cost.
        tell: Is told the cost beforehand, and the years that are left out.

    Returns:
        A row a year. `missing` addresses were found dead in this call, mostly for `reason`, and others took their
        place. `failed` ones met a server's trouble, and the next call tries them again.

    Example:
        >>> ua.fetch_texts([2024], sample=100, home="my-home")
    """
    if sample is not None and usable is not None:
        raise InputError("give the size of the sample in decisions or in usable decisions, not both")
    if (count := sample if usable is None else usable) is not None and count < 1:
        raise InputError(f"a sample has at least one decision, not {count}")
    place = Home.locate(home)
    chosen = place.settings(settings)
    own, size = chosen.of(FetchSettings), SampleSize(count, usable is not None)
    request = Request.of(own.years if years is None else years, size, named=years is not None)
    if not place.exists or set(request.years).isdisjoint(Manifest.load(place).years()):
        raise InputError(f"{place.root} lists no decisions of these years: start with `ua-statute fetch register`")
    with fetching(place) as record:
        if not dry_run:
            record.text_requests = with_request(record.text_requests, request)
            record.addresses["register_url"] = own.register_url
            record.save(place)
        return take_texts([request], place, own, chosen.of(SnapshotSettings), tell, retry_dead, dry_run)


def take_texts(
    requests: Sequence[Request],
    home: Home,
    settings: FetchSettings,
    filters: SnapshotSettings,
    tell: Tell = silent,
    retry_dead: bool = False,
    dry_run: bool = False,
) -> pd.DataFrame:
    with connect(home.scratch, settings) as sql:
        sizes = _sizes(requests, Manifest.load(home), tell)
        draws = [YearDraw(sql, home, year, size, filters) for year, size in sizes.items()]
        total = 0
        with progress("Choosing decisions", len(draws)) as advance:
            for draw in draws:
                if retry_dead and not dry_run:
                    draw.outcomes.forget()
                total += draw.forecast()
                advance(1)
        tell(forecast("Texts", total, total * MB_PER_TEXT, total / settings.requests_per_second))
        tally = _Tally()
        if not dry_run:
            with (
                closing(Host(settings.register_url, settings, settings.requests_per_second)) as register,
                progress(f"{total:,} texts", total) as advance,
            ):
                _take_in_turns(draws, TextDownloader(register, settings, advance), Arrivals(home, settings), tally)
    return pd.DataFrame(map(tally.row, draws), columns=COLUMNS)


def _sizes(requests: Sequence[Request], manifest: Manifest, tell: Tell) -> dict[int, SampleSize]:
    """The years that the requests cover, each with the sample size of the latest one."""
    latest = {year: request for request in requests for year in request.covered() if year in manifest.years()}
    named = {year for request in requests if request.named for year in request.years}
    if left_out := [year for year in sorted(latest) if manifest.only_stragglers(year) and year not in named]:
        tell(
            f"Left out, as they hold only stragglers from other years' dumps: {', '.join(map(str, left_out))}. "
            "Fetch their own dumps, or name them with --years."
        )
    return {year: latest[year].size for year in sorted(latest) if year not in left_out}


class _Tally:
    """What this call did in each year."""

    def __init__(self) -> None:
        self.downloaded: Counter[int] = Counter()
        self.missing: dict[int, Counter[str]] = defaultdict(Counter)
        self.failed: dict[int, Counter[str]] = defaultdict(Counter)

    def count(self, year: int, result: str | UnavailableError) -> None:
        if isinstance(result, str):
            self.downloaded[year] += 1
        else:
            (self.failed if isinstance(result, BusyError) else self.missing)[year][str(result)] += 1

    def row(self, draw: YearDraw) -> list[object]:
        missing, failed = self.missing[draw.year], self.failed[draw.year]
        reason = next((why for why, _ in (failed or missing).most_common(1)), "")
        counts = [draw.held.listed, draw.chosen, self.downloaded[draw.year], missing.total(), failed.total()]
        return [draw.year, *counts, draw.dead / max(draw.dead + draw.alive, 1), reason]


def _take_in_turns(draws: Sequence[YearDraw], downloader: TextDownloader, arrivals: Arrivals, tally: _Tally) -> None:
    """Whenever it stops, every year has about as many texts, so a run gives a whole curve that later ones sharpen."""
    active, finished = list(draws), False
    try:
        while taken := {draw: own for draw in active if (own := draw.take(-(-ROUND // len(active))))}:
            active, by_year = list(taken), ([(draw, each) for each in own] for draw, own in taken.items())
            asked = [pair for turn in zip_longest(*by_year) for pair in turn if pair]
            results: Results = {}
            try:
                downloader.download([decision.doc_url for _, decision in asked], results)
            finally:
                for position, result in sorted(results.items()):
                    (draw, decision), text = asked[position], result if isinstance(result, str) else None
                    draw.settle(decision, text, dead=text is None and not isinstance(result, BusyError))
                    tally.count(draw.year, result)
                    if text is not None:
                        arrivals.add(draw, decision, text)
            arrivals.store_if_due()
        finished = True
    finally:
        arrivals.store(draws, finished)
