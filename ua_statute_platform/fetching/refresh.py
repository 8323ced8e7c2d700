"""The daily refresh: what the user fetched from the register once is kept current."""

from typing import NamedTuple

import pandas as pd

from ..store.home import Home, HomePath
from .dumps import take_dumps
from .record import AlreadyFetchingError, FetchRecord, fetching, samples_by_year
from .settings import FetchSettings
from .texts import take_texts


class Refreshed(NamedTuple):
    dumps: pd.DataFrame
    texts: pd.DataFrame


def refresh_register(home: HomePath = None) -> Refreshed | None:
    """Take the new dumps, then the texts, that earlier fetches call for.

    Returns None, having sent nothing, if the user never fetched from the register or is fetching now.
    """
    place = Home.locate(home)
    if not FetchRecord.file(place).exists():
        return None
    try:
        with fetching(place) as record:
            in_file = place.settings().given
            settings = place.settings({key: url for key, url in record.addresses.items() if key not in in_file}).of(
                FetchSettings
            )
            dumps = take_dumps(samples_by_year(record.dump_requests), place, settings, record)
            return Refreshed(dumps, take_texts(samples_by_year(record.text_requests), place, settings))
    except AlreadyFetchingError:
        return None
