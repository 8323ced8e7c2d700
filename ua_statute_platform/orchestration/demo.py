"""`demo`: a synthetic corpus through every Ukrainian asset."""

import json
from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from ..errors import InputError
from ..intake.ingesting import ingest
from ..intake.manifest import Manifest
from ..store.files import write_text
from ..store.home import Home, HomePath
from ..synthetic.corpus import Corpus
from ..synthetic.tables import decisions, statute_articles
from .running import run

DEMO_HOME = "ua-statute-demo"

DEMO_SETTINGS = {
    "min_citations": 10,
    "drift_years": [2012, 2024],
    "drift_articles": 40,
    "snippet_characters": 200,
    "drift_snippets": 10,
    "text_sample": 150,
    "similar_sample": 500,
    "dense_sample": 5,
    "dense_passages": 2,
}
"""Scaled to a corpus a thousandth of the register's size. Stored, so that `run`, `status` and `ui` agree with it."""


def demo(home: HomePath = None, settings: Mapping[str, Any] | None = None) -> pa.Table:
    """Build the demo in its own home, and return what `run` returns."""
    root = Home.locate(home, DEMO_HOME).root
    ingest_demo(root, settings)
    return run(root, settings=settings)


def ingest_demo(home: HomePath, settings: Mapping[str, Any] | None) -> None:
    located = Home.locate(home)
    located.settings(settings)  # a wrong setting is told before anything is written
    manifest = Manifest.load(located)
    if not manifest.synthetic:
        if located.intake.exists() and any(located.intake.rglob("*.parquet")):
            raise InputError(f"{located.root} holds real data: give the demo a folder of its own with --home")
        _store_settings(Home.create(located.root))
    ingest(decisions(Corpus()), located.root)
    ingest(statute_articles(Corpus()), located.root)


def _store_settings(home: Home) -> None:
    """Beside whatever the user has already put in the file."""
    chosen = home.settings().given
    lines = [f"{name} = {json.dumps(value)}\n" for name, value in DEMO_SETTINGS.items() if name not in chosen]
    if lines:
        kept = home.settings_file.read_text("utf-8")
        write_text(
            home.settings_file, "".join([kept, "\n# For the demo's data, which is synthetic and small.\n", *lines])
        )
