"""Texts to unit vectors, with the model's prefixes and a cache. A call that is wholly cached imports no torch."""

import hashlib
import os
import platform
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..progress import progress
from ..store.fingerprint import fingerprint
from ..store.vector_cache import VectorCache
from .models import model_folder, model_identity
from .settings import EmbeddingSettings

Vectors = NDArray[np.float32]

TEXTS_PER_STEP, TEXTS_PER_GPU_STEP = 512, 16_384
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
    """Embeds texts with a sentence-transformers model, named as on the hub or by its folder.

    `queries` and `passages` each return unit vectors, one row per text, in the order given.

    Example:
        >>> encoder = ua.Encoder("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", cache="vectors")
        >>> cosines = encoder.queries(["стягнення боргу"]) @ encoder.passages(["Боржник сплачує борг."]).T
    """

    model: str
    cache: str | os.PathLike[str] | None = None
    """A folder under which vectors are kept between calls."""
    _: KW_ONLY
    query_prefix: str | None = None
    passage_prefix: str | None = None
    """None means E5's for an E5 model, else the prompt that the model declares, if any."""
    exact: bool = False
    """Compute in float32."""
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

    def queries(self, texts: Sequence[str], doc_ids: Sequence[str] | None = None) -> Vectors:
        """The texts' vectors as queries. `doc_ids` names each text's decision, so that a withdrawal can erase it."""
        return self._encode(texts, doc_ids, "query", self.query_prefix)

    def passages(self, texts: Sequence[str], doc_ids: Sequence[str] | None = None) -> Vectors:
        """The texts' vectors as passages to be found. `doc_ids` is as in `queries`."""
        return self._encode(texts, doc_ids, "document", self.passage_prefix)

    def gist(self, sentences: Sequence[str]) -> Vectors:
        """The mean of a few sentences' vectors as queries, of unit length. Nothing is cached."""
        from .inference import embed_at_once

        prefix = default_prefixes(self.model).get("query") if self.query_prefix is None else self.query_prefix
        total = embed_at_once(self.model, sentences, prefix, self.exact, self.setting).sum(axis=0)
        return np.asarray(total / np.linalg.norm(total))

    def arithmetic(self) -> str:
        """The device and number format in which vectors are computed here, as in `cpu-bfloat16`.

        Finding out means loading the model, which takes seconds, so the cache remembers the answer for this machine.
        """
        folder = None if self.cache is None else Path(self.cache, "embeddings")
        notes = list(folder.glob(f"{self._machine_key()}.*")) if folder else []
        if len(notes) == 1 and "torch" not in sys.modules:
            return notes[0].suffix[1:]
        from .inference import arithmetic

        found = arithmetic(self.model, self.exact, self.setting)
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{self._machine_key()}.{found}").touch()
        return found

    def _encode(self, texts: Sequence[str], doc_ids: Sequence[str] | None, task: str, prefix: str | None) -> Vectors:
        if not len(texts):
            return np.empty((0, 0), np.float32)
        prefix = default_prefixes(self.model).get(task) if prefix is None else prefix
        digests = [_digest(f"{task}\0{prefix!r}\0{text}") for text in texts]
        distinct = dict(zip(digests, texts, strict=True))
        owners = defaultdict(set)
        for doc_id, digest in () if doc_ids is None else zip(doc_ids, digests, strict=True):
            owners[digest].add((doc_id, digest))
        cache, known = self._cached(distinct)
        if len(known) < len(distinct) and "torch" not in sys.modules:
            import torch  # noqa: F401 - the model is needed after all, so it is asked for its arithmetic

            cache, known = self._cached(distinct)
        if cache and owners:
            cache.put({}, [owner for digest in known for owner in owners[digest]])
        if missing := sorted(distinct.keys() - known.keys(), key=lambda digest: (len(distinct[digest]), digest)):
            from .inference import embed

            size = TEXTS_PER_STEP if self.arithmetic().startswith("cpu") else TEXTS_PER_GPU_STEP
            with progress("Embedding", len(missing)) as advance:
                for start in range(0, len(missing), size):
                    step = missing[start : start + size]
                    readable = [LONE_SURROGATE.sub("\ufffd", distinct[digest]) for digest in step]
                    vectors = embed(self.model, readable, task, prefix, self.exact, self.setting)
                    computed = {digest: vector.tobytes() for digest, vector in zip(step, vectors, strict=True)}
                    if cache:
                        cache.put(computed, [owner for digest in step for owner in owners.get(digest, ())])
                    known.update(computed)
                    advance(len(step))
        return np.frombuffer(bytearray().join(known[digest] for digest in digests), np.float32).reshape(len(texts), -1)

    def _cached(self, digests: Iterable[bytes]) -> tuple[VectorCache | None, dict[bytes, bytes]]:
        if self.cache is None:
            return None, {}
        arithmetic = self.arithmetic()  # first, since it may download the model, and that settles its identity
        cache = VectorCache(Path(self.cache, "embeddings", f"{model_identity(self.model)}-{arithmetic}.sqlite"))
        return cache, cache.get(digests)

    def _machine_key(self) -> str:
        return fingerprint(model_identity(self.model), self.exact, _hardware())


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


def _hardware() -> list[object]:
    """All that decides which arithmetic torch offers, as far as that can be seen without importing it."""
    processor = Path("/proc/cpuinfo")
    flags = re.findall(r"(?m)^(?:flags|Features)\b.*", processor.read_text())[:1] if processor.exists() else []
    cards = sorted(device.name for pattern in ("nvidia*", "kfd", "dxg") for device in Path("/dev").glob(pattern))
    visible = {name: value for name, value in os.environ.items() if name.endswith("_VISIBLE_DEVICES")}
    return [flags or platform.node(), cards, visible, version("torch")]


def _repository_name(folder: Path) -> str:
    folder = folder.resolve()
    return folder.parents[1].name if folder.parent.name == "snapshots" else folder.name


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()


def _spaced(prefix: str | None) -> str | None:
    """The command line strips a value's last space."""
    return prefix and f"{prefix.rstrip()} "
