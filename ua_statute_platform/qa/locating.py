"""Finding the benchmark's two files: named outright, in a folder, or in a data set on the Hugging Face hub."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from ..errors import InputError
from ..sources.files import InputFile, files_under, unpack
from ..sources.settings import ReadingSettings

Kind = Literal["questions", "statutes"]

HUB_PREFIX = "hf://"
_HUB_ADDRESS = re.compile(r"hf://datasets/(?P<name>\w[\w.-]*/\w[\w.-]*)(?:@(?P<revision>[\w.-]+))?/?")
_HUB_FILES = {"questions": "data/questions.json.zip", "statutes": "data/statutes.tsv.zip"}


def locate(source: str | os.PathLike[str], kind: Kind, downloads: Path, hub_url: str | None = None) -> Path:
    if str(source).startswith(HUB_PREFIX):
        return _download(str(source), kind, downloads, hub_url)
    path = Path(source)
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if not path.is_dir():
        return path
    found = candidates(path, kind)
    # A zip and what was unpacked from it are one file.
    unpacked = [file for file in found if file.suffix.lower() not in (".zip", ".gz")] or found
    if len(unpacked) != 1:
        held = f"several {kind} files ({', '.join(map(str, unpacked))})" if found else f"no {kind}.* file"
        raise InputError(f"{path} holds {held}")
    return unpacked[0]


def candidates(folder: Path, kind: Kind) -> list[Path]:
    """The files of this kind in the folder, or in its `data` folder, where a clone of the data set has them."""
    near = [*folder.iterdir(), *(files_under(folder / "data") if (folder / "data").is_dir() else [])]
    return sorted(file for file in near if file.is_file() and file.name.lower().startswith(f"{kind}."))


def members(path: Path, kind: Kind, limits: ReadingSettings) -> Iterator[InputFile]:
    """The file itself, or its members: of a zip that holds several, those named for this kind."""
    names = [file.plain_name.name for file in unpack(path, True, limits)]
    if len(names) != 1 and not any(kind in name for name in names):
        raise InputError(f"{path} holds no {kind} file")
    return (file for file in unpack(path, True, limits) if len(names) == 1 or kind in file.plain_name.name)


def _download(address: str, kind: Kind, downloads: Path, hub_url: str | None) -> Path:
    from huggingface_hub import constants, hf_hub_download

    parts = _HUB_ADDRESS.fullmatch(address)
    if not parts:
        raise InputError(f"{address} is not of the form hf://datasets/OWNER/NAME or hf://datasets/OWNER/NAME@REVISION")
    constants.HF_HUB_DISABLE_TELEMETRY = True
    try:
        file = hf_hub_download(
            parts["name"],
            _HUB_FILES[kind],
            repo_type="dataset",
            revision=parts["revision"],
            local_dir=downloads / "housing" / parts["name"],
            endpoint=hub_url,
        )
    except Exception as error:  # the hub's client raises its own classes, its HTTP library's, and the system's
        cause = str(error).strip().partition("\n")[0][:150]
        raise InputError(
            f"{_HUB_FILES[kind]} of {address} cannot be downloaded ({cause}).\n"
            "Fetch the two files where the hub is in reach, and name their folder instead"
        ) from error
    return Path(file)
