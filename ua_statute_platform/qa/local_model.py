"""Greedy replies from a Hugging Face model on this machine, whether encoder-decoder or chat. Imports torch."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

from ..errors import InputError
from ..text.models import load_model, model_identity, require_vocabulary
from ..text.precision import native_reduction, to_bfloat16

TOKENS_PER_BATCH = 1024


def generate(name: str, prompts: Sequence[str], most_tokens: int) -> Iterator[str]:
    """Generate a reply to each prompt. Sort the prompts by length first, since neighbours share a batch."""
    tokenizer, model = _loaded(name, model_identity(name))
    chat = not model.config.is_encoder_decoder and bool(tokenizer.chat_template)
    if chat:
        turns = [[{"role": "user", "content": prompt}] for prompt in prompts]
        prompts = tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True)
    tokens = tokenizer(list(prompts), add_special_tokens=not chat, verbose=False)["input_ids"]
    room = getattr(model.config, "max_position_embeddings", None)
    if room and max(map(len, tokens)) + most_tokens > room:
        raise InputError(f"a prompt is longer than the {room} tokens that {name} reads: lower answer_characters")
    size = max(1, TOKENS_PER_BATCH // max(map(len, tokens)))
    for first in range(0, len(tokens), size):
        batch = tokenizer.pad({"input_ids": tokens[first : first + size]}, return_tensors="pt").to(model.device)
        with torch.inference_mode():
            written = model.generate(
                **batch,
                max_new_tokens=most_tokens,
                do_sample=False,
                num_beams=1,
                pad_token_id=tokenizer.pad_token_id,
            )
        start = 0 if model.config.is_encoder_decoder else batch["input_ids"].shape[1]
        yield from tokenizer.batch_decode(written[:, start:], skip_special_tokens=True)


@lru_cache(maxsize=1)
def _loaded(name: str, identity: str) -> tuple[Any, Any]:
    """Load the model once per process; `identity` loads it again when a folder's files change."""
    return load_model(_construct, name, "language_model")


def _construct(name: str, local_files_only: bool) -> tuple[Any, Any]:
    translates = AutoConfig.from_pretrained(name, local_files_only=local_files_only).is_encoder_decoder
    side = "right" if translates else "left"
    tokenizer = AutoTokenizer.from_pretrained(name, local_files_only=local_files_only, padding_side=side)
    require_vocabulary(tokenizer)
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    gpu = torch.cuda.is_available()
    halved = torch.cuda.is_bf16_supported() if gpu else native_reduction() is to_bfloat16
    kind: Any = AutoModelForSeq2SeqLM if translates else AutoModelForCausalLM
    model = kind.from_pretrained(
        name, local_files_only=local_files_only, dtype=torch.bfloat16 if halved else torch.float32
    )
    return tokenizer, model.to("cuda" if gpu else "cpu").eval()
