import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest

# Synthetic: two small codes that word the same rules alike, among sections on other subjects.
SECTIONS = [
    ("Fisheries", "Nets", "A net may not be set within a mile of a river mouth."),
    ("Fisheries", "Licences", 'The board shall give "written notice"\tof a licence hearing.\nNotice may be by mail.'),
    ("Landlord and Tenant", "Deposits", "The landlord shall return the security deposit within thirty days."),
    ("Landlord and Tenant", "Notice to quit", "A landlord must give the tenant notice to quit before an action."),
    ("Landlord and Tenant", "Restitution", "The sheriff shall execute the writ of restitution by daylight."),
    ("Taxation", "Sales", "A tax is levied on retail sales of goods."),
]
ASKED = [
    ("Must a landlord return the deposit?", "Yes", [2]),
    ("Must a landlord give a tenant notice?", "Yes", [3, 3, 4]),
    ("Can police remove renters at night?", "No", [4]),
]
STATES = {"Ohio": 100, "New York": 200}


@pytest.fixture
def statutes():
    return pd.DataFrame(
        {
            "citation": f"§ {place}",
            "path": f"Title {title} > § {place}. {heading}",
            "state": state.lower(),
            "text": text,
            "idx": first + place,
        }
        for state, first in STATES.items()
        for place, (title, heading, text) in enumerate(SECTIONS)
    )


@pytest.fixture
def questions():
    return [
        {
            "idx": first + number,
            "state": state,
            "question": question,
            "answer": answer,
            "statutes": [{"statute_idx": first + place, "excerpt": SECTIONS[place][2]} for place in gold],
            "original_question": question,
        }
        for state, first in STATES.items()
        for number, (question, answer, gold) in enumerate(ASKED)
    ]


@pytest.fixture
def folder(tmp_path, questions, statutes):
    folder = tmp_path / "житло 'qa' [1]"
    folder.mkdir()
    (folder / "questions.json").write_text(json.dumps(questions))
    statutes.to_csv(folder / "statutes.tsv.zip", sep="\t", index=False)
    return folder


@pytest.fixture(autouse=True)
def _own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("UA_STATUTE_HOME", str(tmp_path / "default home"))


class _Handler(BaseHTTPRequestHandler):
    def handle_any(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(self)
        status, body, headers = self.server.answer(self)
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_GET = do_HEAD = do_POST = handle_any  # noqa: N815

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    """On loopback. Set `answer` to a function from a request to (status, body, headers)."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def chat(server):
    """An OpenAI-compatible endpoint that says `reply(prompt)`; `settings` point at it."""

    def answer(request):
        content = server.reply(json.loads(request.body)["messages"][0]["content"])
        return 200, json.dumps({"choices": [{"message": {"content": content}}]}).encode(), {}

    server.answer, server.reply = answer, lambda prompt: "No"
    server.settings = {"language_model_url": f"{server.url}/v1", "language_model": "mock"}
    return server
