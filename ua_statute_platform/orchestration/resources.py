"""What a run gets from outside: the home and the settings."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Self

import dagster as dg
from pydantic import Field

from ..settings import Settings
from ..store.home import Home
from ..store.store import Store
from .instance import run_lock


class HomeResource(dg.ConfigurableResource["HomeResource"]):
    """The folder that holds the tables and `settings.toml`."""

    path: str
    overrides: str = Field("{}", description="A JSON object of settings that go before those of settings.toml")

    @property
    def store(self) -> Store:
        return Store(Home.create(Path(self.path)))

    @property
    def settings(self) -> Settings:
        """Read at each use, so that an edit of settings.toml needs no restart of the UI."""
        return self.store.home.settings(json.loads(self.overrides))

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Self]:
        with run_lock(self.store.home, context.run.run_id) if context.run else nullcontext():
            yield self
