"""One interface for answering and for query expansion: prompts in, replies out, each asked only once."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from ..errors import InputError
from ..progress import progress
from ..store.fingerprint import fingerprint
from ..store.vector_cache import VectorCache
from ..text.models import model_identity
from .endpoint import ask_endpoint, without_thinking
from .settings import LanguageModelSettings

Generate = Callable[[Sequence[str], int], Iterable[str]]
"""Takes prompts and the most tokens of a reply, and yields the replies in order."""


@dataclass(frozen=True)
class LanguageModel:
    generate: Generate
    cache: VectorCache
    characters: int
    """How much quoted text a prompt may hold, unless the user says."""

    @classmethod
    def from_settings(cls, settings: LanguageModelSettings, cache: Path) -> Self:
        name, url = settings.language_model, settings.language_model_url
        if name is None:
            raise InputError(
                "answering and expansion need a model: --set language_model=NAME, such as google/flan-t5-base"
            )
        replies = VectorCache(cache / "replies" / f"{fingerprint(url, name if url else model_identity(name))}.sqlite")
        if url:
            return cls(partial(ask_endpoint, url, name), replies, 24_000)
        return cls(partial(_ask_local_model, name), replies, 2_000)

    def replies(self, prompts: Sequence[str], most_tokens: int) -> list[str]:
        digests = [hashlib.blake2b(f"{most_tokens} {prompt}".encode(), digest_size=16).digest() for prompt in prompts]
        distinct = dict(zip(digests, prompts, strict=True))
        # A reply with no word in it is asked for again: the model may only have run out of tokens.
        cached = self.cache.get(distinct)
        known = {digest: reply for digest, reply in cached.items() if without_thinking(reply.decode())}
        if missing := sorted(distinct.keys() - known.keys(), key=lambda digest: (len(distinct[digest]), digest)):
            with progress("Asking the language model", len(missing)) as advance:
                generated = self.generate([distinct[digest] for digest in missing], most_tokens)
                for digest, reply in zip(missing, generated, strict=True):
                    known[digest] = reply.encode(errors="replace")
                    self.cache.put({digest: known[digest]})
                    advance(1)
        return [known[digest].decode() for digest in digests]


def _ask_local_model(name: str, prompts: Sequence[str], most_tokens: int) -> Iterable[str]:
    from .local_model import generate  # torch takes seconds to import, and cached replies do not need it

    return generate(name, prompts, most_tokens)
