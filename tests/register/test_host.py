import gzip
import time
from contextlib import closing
from email.utils import formatdate

import pytest

from tests.stand_in.server import Reply, Server
from ua_statute_platform.fetching.host import Host, StoppedError, UnavailableError
from ua_statute_platform.fetching.settings import FetchSettings


@pytest.fixture
def server():
    with Server(lambda path, headers: Reply(path.encode())) as running:
        yield running


@pytest.fixture
def other():
    with Server(lambda path, headers: Reply(b"other")) as running:
        yield running


@pytest.fixture
def host(server):
    with closing(Host(server.url, FetchSettings(fetch_backoff_seconds=0.001, fetch_attempts=4), 1e4)) as made:
        yield made


def get(host, address="/a"):
    return host.get(host.url(address), bytes.decode, max_mb=1)


def first_answers(server, reply, times=1):
    server.plan = lambda path, nth: (lambda good: reply) if path == "/a" and nth < times else None


@pytest.mark.parametrize("form", ["{url}/a?b=1", "//{host}/a?b=1", "ftp://user@{host}/a?b=1", " /a?b=1 "])
def test_only_the_path_of_an_address_is_used(host, other, form):
    assert get(host, form.format(url=other.url, host=other.url.removeprefix("http://"))) == "/a?b=1"
    assert not other.seen


def test_a_redirect_is_followed_only_within_the_host(host, server, other):
    first_answers(server, Reply(status=302, headers={"Location": "/b"}))
    assert get(host) == "/b"
    first_answers(server, Reply(status=302, headers={"Location": f"{other.url}/b"}), times=9)
    with pytest.raises(UnavailableError, match="not that host"):
        get(host)
    assert not other.seen
    first_answers(server, Reply(status=302, headers={"Location": "/a"}), times=99)
    with pytest.raises(UnavailableError, match="circle"):
        get(host)


@pytest.mark.parametrize(("status", "requests"), [(500, 4), (429, 4), (404, 3), (400, 1)])
def test_attempts_are_limited(host, server, status, requests):
    first_answers(server, Reply(status=status), times=99)
    with pytest.raises(UnavailableError, match=str(status)):
        get(host)
    assert len(server.seen) == requests


def test_retry_after_holds_back_other_addresses_too(server):
    first_answers(server, Reply(status=429, headers={"Retry-After": "1"}))
    with closing(Host(server.url, FetchSettings(fetch_attempts=1, fetch_backoff_seconds=0), 1e4)) as host:
        with pytest.raises(UnavailableError):
            get(host)
        get(host, "/b")
    assert server.seen[1].time - server.seen[0].time >= 1


@pytest.mark.parametrize("pause", ["86400", formatdate(time.time() + 86400, usegmt=True)], ids=["seconds", "date"])
def test_a_long_retry_after_stops_everything(host, server, pause):
    first_answers(server, Reply(status=503, headers={"Retry-After": pause}))
    for address in ("/a", "/b"):
        with pytest.raises(StoppedError, match="pause"):
            get(host, address)
    assert len(server.seen) == 1


def test_a_body_of_unknown_length_is_believed_when_it_comes_twice(host, server):
    server.plan = lambda path, nth: lambda good: Reply(b"whole", sent=None if nth else 2, announced=False)
    assert get(host) == "whole"


def test_requests_keep_to_the_rate(server):
    started = time.monotonic()
    with closing(Host(server.url, FetchSettings(), requests_per_second=50)) as host:
        for _ in range(11):
            get(host)
    assert server.seen[-1].time - started >= 10 / 50


@pytest.mark.parametrize(
    "reply",
    [
        Reply(bytes(2_000_000)),
        Reply(bytes(2_000_000), announced=False),
        Reply(gzip.compress(bytes(2_000_000)), headers={"Content-Encoding": "gzip"}),
    ],
    ids=["announced", "unannounced", "compressed"],
)
def test_a_body_past_the_limit_is_refused_once(host, server, reply):
    first_answers(server, reply, times=9)
    with pytest.raises(UnavailableError, match="limit of 1 MB"):
        get(host)
    assert len(server.seen) == 1
