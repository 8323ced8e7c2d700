"""A loopback server that answers from a function, after whatever faults are planned for a path."""

import threading
import time
from collections import Counter
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from .formats import error_page


@dataclass
class Reply:
    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    sent: int | None = None
    """How many bytes of the body go out before the connection is cut."""
    announced: bool = True
    """Whether Content-Length is sent, without which a cut looks like the end."""


@dataclass
class Seen:
    path: str
    headers: dict
    time: float
    fault: object


FAULTS = {
    "overloaded": lambda good: Reply(error_page("Сервер перевантажений запитами")),
    "overloaded in cp1251": lambda good: Reply(error_page("Сервер перевантажений запитами", "cp1251")),
    "stale link": lambda good: Reply(error_page("Невірне або застаріле посилання")),
    "unknown page": lambda good: Reply(error_page("Тривають технічні роботи")),
    "empty": lambda good: Reply(),
    "429": lambda good: Reply(status=429, headers={"Retry-After": "0"}),
    "404": lambda good: Reply(status=404),
    "500": lambda good: Reply(status=500),
    "502": lambda good: Reply(status=502),
    "503": lambda good: Reply(status=503),
    "cut": lambda good: Reply(good.body, good.status, good.headers, sent=len(good.body) // 2),
    "cut unannounced": lambda good: Reply(good.body, good.status, sent=len(good.body) // 2, announced=False),
    "dropped": lambda good: None,
}
BLOCKS = {
    "captcha": lambda good: Reply(error_page("Введіть суму цифр")),
    "403": lambda good: Reply(status=403),
}
"""A client that is blocked gets these for every address."""


class Server(ThreadingHTTPServer):
    """`plan(path, nth)` gives the fault for a path's nth request: a name, a function of the good reply, or None."""

    def __init__(self, answer, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answer = answer
        self.plan = lambda path, nth: None
        self.seen = []
        self._counts = Counter()
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """Clients hang up on purpose, as on a body that is too large."""

    def reply(self, path, headers):
        with self._lock:
            fault = self.plan(path, self._counts[path])
            self._counts[path] += 1
            self.seen.append(Seen(path, headers, time.monotonic(), fault))
        good = self.answer(path, headers) or Reply(status=404)
        return (FAULTS | BLOCKS).get(fault, fault)(good) if fault else good


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        reply = self.server.reply(unquote(self.path), dict(self.headers))
        self.close_connection = reply is None or reply.sent is not None or not reply.announced
        if reply is None:
            return
        self.send_response(reply.status)
        length = {"Content-Length": len(reply.body)} if reply.announced else {}
        for name, value in (length | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body[: reply.sent] if self.command == "GET" else b"")

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *arguments):
        pass
