import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sentence_transformers import CrossEncoder, SentenceTransformer

from ua_statute_platform.errors import InputError
from ua_statute_platform.store.configuration import load_settings, parse_assignments
from ua_statute_platform.text import inference, precision
from ua_statute_platform.text.encoder import E5_INSTRUCT_PREFIXES, E5_PREFIXES, Encoder, default_prefixes
from ua_statute_platform.text.settings import EmbeddingSettings

TEXTS = [
    "Боржник, який прострочив виконання грошового зобов’язання, сплачує борг з урахуванням індексу інфляції.",
    "Водій керував автомобілем у стані алкогольного сп’яніння.",
    "Шлюб розривається, якщо подальше спільне життя подружжя суперечило б інтересам одного з них. " * 40,
    "The landlord must return the deposit.",
    "",
]


@pytest.fixture(scope="module")
def plain_vectors(minilm):
    return SentenceTransformer(minilm, local_files_only=True).encode(TEXTS, normalize_embeddings=True)


@pytest.fixture(scope="module")
def plain_tiny(tiny_model):
    return SentenceTransformer(tiny_model)


def test_this_machines_arithmetic_keeps_the_real_models_vectors(minilm, plain_vectors):
    vectors = Encoder(minilm).passages(TEXTS)
    assert vectors.dtype == np.float32
    assert (vectors * plain_vectors).sum(1).min() > 0.99


@pytest.mark.skipif(not torch.cpu.get_capabilities().get("avx2"), reason="int8 is used on x86 only")
def test_int8_keeps_the_real_models_vectors(minilm, plain_vectors, monkeypatch):
    monkeypatch.setattr(inference, "native_reduction", lambda: precision.to_int8)
    monkeypatch.setattr(inference, "_prepared", inference._prepared.__wrapped__)
    cosines = (Encoder(minilm).passages(TEXTS) * plain_vectors).sum(1)
    assert 0.99 < cosines.min() < 0.99999 or torch.cuda.is_available()


@pytest.mark.parametrize(
    ("has", "chosen"),
    [
        ({"avx2": True, "avx512_bf16": True}, precision.to_bfloat16),
        ({"avx2": True, "avx512_bf16": False}, precision.to_int8),
        ({"neon": True}, None),
    ],
)
def test_bfloat16_is_never_emulated(has, chosen, monkeypatch):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: has)
    assert precision.native_reduction() is chosen


def test_a_reduction_that_spoils_the_model_is_refused_and_leaves_it_whole(tiny_model):
    def spoil(backbone):
        backbone.to(torch.bfloat16)
        backbone.encoder.layer[0].output.LayerNorm.weight.data *= -1

    model = SentenceTransformer(tiny_model, device="cpu").eval()
    before = model.encode(TEXTS)
    probe = model.tokenizer(["the court"], return_tensors="pt")
    assert not precision.keeps_output(model.transformers_model, spoil, probe)
    assert precision.keeps_output(model.transformers_model, precision.to_bfloat16, probe)
    assert np.array_equal(model.encode(TEXTS), before)


@settings(max_examples=20)
@given(st.lists(st.text("ab с\n.", max_size=600), min_size=1, max_size=12))
def test_exact_vectors_are_the_librarys_own(tiny_model, plain_tiny, texts):
    expected = plain_tiny.encode(texts, normalize_embeddings=True)
    np.testing.assert_allclose(Encoder(tiny_model, exact=True).passages(texts), expected, atol=1e-5)


def test_the_path_taken_on_a_gpu_gives_the_same_vectors(tiny_model, monkeypatch):
    encoder = Encoder(tiny_model, exact=True, query_prefix="query: ")
    expected = encoder.queries(TEXTS)
    monkeypatch.setattr(inference, "_on_cpu", lambda model: False)
    np.testing.assert_allclose(encoder.queries(TEXTS), expected, atol=1e-5)


def test_a_vector_depends_on_neither_its_batch_nor_the_cores(minilm):
    texts = [f"Суд стягнув борг у сумі {amount} гривень." for amount in range(10, 30)]
    together = Encoder(minilm).passages(texts)
    cores = torch.get_num_threads()
    torch.set_num_threads(1)
    alone = Encoder(minilm).passages(texts[3:4])
    torch.set_num_threads(cores)
    np.testing.assert_allclose(alone[0], together[3], atol=1e-6)


def test_a_cross_encoder_keeps_its_scores():
    name = "cross-encoder/ms-marco-MiniLM-L6-v2"
    pairs = [("When is a deposit returned?", text) for text in (TEXTS[3], "Fish live in water.", "Rent is due. " * 30)]
    try:
        scores = inference.score_pairs(name, pairs, setting="reranker")
    except InputError as error:
        pytest.skip(str(error))
    expected = CrossEncoder(name, local_files_only=True).predict(pairs, activation_fn=torch.nn.Identity())
    np.testing.assert_allclose(scores, expected, atol=0.3)


@pytest.mark.parametrize(
    ("model", "prefixes"),
    [
        ("intfloat/multilingual-e5-large", E5_PREFIXES),
        ("intfloat/e5-small-v2", E5_PREFIXES),
        ("intfloat/multilingual-e5-large-instruct", E5_INSTRUCT_PREFIXES),
        ("sentence-transformers/sentence-t5-base", {}),
        ("org/base5", {}),
    ],
)
def test_e5_models_are_known_by_name(model, prefixes):
    assert default_prefixes(model) == prefixes


@pytest.mark.parametrize("place", ["E5_small", "models--intfloat--e5-small-v2/snapshots/ffb9", "by its card"])
def test_an_e5_folder_gets_its_prefixes(place, tiny_model, plain_tiny, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / place)
    if place == "by its card":
        (folder / "README.md").write_text('Each input text should start with "query: " or "passage: ".')
    encoder = Encoder(str(folder), exact=True)
    vectors = [encoder.queries(["rent"])[0], encoder.passages(["rent"])[0]]
    expected = plain_tiny.encode(["query: rent", "passage: rent"], normalize_embeddings=True)
    np.testing.assert_allclose(vectors, expected, atol=1e-5)


def test_a_models_own_prompts_are_used(tiny_model, plain_tiny, tmp_path):
    SentenceTransformer(tiny_model, prompts={"query": "find: "}).save(str(tmp_path), create_model_card=False)
    expected = plain_tiny.encode(["find: rent"], normalize_embeddings=True)
    np.testing.assert_allclose(Encoder(str(tmp_path), exact=True).queries(["rent"]), expected, atol=1e-5)


def test_a_prefix_from_the_command_line_keeps_its_space():
    encoder = Encoder.from_settings(
        load_settings(None, parse_assignments(["passage_prefix=doc: ", "query_prefix="])).of(EmbeddingSettings)
    )
    assert (encoder.passage_prefix, encoder.query_prefix) == ("doc: ", "")


def test_odd_texts_give_unit_vectors(tiny_model):
    vectors = Encoder(tiny_model).passages(["", " ", "\0", "a\ud800", "а" * 100_000])
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert len(Encoder("never/loaded").passages([])) == 0


def test_a_model_without_its_vocabulary_is_refused(tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "cut", ignore=shutil.ignore_patterns("token*", "vocab*"))
    with pytest.raises(InputError, match="tokeniser's files are missing"):
        Encoder(str(folder)).passages(["суд"])


def test_a_model_is_loaded_once(tiny_model, tmp_path):
    folder = str(shutil.copytree(tiny_model, Path(tmp_path, "once")))
    loads = inference._prepared.cache_info().misses
    Encoder(folder).passages(["a"])
    Encoder(folder).queries(["b"])
    assert inference._prepared.cache_info().misses == loads + 1
