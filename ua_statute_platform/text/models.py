"""Loading a model from the Hugging Face hub or a folder: quietly, from disk when it is there, with clear failures."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from ..errors import InputError
from ..store.fingerprint import fingerprint

Model = TypeVar("Model")

HUB_TIMEOUT_SECONDS = 10
HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)


def model_folder(name: str) -> Path | None:
    """The local folder that the name stands for, if it is one."""
    folder = Path(os.path.expanduser(name))  # noqa: PTH111 - Path.expanduser raises on an unknown user
    return folder if name and folder.is_dir() else None


def model_identity(name: str) -> str:
    """Tells one model from another without loading it.

    A folder is known by its files, wherever it lies. A hub model is known by its name and the revision that has been
    downloaded, so its identity changes with the first download.
    """
    folder = model_folder(name)
    if folder is None:
        return fingerprint(name, *_downloaded_revisions(name))
    files = {file.relative_to(folder): file.stat() for file in folder.rglob("*") if file.is_file()}
    visible = [file for file in sorted(files) if not file.parts[0].startswith(".")]
    return fingerprint([(file.as_posix(), files[file].st_size, files[file].st_mtime_ns) for file in visible])


def _downloaded_revisions(name: str) -> Iterator[str]:
    """The commit that loads from the hub's cache, in each place where the libraries would look for the model."""
    if not HUB_NAME.fullmatch(name):
        return
    from huggingface_hub.constants import HF_HUB_CACHE

    owners = [""] if "/" in name else ["", "sentence-transformers/", "cross-encoder/"]
    for folder in filter(None, (os.environ.get("SENTENCE_TRANSFORMERS_HOME"), HF_HUB_CACHE)):
        for owner in owners:
            with suppress(OSError):
                repository = f"models/{owner}{name}".replace("/", "--")
                yield Path(folder, repository, "refs", "main").read_text("ascii", "replace").strip()


def load_model(construct: Callable[..., Model], name: str, setting: str) -> Model:
    """Call `construct(name, local_files_only=...)`. `setting` is the one through which the user names the model."""
    _quieten_libraries()
    folder = model_folder(name)
    if not folder and not HUB_NAME.fullmatch(name):
        raise InputError(f"setting {setting}: {name} is neither a local folder nor a model's name on the hub")
    try:
        if folder:
            return construct(str(folder), local_files_only=True)
        with suppress(Exception):
            return construct(name, local_files_only=True)
        _reach_hub(name)
        return construct(name, local_files_only=False)
    except Exception as error:  # the hub, the tokeniser and the weights' reader share no narrower class
        cause = str(error).strip().partition("\n")[0][:150] or type(error).__name__
        problem = f"{name} holds no usable model" if folder else f"the model {name} cannot be downloaded"
        raise InputError(
            f"{problem} ({cause}).\n"
            f"Fetch it where the hub is in reach (`hf download NAME --local-dir FOLDER`), "
            f"and point at that local folder with --set {setting}=FOLDER"
        ) from error


def require_vocabulary(tokenizer: Callable[[str], Any]) -> None:
    """After a download cut short, transformers silently makes a tokeniser to which all words are the same."""
    if tokenizer("law")["input_ids"] == tokenizer("act")["input_ids"]:
        raise OSError("its tokeniser's files are missing")


def _quieten_libraries() -> None:
    from huggingface_hub import constants
    from transformers.utils import logging

    # The hub's client reads the variable once, at import, and the caller may have imported it already.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    constants.HF_HUB_DISABLE_TELEMETRY = True
    if not os.isatty(2):
        logging.disable_progress_bar()


def _reach_hub(name: str) -> None:
    """Ask once. Left to itself, the hub's client retries each of a model's files for half a minute."""
    from huggingface_hub import get_session, hf_hub_url

    answer = get_session().head(hf_hub_url(name, "config.json"), timeout=HUB_TIMEOUT_SECONDS)
    if answer.is_server_error or answer.status_code == 429:
        answer.raise_for_status()
