"""The daily refresh: what the user fetched from the register once is kept current."""

from typing import NamedTuple

import pandas as pd

from ..store.home import Home, HomePath
from .dumps import take_dumps
from .history import AlreadyFetchingError, History, fetching, samples_by_year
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
    if not History.file(place).exists():
        return None
    try:
        with fetching(place) as history:
            in_file = place.settings().given
            settings = place.settings({key: url for key, url in history.addresses.items() if key not in in_file}).of(
                FetchSettings
            )
            dumps = take_dumps(samples_by_year(history.dump_requests), place, settings, history)
            return Refreshed(dumps, take_texts(samples_by_year(history.text_requests), place, settings))
    except AlreadyFetchingError:
        return None
