"""`fetch register`: the yearly dumps, which list the decisions but hold no texts."""

import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

import pandas as pd

from ..errors import InputError
from ..intake.damage import DamagedIntakeError
from ..intake.ingesting import ingest
from ..store.home import Home, HomePath
from ..store.settings import running_year
from .forecast import Tell, forecast, silent
from .host import ForbiddenError, Host, UnavailableError
from .portal import Dump, download_dump, find_dump, known_ids
from .record import FetchRecord, Request, fetching, with_request
from .settings import FetchSettings

UNPUBLISHED = "not published"
USUAL_MB, MB_PER_SECOND = 200, 2
"""For the forecast: a dump whose size the portal does not state, and downloading and ingesting together."""
COUNTS = ("added", "replaced", "withdrawn", "rejected")


def fetch_register(
    years: Collection[int] | None = None,
    home: HomePath = None,
    settings: Mapping[str, Any] | None = None,
    *,
    dry_run: bool = False,
    tell: Tell = silent,
) -> pd.DataFrame:
    """Download and ingest the register's yearly dumps that are new or have changed.

    Args:
        years: Years of receipt; by default all from `first_year`.
        home: The home's folder.
        settings: Values that go before those of `settings.toml`.
        dry_run: Only ask the portal what it has, and tell the cost.
        tell: Is told the cost beforehand.

    Returns:
        A row a dump: whether it was downloaded, and how many rows it added, replaced, withdrew and had rejected.

    Example:
        >>> ua.fetch_register([2024], "my-home")
    """
    place = Home.create(home)
    chosen = place.settings(settings).of(FetchSettings)
    request = Request.of(chosen.years if years is None else years)
    with fetching(place) as record:
        record.dump_requests = with_request(record.dump_requests, request)
        record.addresses["portal_url"] = chosen.portal_url
        report = take_dumps(request.covered(), place, chosen, record, tell, dry_run)
    absent = report.year[report.dump == UNPUBLISHED].tolist()
    # The running year's first dump comes some days into January.
    if absent and (absent != [running_year()] or len(report) == 1):
        others = "; the other years were taken" if len(absent) < len(report) else ""
        raise InputError(f"{chosen.portal_url} lists no dump for {', '.join(map(str, absent))}{others}")
    return report


def take_dumps(
    years: Iterable[int], home: Home, settings: FetchSettings, record: FetchRecord, tell: Tell, dry_run: bool = False
) -> pd.DataFrame:
    with closing(Host(settings.portal_url, settings, settings.requests_per_second)) as portal:
        dumps = {}
        for year in years:
            with _or_by_hand(year, settings, record):
                dumps[year] = find_dump(portal, year, record.dataset_ids.get(year) or known_ids().get(year))
        new = {year: dump for year, dump in dumps.items() if dump and record.dump_versions.get(year) != dump.version}
        megabytes = sum(dump.size / 1e6 if dump.size else USUAL_MB for dump in new.values())
        tell(forecast("Dumps", len(new), megabytes, megabytes / MB_PER_SECOND))
        rows = {
            year: {"dump": "new" if year in new else "unchanged" if dump else UNPUBLISHED}
            for year, dump in dumps.items()
        }
        counts: dict[int, dict[str, int]] = {}
        for year, dump in () if dry_run else new.items():
            with _or_by_hand(year, settings, record):
                counts[year], rows[year]["dump"] = _take(portal, dump, home, settings), "downloaded"
            record.dump_versions[year] = dump.version
            record.dataset_ids |= {year: dump.dataset_id} if dump.dataset_id else {}
            record.save(home)
    if not dry_run and any(dumps.values()):
        record.save(home)
    table = [{"year": year, **row, **dict.fromkeys(COUNTS, 0), **counts.get(year, {})} for year, row in rows.items()]
    return pd.DataFrame(table, columns=["year", "dump", *COUNTS])


@contextmanager
def _or_by_hand(year: int, settings: FetchSettings, record: FetchRecord) -> Iterator[None]:
    try:
        yield
    except UnavailableError as error:
        dataset = record.dataset_ids.get(year) or known_ids().get(year) or ""
        first = (
            "The portal refuses some servers for good."
            if isinstance(error, ForbiddenError)
            else "The same command goes on."
        )
        raise InputError(
            f"the dump of {year} could not be fetched: {error}\n"
            f"{first} You can also download edrsr_data_{year}.zip yourself, in a browser, from "
            f"{settings.portal_url.rstrip('/')}/dataset/{dataset}, and then run "
            f"`ua-statute ingest edrsr_data_{year}.zip`."
        ) from error


def _take(portal: Host, dump: Dump, home: Home, settings: FetchSettings) -> dict[str, int]:
    folder = home.downloads / dump.name.removesuffix(".zip")
    for superseded in set(folder.glob("*")) - {folder / dump.version}:
        shutil.rmtree(superseded)
    path = download_dump(portal, dump, folder, settings.max_download_mb)
    try:
        report = ingest([path], home, settings.model_dump() | {"columns": ()})
    except DamagedIntakeError:
        raise
    except InputError:
        shutil.rmtree(folder)  # Kept, a damaged download would fail every later call.
        raise
    shutil.rmtree(folder)
    return {name: getattr(report, name) for name in COUNTS}
