import random
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from ua_statute_platform.store.vector_cache import VectorCache
from ua_statute_platform.text import encoder, inference, precision
from ua_statute_platform.text.encoder import Encoder
from ua_statute_platform.text.models import model_identity

TEXTS = [f"таємниця {number}" for number in range(10)]

WRITER = """
import itertools, pathlib, sys
from ua_statute_platform.store.vector_cache import VectorCache
cache = VectorCache(pathlib.Path(sys.argv[1]))
for step in itertools.count():
    cache.put({b"%s %d %d" % (sys.argv[2].encode(), step, row): bytes([row]) * 1536 for row in range(200)})
    print(step, flush=True)
"""


def test_only_new_texts_reach_the_model(tiny_model, tmp_path, embedded):
    first = Encoder(tiny_model, tmp_path).passages(TEXTS[:6] * 2)
    second = Encoder(tiny_model, tmp_path).passages(TEXTS[::-1])
    assert sorted(embedded) == TEXTS
    assert np.array_equal(second[::-1][:6], first[6:])


def test_the_cache_holds_no_text(tiny_model, tmp_path):
    Encoder(tiny_model, tmp_path).passages(TEXTS)
    stored = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert len(stored) > 10 * 32 * 4
    assert "таємниця".encode() not in stored


def test_another_prefix_or_model_is_not_served_from_the_cache(tiny_model, tmp_path, embedded):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    cache = tmp_path / "cache"
    Encoder(str(folder), cache).passages(["a"])
    Encoder(str(folder), cache, passage_prefix="b ").passages(["a"])
    (folder / "model.safetensors").touch()
    Encoder(str(folder), cache).passages(["a"])
    Encoder(str(folder.rename(tmp_path / "moved")), cache).passages(["a"])
    assert len(embedded) == 3


def test_an_interrupted_call_resumes(tiny_model, tmp_path, embedded, monkeypatch):
    monkeypatch.setattr(encoder, "TEXTS_PER_STEP", 4)
    embed = inference.embed

    def interrupted(*arguments):
        if len(embedded) == 8:
            raise KeyboardInterrupt
        return embed(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(inference, "embed", interrupted)
        Encoder(tiny_model, tmp_path).passages(TEXTS)
    resumed = Encoder(tiny_model, tmp_path).passages(TEXTS)
    assert sorted(embedded) == TEXTS
    np.testing.assert_allclose(resumed, Encoder(tiny_model).passages(TEXTS), atol=1e-6)


def test_a_fully_cached_call_imports_no_model_library(tiny_model, tmp_path):
    Encoder(tiny_model, tmp_path).passages(["a"])
    script = (
        "import sys; from ua_statute_platform.text.encoder import Encoder;"
        "print(Encoder(*sys.argv[1:]).passages(['a']).shape, 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tiny_model, tmp_path], text=True) == "(1, 32) False\n"


def test_writers_killed_side_by_side_keep_every_finished_step(tmp_path):
    file = tmp_path / "vectors.sqlite"
    writers = {
        name: subprocess.Popen([sys.executable, "-c", WRITER, file, name], stdout=subprocess.PIPE) for name in "ab"
    }
    for writer in writers.values():
        assert [writer.stdout.readline() for _ in range(3)] == [b"0\n", b"1\n", b"2\n"]
        time.sleep(0.01)
        writer.kill()
        writer.communicate()
        assert writer.returncode == -signal.SIGKILL
    for name in writers:
        expected = {
            b"%s %d %d" % (name.encode(), step, row): bytes([row]) * 1536 for step in range(3) for row in range(200)
        }
        assert VectorCache(file).get(expected) == expected


def test_each_arithmetic_has_its_own_vectors(tiny_model, tmp_path, embedded, monkeypatch):
    found = set()
    monkeypatch.setattr(inference, "keeps_output", lambda *trial: True)
    for reduce in (precision.to_bfloat16, precision.to_int8, None):
        monkeypatch.setattr(inference, "native_reduction", lambda reduce=reduce: reduce)
        on_this_machine = Encoder(tiny_model, tmp_path, setting=f"loaded for {reduce}")
        on_this_machine.passages(["a"])
        found.add(on_this_machine.arithmetic())
    assert (found, len(embedded)) == ({"cpu-bfloat16", "cpu-int8", "cpu-float32"}, 3)


def test_another_revision_of_a_hub_model_is_not_served_from_the_cache(download, tmp_path, embedded):
    identities = set()
    for revision in ("a" * 40, "b" * 40, "a" * 40):
        download(revision)
        Encoder("some/model", tmp_path).passages(["a"])
        identities.add(model_identity("some/model"))
    assert len(identities) == len(embedded) == 2


def test_whichever_byte_is_altered_the_cache_gives_right_vectors_or_none(tmp_path):
    file, noise = tmp_path / "vectors.sqlite", random.Random(0)
    vectors = {noise.randbytes(16): noise.randbytes(128) for _ in range(5)}
    VectorCache(file).put(vectors)
    sound = file.read_bytes()
    for place in noise.sample([place for place, byte in enumerate(sound) if byte], 60):
        file.write_bytes(sound[:place] + bytes([sound[place] ^ 0x10]) + sound[place + 1 :])
        assert VectorCache(file).get(vectors).items() <= vectors.items()
    for damaged in (sound[: len(sound) // 2], b"not a database" * 100):
        file.write_bytes(damaged)
        assert VectorCache(file).get(vectors) == {}
        VectorCache(file).put(vectors)
        assert VectorCache(file).get(vectors) == vectors
