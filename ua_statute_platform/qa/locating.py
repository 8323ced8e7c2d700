"""Finding the benchmark's two files: named outright, in a folder, or in a data set on the Hugging Face hub."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from ..errors import InputError
from ..sources.files import InputFile, files_under, unpack
from ..sources.hub import HubDataset, is_on_hub
from ..sources.settings import ReadingSettings

Kind = Literal["questions", "statutes"]

_HUB_FILES = {"questions": "data/questions.json.zip", "statutes": "data/statutes.tsv.zip"}


def locate(source: str | os.PathLike[str], kind: Kind, downloads: Path, hub_url: str | None = None) -> Path:
    if is_on_hub(source):
        dataset = HubDataset.at(source, hub_url)
        return dataset.download(_HUB_FILES[kind], downloads / "housing" / dataset.name)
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
