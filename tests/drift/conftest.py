import shutil
import string

import pytest

from ua_statute_platform.errors import InputError
from ua_statute_platform.text.encoder import Encoder
from ua_statute_platform.text.settings import EmbeddingSettings


@pytest.fixture(scope="session")
def minilm():
    name = EmbeddingSettings().embedding_model
    try:
        Encoder(name).passages(["суд"])
    except InputError as error:
        pytest.skip(str(error))
    return name


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """A folder with an untrained BERT over single letters: all of the real machinery, at no cost."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("models") / "мала 'модель' [1]"
    letters = string.ascii_lowercase + string.digits + ":.,абвгдеєжзиіклмнопрстуфхцчшщьюя"
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    BertTokenizer({word: place for place, word in enumerate(words)}, model_max_length=64).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(words), max_position_embeddings=64, **sizes)).save_pretrained(folder)
    return str(folder)


@pytest.fixture
def embedded(monkeypatch):
    """The texts that reach the model."""
    from ua_statute_platform.text import inference

    seen, embed = [], inference.embed

    def recording(name, texts, *rest):
        seen.extend(texts)
        return embed(name, texts, *rest)

    monkeypatch.setattr(inference, "embed", recording)
    return seen


@pytest.fixture
def download(tiny_model, tmp_path, monkeypatch):
    """Puts the tiny model into an empty cache of the hub as a revision of `some/model`. The hub itself is off."""
    from huggingface_hub import constants

    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    repository = tmp_path / "hub" / "models--some--model"

    def arrive(revision):
        shutil.copytree(tiny_model, repository / "snapshots" / revision, dirs_exist_ok=True)
        (repository / "refs").mkdir(exist_ok=True)
        (repository / "refs" / "main").write_text(revision)

    return arrive
