"""The daily refresh: what the user fetched from the register is kept current, and a fetch of the codes is finished."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from ..graph.settings import SnapshotSettings
from ..store.home import Home, HomePath
from .codes import take_codes
from .dumps import take_dumps
from .forecast import Tell, silent
from .record import AlreadyFetchingError, CodesRequest, FetchRecord, fetching
from .settings import FetchSettings
from .texts import take_texts


class Refreshed(NamedTuple):
    dumps: pd.DataFrame
    texts: pd.DataFrame


def refresh_register(home: HomePath = None, tell: Tell = silent) -> Refreshed | None:
    """Take the new dumps, then the texts, that earlier fetches call for.

    Returns None, having sent nothing, if the user never fetched from the register or is fetching now.
    """
    place = Home.locate(home)
    if not FetchRecord.file(place).exists():
        return None
    try:
        with fetching(place) as record:
            settings, filters = _settings(place, record.addresses), place.settings().of(SnapshotSettings)
            years = sorted({year for request in record.dump_requests for year in request.covered()})
            dumps = take_dumps(years, place, settings, record, tell)
            return Refreshed(dumps, take_texts(record.text_requests, place, settings, filters, tell))
    except AlreadyFetchingError:
        return None


def finish_codes(home: HomePath = None, tell: Tell = silent) -> pd.DataFrame | None:
    """Go on with the last `fetch codes`. Returns None, having sent nothing, if there was none or it is complete."""
    place = Home.locate(home)
    if (request := CodesRequest.load(place)) is None:
        return None
    return take_codes(request, place, _settings(place, {"rada_url": request.rada_url}), tell)


def _settings(home: Home, addresses: Mapping[str, str]) -> FetchSettings:
    """With the addresses last used, unless settings.toml names others."""
    in_file = home.settings().given
    return home.settings({name: url for name, url in addresses.items() if name not in in_file}).of(FetchSettings)
