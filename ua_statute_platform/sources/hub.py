"""Files of a data set on the Hugging Face hub."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Self

from ..errors import InputError
from .files import is_hidden
from .tabular import TABLE_SUFFIXES

_PREFIX = re.compile("hf:/")
"""One slash is enough, since a `Path` swallows the second."""
_ADDRESS = re.compile(r"hf:/+datasets/(?P<name>\w[\w.-]*/\w[\w.-]*)(?:@(?P<revision>[\w.-]+))?(?:/(?P<within>.*))?")
_DATA_SUFFIXES = {*TABLE_SUFFIXES, ".zip"}
_ABOUT_THE_DATA = {"dataset_info.json", "dataset_infos.json", "state.json", "croissant.json"}


class HubDataset(NamedTuple):
    name: str
    revision: str | None
    within: str
    """A file, a folder or a pattern; empty for the whole."""
    endpoint: str | None

    @classmethod
    def at(cls, address: object, endpoint: str | None) -> Self:
        if not (parts := _ADDRESS.fullmatch(str(address))):
            raise InputError(
                f"{address} is not of the form hf://datasets/OWNER/NAME or hf://datasets/OWNER/NAME@REVISION"
            )
        return cls(parts["name"], parts["revision"], (parts["within"] or "").strip("/"), endpoint)

    def download(self, file: str, folder: Path) -> Path:
        from huggingface_hub import hf_hub_download

        with self._asking(f"{file} of "):
            return Path(
                hf_hub_download(
                    self.name,
                    file,
                    repo_type="dataset",
                    local_dir=folder,
                    revision=self.revision,
                    endpoint=self.endpoint,
                )
            )

    def one_file_at_a_time(self, folder: Path) -> Iterator[Path]:
        """The folder, again and again, each time holding the next data file and no other. None is kept."""
        from huggingface_hub import HfApi

        with self._asking("the list of the files of "):
            listed = HfApi(self.endpoint).list_repo_files(self.name, repo_type="dataset", revision=self.revision)
        if not (files := sorted(filter(self._is_wanted, listed))):
            raise InputError(f"hf://datasets/{self.name}/{self.within} has no Parquet, JSON Lines, CSV or zip file")
        for file in files:
            try:
                self.download(file, folder)
                yield folder
            finally:
                shutil.rmtree(folder, ignore_errors=True)

    def _is_wanted(self, file: str) -> bool:
        path = PurePosixPath(file.lower().removesuffix(".gz"))
        within = not self.within or fnmatch(file, self.within) or fnmatch(file, f"{self.within}/*")
        return (
            within
            and path.suffix in _DATA_SUFFIXES
            and path.name not in _ABOUT_THE_DATA
            and not any(map(is_hidden, path.parts))
        )

    @contextmanager
    def _asking(self, what: str) -> Iterator[None]:
        from huggingface_hub import constants

        constants.HF_HUB_DISABLE_TELEMETRY = True
        try:
            yield
        except Exception as error:  # the hub's client raises its own classes, its HTTP library's, and the system's
            cause = str(error).strip().partition("\n")[0][:150]
            raise InputError(
                f"{what}hf://datasets/{self.name} cannot be downloaded ({cause}).\n"
                "Fetch the files where the hub is in reach, and name their folder instead"
            ) from error


def is_on_hub(source: object) -> bool:
    return isinstance(source, str | Path) and bool(_PREFIX.match(str(source)))
