"""The encoder against plain `SentenceTransformer.encode` on the CPU, over snippets of real decisions."""

import argparse
import json
import random
import time
from collections.abc import Callable
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any
from unittest import mock

import torch
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer

from ua_statute_platform.drift.settings import SnippetSettings
from ua_statute_platform.drift.snippets import window
from ua_statute_platform.extraction.masking import citation_spans, mask_citations
from ua_statute_platform.text import inference
from ua_statute_platform.text.encoder import Encoder, default_prefixes
from ua_statute_platform.text.precision import native_reduction, to_int8

from .measuring import reference_data


def real_snippets(count: int, length: int) -> list[str]:
    snippets: set[str] = set()
    with (reference_data() / "decisions" / "decisions.jsonl").open(encoding="utf-8") as lines:
        for text in (json.loads(line)["text"] for line in lines):
            masked = mask_citations(text)
            snippets.update(window(masked, start, length) for start, _ in citation_spans(text))
    return random.Random(0).sample(sorted(snippets), min(count, len(snippets)))


def timed(encode: Callable[[list[str]], Any], texts: list[str]) -> tuple[NDArray[Any], float, float]:
    """The vectors, with the seconds of wall clock and of CPU. Loading the model is not counted."""
    encode(["розігрів"])
    wall, cpu = time.perf_counter(), time.process_time()
    vectors = encode(texts)
    return vectors, time.perf_counter() - wall, time.process_time() - cpu


def main() -> None:
    defaults = SnippetSettings()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--snippets", type=int, default=500)
    parser.add_argument("--characters", type=int, default=defaults.snippet_length)
    parser.add_argument("--model", default=defaults.embedding_model)
    parser.add_argument("--int8", action="store_true", help="take the path of a CPU without bfloat16")
    options = parser.parse_args()

    texts = real_snippets(options.snippets, options.characters)
    reduce = to_int8 if options.int8 else native_reduction()
    print(f"{len(texts)} snippets, {torch.get_num_threads()} threads, {reduce.__name__ if reduce else 'float32'}")
    prefix = default_prefixes(options.model).get("document")
    plain = partial(SentenceTransformer(options.model, device="cpu").encode, prompt=prefix, normalize_embeddings=True)
    expected, plain_wall, plain_cpu = timed(plain, texts)
    print(f"plain encode  {len(texts) / plain_wall:8.1f} a second")
    with TemporaryDirectory() as cache, mock.patch.object(inference, "native_reduction", lambda: reduce):
        encoder = Encoder(options.model, cache)
        vectors, wall, cpu = timed(encoder.passages, texts)
        cached_wall = timed(encoder.passages, texts)[1]
    cosines = (vectors * expected).sum(1)
    print(
        f"Encoder       {len(texts) / wall:8.1f} a second: {plain_wall / wall:.1f}x, {plain_cpu / cpu:.1f}x in CPU time"
    )
    print(f"cached        {len(texts) / cached_wall:8.0f} a second")
    print(f"cosine to the plain vectors: least {cosines.min():.5f}, mean {cosines.mean():.5f}")


if __name__ == "__main__":
    main()
