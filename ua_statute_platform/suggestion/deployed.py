"""Which version of the model was deployed last. It is noted beside MLflow's store, which takes seconds to open."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

from ..store.files import write_text
from ..store.home import Home

DATA = Path("data", "tables")
"""Where a version's folder holds its tables."""


class Deployment(NamedTuple):
    version: int
    name: str
    """As every answer gives it."""

    @classmethod
    def latest(cls, home: Home) -> Self | None:
        with suppress(OSError, ValueError, TypeError):
            found = cls(**json.loads((models_folder(home) / "deployed.json").read_bytes()))
            return found if found.folder(home).is_dir() else None
        return None

    def save(self, home: Home) -> None:
        write_text(models_folder(home) / "deployed.json", json.dumps(self._asdict()))

    def folder(self, home: Home) -> Path:
        return models_folder(home) / self.name


def models_folder(home: Home) -> Path:
    return home.mlflow / "models"
