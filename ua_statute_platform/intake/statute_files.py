"""Where ingested statute texts lie: a file for each dated text of an edition."""

import hashlib
from datetime import date
from pathlib import Path

from ..store.configuration import Settings
from ..store.fingerprint import fingerprint
from ..store.home import Home
from ..store.schema import Key
from ..store.store import Store


def statute_file(home: Home, code: str, edition: str, day: date | None) -> Path:
    return home.intake / "statutes" / f"{fingerprint(code, edition)}_{day or 'undated'}.parquet"


def statute_files(home: Home) -> list[Path]:
    return sorted((home.intake / "statutes").glob("*.parquet"))


def ingested_statutes(store: Store, settings: Settings, key: Key) -> list[str]:
    """The source of `statute_articles`."""
    return [hashlib.sha256(file.read_bytes()).hexdigest() for file in statute_files(store.home)]
