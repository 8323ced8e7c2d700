"""The files that lie in the inbox: finding them, cutting zips down, and deleting those of withdrawn decisions."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from copy import copy
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

from ..sources.files import DAMAGE, files_under
from ..sources.text_files import TEXT_SUFFIXES
from ..store.files import replacing
from ..store.home import Home
from .ledger import withdrawn_among
from .manifest import Manifest


def erase_from_inbox(home: Home, files: Iterable[Path]) -> None:
    """Delete those of these files, or of their members, that are named by a withdrawn decision's id.

    A table stays as it is, since it may be the only copy of other decisions. The caller holds the inbox's lock.
    """
    members = {file: zip_members(file) for file in files}
    with home.lock("intake"):
        ids = {_named_id(name) for file, names in members.items() for name in (file.name, *names)}
        withdrawn = withdrawn_among(home, Manifest.load(home), filter(None, ids))
    for file, names in members.items():
        if _named_id(file.name) in withdrawn:
            file.unlink(missing_ok=True)
        elif not withdrawn.isdisjoint(map(_named_id, names)):
            cut_down(file, {name for name in names if _named_id(name) not in withdrawn})


def inbox_files(home: Home) -> list[Path]:
    """The files in the inbox. They are there to be deleted, so a link to a folder elsewhere is not followed."""
    found = files_under(home.inbox) if home.inbox.is_dir() else ()
    return [file for file in found if file.parent.resolve().is_relative_to(home.inbox.resolve())]


def cut_down(archive: Path, kept: set[str]) -> None:
    """Keep only these members of a zip. One that is too damaged for that, or is only a link, stays as it is."""
    if archive.is_symlink() or kept.issuperset(zip_members(archive)):
        return
    if not kept:
        archive.unlink()
        return
    with suppress(*DAMAGE), replacing(archive) as aside, ZipFile(archive) as whole, ZipFile(aside, "w") as rest:
        for member in whole.infolist():
            if member.filename in kept:
                with whole.open(member) as source, rest.open(copy(member), "w", force_zip64=True) as target:
                    shutil.copyfileobj(source, target)


def zip_members(file: Path) -> list[str]:
    with suppress(*DAMAGE, OSError, ValueError):
        if file.suffix.lower() == ".zip" and file.is_file():
            with ZipFile(file) as archive:
                return [member.filename for member in archive.infolist() if not member.is_dir()]
    return []


def _named_id(name: str) -> str | None:
    """Only a number counts: `notes.txt` is no decision's text, whatever ids a home has."""
    path = PurePosixPath(name.lower().removesuffix(".gz"))
    return path.stem if path.suffix in TEXT_SUFFIXES and path.stem.isdigit() else None
