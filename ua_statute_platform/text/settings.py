"""The embedding model."""

import os
from functools import cache
from pathlib import Path

from pydantic import Field

from ..store.settings import SettingsGroup

CPU_MODEL, GPU_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "intfloat/multilingual-e5-large"


@cache
def has_gpu() -> bool:
    """Whether torch can use an NVIDIA card. It takes seconds to import, so it is asked only where there is one."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") == "" or not any(Path("/dev").glob("nvidia[0-9]*")):
        return False
    import torch

    return torch.cuda.is_available()


class EmbeddingSettings(SettingsGroup):
    embedding_model: str = Field(default_factory=lambda: GPU_MODEL if has_gpu() else CPU_MODEL, min_length=1)
    """A sentence-transformers model's hub name or local folder. Unset, with a GPU the
    paper's `intfloat/multilingual-e5-large`, and else multilingual MiniLM-L12-v2."""

    query_prefix: str | None = None
    """Put before a query. Unset, it is `query: ` for an E5 model, else what the model declares."""

    passage_prefix: str | None = None
    """Put before a passage or a snippet. Unset, it is `passage: ` for an E5 model, else what the model declares."""

    exact_embeddings: bool = False
    """Compute in float32, instead of float16, bfloat16 or int8."""
