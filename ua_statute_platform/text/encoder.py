"""Texts to unit vectors, with the model's prefixes and a cache. Imports no model library until a text is new."""

import hashlib
import os
import re
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..progress import progress
from .models import model_folder, model_identity
from .settings import EmbeddingSettings
from .vector_cache import VectorCache

Vectors = NDArray[np.float32]

TEXTS_A_STEP = 512
"""What an interrupted run loses at most."""

E5_NAME = re.compile(r"(?<![a-z0-9])e5(?![a-z0-9])")
E5_PREFIXES = {"query": "query: ", "document": "passage: "}
E5_INSTRUCT_PREFIXES = {
    "query": "Instruct: Given a legal question, retrieve the statutes that answer it\nQuery: ",
    "document": "",
}
LONE_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Encoder:
    """A sentence-transformers model, by its hub name or folder. Results have a row a text, in the order given."""

    model: str
    cache: str | os.PathLike[str] | None = None
    """A folder under which vectors are kept between calls."""
    _: KW_ONLY
    query_prefix: str | None = None
    passage_prefix: str | None = None
    """None means E5's for an E5 model, else the prompt that the model declares, if any."""
    exact: bool = False
    """Compute in float32 on a CPU too."""
    setting: str = "embedding_model"
    """The setting that a failure's message tells the user to point at a local folder."""

    @classmethod
    def from_settings(cls, settings: EmbeddingSettings, cache: Path | None = None) -> Self:
        return cls(
            settings.embedding_model,
            cache,
            query_prefix=_spaced(settings.query_prefix),
            passage_prefix=_spaced(settings.passage_prefix),
            exact=settings.exact_embeddings,
        )

    def queries(self, texts: Sequence[str]) -> Vectors:
        return self._encode(texts, "query", self.query_prefix)

    def passages(self, texts: Sequence[str]) -> Vectors:
        return self._encode(texts, "document", self.passage_prefix)

    def _encode(self, texts: Sequence[str], task: str, prefix: str | None) -> Vectors:
        if not len(texts):
            return np.empty((0, 0), np.float32)
        prefix = default_prefixes(self.model).get(task) if prefix is None else prefix
        digests = [_digest(f"{task}\0{prefix!r}\0{text}") for text in texts]
        distinct = dict(zip(digests, texts, strict=True))
        cache = self._open_cache()
        known = cache.get(distinct) if cache else {}
        missing = sorted(distinct.keys() - known.keys(), key=lambda digest: (len(distinct[digest]), digest))
        if missing:
            from .inference import embed

            with progress("Embedding", len(missing)) as advance:
                for start in range(0, len(missing), TEXTS_A_STEP):
                    step = missing[start : start + TEXTS_A_STEP]
                    readable = [LONE_SURROGATE.sub("\ufffd", distinct[digest]) for digest in step]
                    vectors = embed(self.model, readable, task, prefix, self.exact, self.setting)
                    computed = {digest: vector.tobytes() for digest, vector in zip(step, vectors, strict=True)}
                    if cache:
                        cache.put(computed)
                    known.update(computed)
                    advance(len(step))
        return np.frombuffer(bytearray().join(known[digest] for digest in digests), np.float32).reshape(len(texts), -1)

    def _open_cache(self) -> VectorCache | None:
        if self.cache is None:
            return None
        arithmetic = "exact" if self.exact else "fast"
        return VectorCache(Path(self.cache, "embeddings", f"{model_identity(self.model)}-{arithmetic}.sqlite"))


def default_prefixes(model: str) -> dict[str, str]:
    """E5 models need prefixes and do not declare them. A folder of any name is recognised by its model card."""
    folder = model_folder(model)
    name = (_repository_name(folder) if folder else model).lower()
    if E5_NAME.search(name):
        return E5_INSTRUCT_PREFIXES if "instruct" in name else E5_PREFIXES
    if folder and (card := folder / "README.md").is_file():
        told = card.read_text("utf-8", errors="replace")
        if all(f'"{prefix}"' in told for prefix in E5_PREFIXES.values()):
            return E5_PREFIXES
    return {}


def _repository_name(folder: Path) -> str:
    folder = folder.resolve()
    return folder.parents[1].name if folder.parent.name == "snapshots" else folder.name


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


def _spaced(prefix: str | None) -> str | None:
    """The command line strips a value's last space."""
    return prefix and f"{prefix.rstrip()} "
