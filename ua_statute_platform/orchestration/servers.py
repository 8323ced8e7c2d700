"""Servers as child processes, on loopback, with their logs in the home."""

import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from time import sleep

from ..errors import InputError
from ..store.home import Home

LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Server:
    name: str
    port: int | None
    page: str
    process: subprocess.Popen[bytes]
    log: Path

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port}{self.page}"

    def raise_if_ended(self) -> None:
        if self.process.poll() is not None:
            raise InputError(f"{self.name} has stopped; {self.log} says why")

    def wait_until_listening(self) -> None:
        while self.port and not is_listening(self.port):
            self.raise_if_ended()
            sleep(0.2)


@contextmanager
def start_server(
    name: str,
    module: Sequence[str],
    home: Home,
    environment: Mapping[str, str],
    port: int | None = None,
    page: str = "",
) -> Iterator[Server]:
    """Run `python -m MODULE` while the block runs, and no longer than this process lives."""
    log = home.root / "logs" / f"{name.lower().replace(' ', '-')}.log"
    log.parent.mkdir(exist_ok=True)
    address = ["--host", LOOPBACK, "--port", str(port)] if port else []
    command = [sys.executable, "-m", f"{__package__}.tether", sys.executable, "-m", *module, *address]
    with log.open("wb") as output:
        process = subprocess.Popen(
            command, env=environment, stdin=subprocess.PIPE, stdout=output, stderr=output, start_new_session=True
        )
    with process:
        yield Server(name, port, page, process, log)


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


def is_free(port: int) -> bool:
    """Binding alone would miss a server on all addresses, which macOS lets us share a port with."""
    try:
        socket.create_server((LOOPBACK, port)).close()
    except OSError:
        return False
    return not is_listening(port)


def free_port(preferred: int | None = None) -> int:
    if preferred and is_free(preferred):
        return preferred
    with socket.create_server((LOOPBACK, 0)) as probe:
        return int(probe.getsockname()[1])
