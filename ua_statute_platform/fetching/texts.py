"""`fetch texts`: the texts of the listed decisions, or of a sample. They go from memory straight to intake."""

import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import InputError
from ..intake.holdings import listed_decisions
from ..intake.ingesting import ingest, mark_sampled
from ..intake.manifest import Manifest
from ..progress import progress
from ..store.engine import connect
from ..store.home import Home, HomePath
from .host import Host
from .record import Request, fetching, with_request
from .sampling import LAST_CUTOFF, Draw, draw
from .settings import FetchSettings
from .text_download import Losses, TextDownloader

BATCH = 2000
"""Texts for one ingest, and so the most that a killed process loses."""

COLUMNS = ["year", "listed", "chosen", "downloaded", "missing", "failed", "reason"]


def fetch_texts(
    years: Collection[int] | None = None,
    sample: int | None = None,
    home: HomePath = None,
    settings: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Download and ingest the texts that the listed decisions lack.

    Args:
        years: Years of adjudication; by default all from `first_year`.
        sample: Only this many decisions a year, drawn the same way for everyone; by default all.
        home: The home's folder.
        settings: Values that go before those of `settings.toml`.

    Returns:
        A row a year. `missing` addresses gave no decision and `failed` ones met a server's trouble, mostly for
        `reason`; the next call tries both again.

    Example:
        >>> ua.fetch_texts([2024], sample=100, home="my-home")
    """
    if sample is not None and sample < 1:
        raise InputError(f"a sample has at least one decision, not {sample}")
    place = Home.locate(home)
    chosen = place.settings(settings).of(FetchSettings)
    request = Request.of(chosen.years if years is None else years, sample)
    if not place.exists or set(request.years).isdisjoint(Manifest.load(place).years()):
        raise InputError(f"{place.root} lists no decisions of these years: start with `ua-statute fetch register`")
    with fetching(place) as record:
        record.text_requests = with_request(record.text_requests, request)
        record.addresses["register_url"] = chosen.register_url
        record.save(place)
        return take_texts(dict.fromkeys(request.years, sample), place, chosen)


def take_texts(samples: Mapping[int, int | None], home: Home, settings: FetchSettings) -> pd.DataFrame:
    with (
        _draws(samples, home, settings) as draws,
        closing(Host(settings.register_url, settings, settings.requests_per_second)) as register,
    ):
        total = sum(drawn.queued for drawn in draws.values())
        with progress(f"{total:,} texts", total) as advance:
            downloader = TextDownloader(register, settings, advance)
            rows = [_take_year(year, drawn, downloader, home, settings) for year, drawn in draws.items()]
    return pd.DataFrame(rows, columns=COLUMNS)


@contextmanager
def _draws(samples: Mapping[int, int | None], home: Home, settings: FetchSettings) -> Iterator[dict[int, Draw]]:
    """Every year is drawn before any is downloaded, so that the estimate covers them all."""
    folder = home.scratch / "fetch"
    years = [year for year in Manifest.load(home).years() if year in samples]
    draws = {}
    try:
        with connect(home.scratch, settings) as sql, progress("Choosing decisions", len(years)) as advance:
            for year in sorted(years):
                draws[year] = draw(sql, listed_decisions(home, year), samples[year], folder / f"{year}.parquet")
                advance(1)
        yield draws
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _take_year(year: int, drawn: Draw, downloader: TextDownloader, home: Home, settings: FetchSettings) -> list[object]:
    losses, downloaded = Losses(), 0
    if drawn.queued:
        # Until a whole year has been gone through, what is held of it is a sample too.
        mark_sampled(home, year, drawn.cutoff or LAST_CUTOFF)
    with pq.ParquetFile(drawn.queue) as queue:
        for batch in queue.iter_batches(BATCH):
            texts: dict[int, str] = {}
            try:
                downloader.download(batch["doc_url"].to_pylist(), texts, losses)
            finally:
                if arrived := sorted(texts):
                    rows = pa.table(batch).select(["doc_id", "date_publ"]).take(arrived)
                    rows = rows.append_column("text", pa.array(map(texts.get, arrived), pa.string()))
                    ingest(rows, home, settings.model_dump())
            downloaded += len(texts)
    mark_sampled(home, year, drawn.cutoff)
    reasons = (losses.failed or losses.missing).most_common(1)
    lost = losses.missing.total(), losses.failed.total()
    return [year, drawn.listed, drawn.chosen, downloaded, *lost, reasons[0][0] if reasons else ""]
