"""Finding a year's dump on the open-data portal, and downloading it across cut connections."""

import zipfile
from dataclasses import dataclass
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from ..progress import progress
from ..store.fingerprint import fingerprint
from .host import BusyError, ForbiddenError, Host, UnavailableError, chunks

MAX_ANSWER_MB = 50

Answer = TypeVar("Answer", bound=BaseModel)


class _Resource(BaseModel):
    name: str | None = None
    url: str | None = None
    last_modified: str | None = None
    size: int | str | None = None


class _Package(BaseModel):
    id: str | None = None
    metadata_modified: str = ""
    resources: list[_Resource] = []


class _Results(BaseModel):
    results: list[_Package]


class _Found(BaseModel):
    result: _Results


class _Shown(BaseModel):
    result: _Package


@dataclass(frozen=True)
class Dump:
    name: str
    url: str
    version: str
    """Changes whenever the portal publishes the dump anew."""
    dataset_id: str | None
    size: int | None


@cache
def known_ids() -> dict[int, str]:
    lines = files(__package__).joinpath("portal_ids.tsv").read_text("utf-8").splitlines()
    return {int(year): dataset for year, dataset in (line.split() for line in lines if not line.startswith("#"))}


def find_dump(portal: Host, year: int, dataset_id: str | None) -> Dump | None:
    """By the id of its data set. The search, which gives a score of near-identical titles, serves where that fails."""
    if dataset_id:
        url = portal.url("/api/3/action/package_show").copy_merge_params({"id": dataset_id})
        try:
            if dump := _dump_in(portal.get(url, partial(_parsed, _Shown), MAX_ANSWER_MB).result, year):
                return dump
        except UnavailableError as error:
            if isinstance(error, BusyError | ForbiddenError):
                raise
    query = {"q": f"Єдиний державний реєстр судових рішень за {year} рік", "rows": "100"}
    url = portal.url("/api/3/action/package_search").copy_merge_params(query)
    packages = portal.get(url, partial(_parsed, _Found), MAX_ANSWER_MB).result.results
    newest_first = sorted(packages, key=lambda each: each.metadata_modified, reverse=True)
    return next(filter(None, (_dump_in(package, year) for package in newest_first)), None)


def download_dump(portal: Host, dump: Dump, folder: Path, max_mb: float) -> Path:
    """Download into the folder, going on from where an earlier try at this version stopped."""
    path = folder / dump.version / dump.name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    while not _is_whole(path):
        portal.retrying(lambda: _extend(portal, portal.url(dump.url), path, max_mb))
    return path


def _dump_in(package: _Package, year: int) -> Dump | None:
    name = f"edrsr_data_{year}.zip"
    for resource in package.resources:
        if resource.url and (resource.name or "").strip().lower() == name:
            version = fingerprint(resource.url, package.metadata_modified, resource.last_modified)
            size = int(resource.size) if resource.size and str(resource.size).isdigit() else None
            return Dump(name, resource.url, version, package.id, size)
    return None


def _parsed(model: type[Answer], body: bytes) -> Answer:
    try:
        return model.model_validate_json(body)
    except ValidationError as error:
        raise BusyError("the portal's answer does not describe a data set") from error


def _extend(portal: Host, url: httpx.URL, path: Path, max_mb: float) -> None:
    """Add to the file. A cut after real progress is no failure, or a long download would use up its attempts."""
    held = path.stat().st_size
    validator = path.with_suffix(".validator")
    headers = {"Accept-Encoding": "identity"}
    mark = validator.read_text("ascii", "replace").strip() if validator.exists() else ""
    if held and mark and mark.isascii() and mark.isprintable():
        headers |= {"Range": f"bytes={held}-", "If-Range": mark}
    resumed = False
    try:
        with portal.response(url, headers) as response:
            resumed = response.status_code == httpx.codes.PARTIAL_CONTENT
            _receive(response, path, held if resumed else 0, max_mb)
    except BusyError:
        if resumed and path.stat().st_size > held:
            return
        raise
    except ForbiddenError:
        raise
    except UnavailableError:
        path.write_bytes(b"")
        raise
    if not _is_whole(path):
        path.write_bytes(b"")
        raise BusyError(f"what {portal.name} sent is not a whole zip")


def _receive(response: httpx.Response, path: Path, held: int, max_mb: float) -> None:
    with (
        path.open("ab" if held else "wb") as file,
        progress(path.name, int(response.headers.get("Content-Length", 0)) or None) as advance,
    ):
        if mark := response.headers.get("ETag") or response.headers.get("Last-Modified"):
            path.with_suffix(".validator").write_text(mark)
        for chunk in chunks(response, max_mb, held):
            advance(file.write(chunk))


def _is_whole(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path):
            return True
    except (zipfile.BadZipFile, NotImplementedError, UnicodeError):
        return False
