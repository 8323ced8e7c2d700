"""Texts through a sentence-transformers model: on a GPU if there is one, else as fast as the CPU allows.

Importing this takes seconds, so callers do it only when there is something to compute.
"""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from typing import Any, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from sentence_transformers import CrossEncoder, SentenceTransformer
from sentence_transformers.util import batch_to_device

from .models import load_model, model_identity, require_vocabulary
from .precision import Int8Linear, keeps_output, native_reduction, to_float16

Model = TypeVar("Model", SentenceTransformer, CrossEncoder)

TOKENS_PER_BATCH = 1024
TOKENS_PER_GPU_BATCH = 65_536
TEXTS_PER_TOKENISING = 512
PAIRS_PER_STEP = 8192
PROBE = "Суд стягнув із відповідача борг за договором позики. The landlord must return the deposit within 30 days."
PROMPT_NAMES = {"query": ["query"], "document": ["document", "passage", "corpus"]}


def embed(name: str, texts: Sequence[str], task: str, prefix: str | None, exact: bool, setting: str) -> NDArray[Any]:
    """Unit vectors. `task` is `query` or `document`; without a prefix, the model's own prompt for the task is used."""
    model = _prepared(SentenceTransformer, name, model_identity(name), exact, setting)
    prefix = _prompt(model, task, prefix)
    if model.transformers_model is None:
        vectors = model.encode(list(texts), prompt=prefix, task=task, convert_to_tensor=True)
    else:
        # A word is at least one token, so the rest would be tokenised only to be cut off.
        read = re.compile(rf"(?:\s*+\S++){{0,{min(2 * (model.max_seq_length or 10**6), 10**6)}}}\s*")
        heads = [match[0] for match in map(read.match, texts) if match]
        vectors = _forward(
            model, heads, partial(model.preprocess, prompt=prefix, task=task), "sentence_embedding", task=task
        )
    return torch.nn.functional.normalize(vectors.float()).cpu().numpy()


def embed_at_once(name: str, texts: Sequence[str], prefix: str | None, exact: bool, setting: str) -> NDArray[Any]:
    """A few short queries in one padded batch, where the cost of each call outweighs that of the padding."""
    model = _prepared(SentenceTransformer, name, model_identity(name), exact, setting)
    features = batch_to_device(
        model.preprocess(list(texts), prompt=_prompt(model, "query", prefix), task="query"), model.device
    )
    with torch.inference_mode():
        return torch.nn.functional.normalize(model(features, task="query")["sentence_embedding"].float()).cpu().numpy()


def _prompt(model: SentenceTransformer, task: str, prefix: str | None) -> str:
    prompts = (model.prompts.get(key or "") for key in [*PROMPT_NAMES[task], model.default_prompt_name])
    return next(filter(None, prompts), "") if prefix is None else prefix


def arithmetic(name: str, exact: bool, setting: str) -> str:
    """The device and number format in which `embed` computes, as in `cpu-int8` or `cuda-float16`."""
    model = _prepared(SentenceTransformer, name, model_identity(name), exact, setting)
    quantised = any(isinstance(layer, Int8Linear) for layer in model.modules())
    number = "int8" if quantised else str(next(model.parameters()).dtype).removeprefix("torch.")
    return f"{model.device.type}-{number}"


def score_pairs(name: str, pairs: Sequence[tuple[str, str]], *, setting: str, exact: bool = False) -> NDArray[Any]:
    """A cross-encoder's logit for each (query, passage). `setting` names the model's setting in a failure's message."""
    model = _prepared(CrossEncoder, name, model_identity(name), exact, setting)
    scores = np.empty(len(pairs), np.float32)
    for start in range(0, len(pairs), PAIRS_PER_STEP):
        step = list(pairs[start : start + PAIRS_PER_STEP])
        if model.transformers_model is not None:
            logits = _forward(model, step, model.preprocess, "scores")
        else:
            logits = model.predict(step, activation_fn=torch.nn.Identity(), convert_to_tensor=True)
        scores[start : start + len(step)] = logits.reshape(len(step), -1)[:, -1].float().cpu().numpy()
    return scores


@lru_cache(maxsize=4)
def _prepared(kind: type[Model], name: str, identity: str, exact: bool, setting: str) -> Model:
    """Load the model once per process; `identity` loads it again when a folder's files change."""

    def construct(source: str, local_files_only: bool) -> Model:
        loaded: Model = kind(source, local_files_only=local_files_only)
        if loaded.transformers_model is not None:
            require_vocabulary(loaded.tokenizer)
        return loaded

    model = load_model(construct, name, setting).eval()
    if model.device.type == "cpu":
        model.float()
    reduce = native_reduction() if _on_cpu(model) else to_float16
    if reduce and not exact and model.transformers_model:
        backbone = model.transformers_model.base_model
        if keeps_output(
            backbone, reduce, model.tokenizer([PROBE], truncation=True, return_tensors="pt").to(model.device)
        ):
            reduce(backbone)
    return model


def _on_cpu(model: SentenceTransformer | CrossEncoder) -> bool:
    return model.device.type == "cpu"


def _forward(
    model: SentenceTransformer | CrossEncoder,
    inputs: Sequence[Any],
    tokenise: Callable[[list[Any]], dict[str, Any]],
    output: str,
    **options: str,
) -> torch.Tensor:
    if _on_cpu(model):
        return _unpadded(model, tokenise(list(inputs)), output, **options)
    return _pipelined(model, inputs, tokenise, output, **options)


@torch.inference_mode()
def _pipelined(
    model: SentenceTransformer | CrossEncoder,
    inputs: Sequence[Any],
    tokenise: Callable[[list[Any]], dict[str, Any]],
    output: str,
    **options: str,
) -> torch.Tensor:
    """Large batches of like length, tokenised on another thread while the card works. Results stay on the card."""
    order = np.argsort([-len("".join(each)) for each in inputs], kind="stable")
    parts = (
        [inputs[row] for row in order[at : at + TEXTS_PER_TOKENISING]]
        for at in range(0, len(order), TEXTS_PER_TOKENISING)
    )
    results = []
    with ThreadPoolExecutor(1) as tokeniser:
        for features in tokeniser.map(tokenise, parts):
            texts, length = features["attention_mask"].shape
            for rows in torch.arange(texts).split(max(TOKENS_PER_GPU_BATCH // length, 1)):
                batch = {
                    key: value[rows] if isinstance(value, torch.Tensor) else value for key, value in features.items()
                }
                results.append(model(batch_to_device(batch, model.device), **options)[output])
    return torch.cat(results)[torch.from_numpy(order.argsort()).to(model.device)]


def _unpadded(model: torch.nn.Module, features: dict[str, Any], output: str, **options: str) -> torch.Tensor:
    """Run texts of one length together, one batch per core.

    No work goes on padding, a text's result does not depend on its neighbours, and no core waits for another.
    """
    mask = features["attention_mask"].bool()
    lengths = mask.sum(1)
    batches = [
        rows
        for length in reversed(lengths.unique().tolist())
        for rows in (lengths == length).nonzero()[:, 0].split(max(1, TOKENS_PER_BATCH // max(1, length)))
    ]

    @torch.inference_mode()
    def run(rows: torch.Tensor) -> torch.Tensor:
        tokens = mask[rows[0]]
        batch = {
            key: value[rows][:, tokens] if isinstance(value, torch.Tensor) else value for key, value in features.items()
        }
        result: torch.Tensor = model(batch, **options)[output]
        return result

    cores = torch.get_num_threads()
    try:
        with ThreadPoolExecutor(cores, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            results = torch.cat(list(pool.map(run, batches)))
    finally:
        torch.set_num_threads(cores)
    return results[torch.cat(batches).argsort()]
