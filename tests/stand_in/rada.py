"""The Rada's open-data service, made from dated texts of acts, with the limits that it states."""

import json
import re
import time
from datetime import date

from .server import Reply


class Rada:
    """`acts` gives, for a Rada id, the TXT of each edition under its YYYYMMDD.

    An address that asks for a token, comes back too soon or takes too much in a day is blocked.
    """

    def __init__(self, acts, bytes_a_day=200e6, seconds_between=0.0, day_seconds=24 * 3600):
        self.acts, self.bytes_a_day, self.seconds_between = acts, bytes_a_day, seconds_between
        self.day_seconds, self.blocked, self.served = day_seconds, None, []

    def answer(self, path, headers):
        if not path.startswith(("/laws/", "/api/token")):
            return None
        now, reply = time.time(), self._reply(path) or Reply(status=404)
        if path == "/api/token" or headers.get("User-Agent") != "OpenData":
            self.blocked = "no token is given to this address"
        if self.served and now - self.served[-1][0] < self.seconds_between:
            self.blocked = "too soon"
        if sum(size for at, size in self.served if at > now - self.day_seconds) + len(reply.body) > self.bytes_a_day:
            self.blocked = "too much"
        self.served.append((now, 0 if self.blocked else len(reply.body)))
        return Reply(status=403) if self.blocked else reply

    def _reply(self, path):
        if (card := re.fullmatch(r"/laws/card/(.+)\.json", path)) and card[1] in self.acts:
            # As in a real card, the current edition comes first.
            editions = [{"datred": int(day), "size": len(text)} for day, text in self.acts[card[1]].items()]
            return Reply(json.dumps({"eds": editions[-1:] + editions[:-1]}).encode())
        if (text := re.fullmatch(r"/laws/show/(.+?)(?:/ed(\d{8}))?\.txt", path)) and text[1] in self.acts:
            editions = self.acts[text[1]]
            days = [day for day in editions if day <= (text[2] or f"{date.today():%Y%m%d}")]
            return Reply(editions[max(days)]) if days else None
        return None
