"""`fetch register`: the yearly dumps, which list the decisions but hold no texts."""

import shutil
from collections.abc import Collection, Iterable, Mapping
from contextlib import closing
from typing import Any

import pandas as pd

from ..errors import InputError
from ..intake.damage import DamagedIntakeError
from ..intake.ingesting import ingest
from ..store.home import Home, HomePath
from ..store.settings import running_year
from .host import Host, UnavailableError
from .portal import Dump, download_dump, find_dump
from .record import FetchRecord, Request, fetching, with_request
from .settings import FetchSettings

UNPUBLISHED = "not published"
COUNTS = ("added", "replaced", "withdrawn", "rejected")


def fetch_register(
    years: Collection[int] | None = None, home: HomePath = None, settings: Mapping[str, Any] | None = None
) -> pd.DataFrame:
    """Download and ingest the register's yearly dumps that are new or have changed.

    Args:
        years: Years of receipt; by default all from `first_year`.
        home: The home's folder.
        settings: Values that go before those of `settings.toml`.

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
        report = take_dumps(request.covered(), place, chosen, record)
    absent = report.year[report.dump == UNPUBLISHED].tolist()
    # The running year's first dump comes some days into January.
    if absent and (absent != [running_year()] or len(report) == 1):
        others = "; the other years were taken" if len(absent) < len(report) else ""
        raise InputError(f"{chosen.portal_url} lists no dump for {', '.join(map(str, absent))}{others}")
    return report


def take_dumps(years: Iterable[int], home: Home, settings: FetchSettings, record: FetchRecord) -> pd.DataFrame:
    rows = []
    with closing(Host(settings.portal_url, settings, settings.requests_per_second)) as portal:
        for year in years:
            try:
                dump = find_dump(portal, year)
                row: dict[str, object] = {"dump": "unchanged" if dump else UNPUBLISHED}
                if dump and record.dump_versions.get(year) != dump.version:
                    row = {"dump": "downloaded", **_take(portal, dump, home, settings)}
            except UnavailableError as error:
                raise InputError(
                    f"the dump of {year} could not be fetched: {error}\n"
                    f"Run the command again to go on, or download edrsr_data_{year}.zip yourself and ingest it."
                ) from error
            if dump:
                record.dump_versions[year] = dump.version
                record.save(home)
            rows.append({"year": year, **dict.fromkeys(COUNTS, 0), **row})
    return pd.DataFrame(rows, columns=["year", "dump", *COUNTS])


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
