"""Serves a home's `report/` folder, and at `/mlflow` sends the browser on to MLflow's runs."""

import argparse
from contextlib import suppress
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import urlsplit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("folder", "mlflow", "--host", "--port"):
        parser.add_argument(name)
    options = parser.parse_args()

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments: Any) -> None:
            super().__init__(*arguments, directory=options.folder)

        def send_head(self) -> BinaryIO | None:
            # Another name is a page elsewhere that has pointed its own host name at this machine.
            if urlsplit(f"//{self.headers['Host']}").hostname not in (options.host, "localhost"):
                self.send_error(HTTPStatus.FORBIDDEN)
            elif self.path == "/mlflow":
                self.send_response(HTTPStatus.FOUND)
                self.send_header("Location", options.mlflow)
                self.end_headers()
            elif Path(options.folder, "index.html").exists():
                return super().send_head()
            else:
                self.send_error(HTTPStatus.NOT_FOUND, "There is no report yet: materialise the asset report")
            return None

    with suppress(KeyboardInterrupt), ThreadingHTTPServer((options.host, int(options.port)), Handler) as server:
        server.serve_forever()


if __name__ == "__main__":
    main()
