"""The Rada's open-data service, made from dated texts of acts."""

import json
import re
from datetime import date

from .server import Reply

TOKEN = "stand-in-token"


class Rada:
    """`acts` gives, for a Rada id, the TXT of each edition under its YYYYMMDD."""

    def __init__(self, acts):
        self.acts = acts

    def answer(self, path, headers):
        agent = headers.get("User-Agent")
        if path == "/api/token":
            return Reply(json.dumps({"token": TOKEN}).encode())
        if (card := re.fullmatch(r"/laws/card/(.+)\.json", path)) and card[1] in self.acts:
            editions = [{"datred": int(day)} for day in self.acts[card[1]]]
            return Reply(json.dumps({"eds": editions}).encode()) if agent == TOKEN else Reply(status=403)
        if (text := re.fullmatch(r"/laws/show/(.+?)(?:/ed(\d{8}))?\.txt", path)) and text[1] in self.acts:
            editions = self.acts[text[1]]
            current = max(day for day in editions if day <= f"{date.today():%Y%m%d}")
            return Reply(editions[text[2] or current]) if agent == "OpenData" else Reply(status=403)
        return None
