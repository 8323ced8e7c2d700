import pytest

from tests.stand_in.rada import Rada
from tests.stand_in.register import Register
from tests.stand_in.server import Server


@pytest.fixture
def register():
    return Register()


@pytest.fixture
def rada():
    return Rada({})


@pytest.fixture
def server(register, rada):
    with Server(lambda *request: register.answer(*request) or rada.answer(*request)) as running:
        register.url = running.url
        yield running


@pytest.fixture
def home(store, server):
    """A home whose settings point at the stand-in, with next to no waiting."""
    addresses = "".join(f'{name}_url = "{server.url}"\n' for name in ("portal", "register", "rada"))
    haste = "requests_per_second = 1e4\nrada_requests_per_minute = 1e6\nfetch_backoff_seconds = 0.001\n"
    store.home.settings_file.write_text(addresses + haste)
    return store.home.root
