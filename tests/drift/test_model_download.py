from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
from huggingface_hub import constants

from ua_statute_platform.errors import InputError
from ua_statute_platform.text import models
from ua_statute_platform.text.encoder import Encoder

ADVICE = "local folder with --set embedding_model=FOLDER"


@pytest.fixture
def hub(monkeypatch):
    """A stand-in for the hub that is down. It answers only once `serve_forever` is called."""

    class Down(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.server.requests.append(self.path)
            self.send_error(503)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Down) as server:
        server.requests = []
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        yield server


@pytest.fixture
def answering_hub(hub):
    Thread(target=hub.serve_forever, args=(0.01,)).start()
    yield hub
    hub.shutdown()


def test_a_failing_hub_is_asked_once(answering_hub):
    with pytest.raises(InputError, match=ADVICE) as refusal:
        Encoder("nobody/nothing").passages(["a"])
    assert len(answering_hub.requests) == 1
    assert len(str(refusal.value).splitlines()) == 2


def test_a_silent_hub_is_given_up(hub, monkeypatch):
    monkeypatch.setattr(models, "HUB_TIMEOUT_SECONDS", 0.1)
    with pytest.raises(InputError, match=ADVICE):
        Encoder("nobody/nothing").passages(["a"])


def test_offline_mode_gives_the_same_advice(answering_hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match=ADVICE):
        Encoder("nobody/nothing").passages(["a"])
    assert not answering_hub.requests


def test_a_downloaded_model_needs_no_hub_and_telemetry_is_off(minilm, answering_hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
    assert Encoder(minilm, setting="loaded_anew").passages(["a"]).shape == (1, 384)
    assert not answering_hub.requests
    assert constants.HF_HUB_DISABLE_TELEMETRY


def test_a_wrong_folder_is_named(tmp_path):
    with pytest.raises(InputError, match="holds no usable model"):
        Encoder(str(tmp_path)).passages(["a"])
    with pytest.raises(InputError, match="missing is neither a local folder"):
        Encoder(str(tmp_path / "missing")).passages(["a"])
