"""Finding a year's dump on the open-data portal, and downloading it across cut connections."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

import httpx
from pydantic import BaseModel, ValidationError

from ..progress import progress
from ..store.fingerprint import fingerprint
from .host import BusyError, Host, UnavailableError, chunks

MAX_ANSWER_MB = 50


class _Resource(BaseModel):
    name: str | None = None
    url: str | None = None
    last_modified: str | None = None


class _Package(BaseModel):
    metadata_modified: str = ""
    resources: list[_Resource] = []


class _Results(BaseModel):
    results: list[_Package]


class _Answer(BaseModel):
    result: _Results


@dataclass(frozen=True)
class Dump:
    name: str
    url: str
    version: str
    """Changes whenever the portal publishes the dump anew."""


def find_dump(portal: Host, year: int) -> Dump | None:
    name = f"edrsr_data_{year}.zip"
    query = {"q": f"Єдиний державний реєстр судових рішень за {year} рік", "rows": "20"}
    url = portal.url("/api/3/action/package_search").copy_merge_params(query)
    for package in sorted(portal.get(url, _packages, MAX_ANSWER_MB), key=lambda each: each.metadata_modified)[::-1]:
        for resource in package.resources:
            if resource.url and (resource.name or "").strip().lower() == name:
                version = fingerprint(resource.url, package.metadata_modified, resource.last_modified)
                return Dump(name, resource.url, version)
    return None


def download_dump(portal: Host, dump: Dump, folder: Path, max_mb: float) -> Path:
    """Download into the folder, going on from where an earlier try at this version stopped."""
    path = folder / dump.version / dump.name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    while not _is_whole(path):
        portal.retrying(lambda: _extend(portal, portal.url(dump.url), path, max_mb))
    return path


def _packages(body: bytes) -> list[_Package]:
    try:
        return _Answer.model_validate_json(body).result.results
    except ValidationError as error:
        raise BusyError("the portal's answer is not a list of data sets") from error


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
