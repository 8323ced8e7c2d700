"""The embedding model."""

from pydantic import Field

from ..store.settings import SettingsGroup


class EmbeddingSettings(SettingsGroup):
    embedding_model: str = Field("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", min_length=1)
    """A sentence-transformers model's hub name or local folder. The paper's is `intfloat/multilingual-e5-large`."""

    query_prefix: str | None = None
    """Put before a query. Unset, it is `query: ` for an E5 model, else what the model declares."""

    passage_prefix: str | None = None
    """Put before a passage or a snippet. Unset, it is `passage: ` for an E5 model, else what the model declares."""

    exact_embeddings: bool = False
    """Compute in float32 on a CPU too, instead of bfloat16 or int8."""
