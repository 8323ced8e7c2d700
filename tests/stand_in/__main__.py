"""Serve decisions and statute articles as the official sources would, until interrupted."""

import argparse
import contextlib
import zlib
from collections import defaultdict
from datetime import date

import pandas as pd

from ua_statute_platform.codes.catalogue import CODES
from ua_statute_platform.synthetic.corpus import Corpus
from ua_statute_platform.synthetic.tables import decisions, statute_articles

from .formats import as_act
from .rada import Rada
from .register import Register
from .server import Server


def read_rows(path):
    frame = pd.read_parquet(path) if path.endswith(".parquet") else pd.read_json(path, lines=True, dtype=object)
    return [{name: value for name, value in row.items() if not pd.isna(value)} for row in frame.to_dict("records")]


def synthetic_acts():
    """Every act that `fetch codes` asks for, with the synthetic corpus's articles where it has any."""
    articles = defaultdict(dict)
    for row in statute_articles(Corpus()).to_pylist():
        edition = CODES[row["code"]].edition_on(pd.Timestamp(row["edition"]).date())
        articles[edition][row["article"]] = (row["article"], row["title"], row["text"])
    acts = defaultdict(dict)
    for code in CODES.values():
        for edition in code.editions:
            held = [articles[edition][number] for number in edition.articles if number in articles[edition]]
            text = as_act(code.name, held or [("1", "Завдання", "Синтетичний текст.")])
            for rada_id in edition.rada_ids:
                first, last = edition.rada_days.get(rada_id, (edition.start, edition.end or date.max))
                days = [max(first, edition.start), *([date(date.today().year - 1, 1, 1)] if last == date.max else [])]
                acts[rada_id] |= {f"{day:%Y%m%d}": text for day in days}
    return acts


def is_a_third(row):
    return zlib.crc32(str(row["doc_id"]).encode()) % 3 == 0


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.stand_in", description=__doc__)
    parser.add_argument("table", nargs="?", help="decisions as .jsonl or .parquet; by default the synthetic corpus")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--faults", type=float, default=0.02, help="the share of addresses that fail at first")
    parser.add_argument("--dead", type=int, metavar="YEAR", help="a third of this year's addresses are dead")
    parser.add_argument("--rada-mb", type=float, default=200, help="the Rada's allowance for a day")
    parser.add_argument("--day-seconds", type=float, default=24 * 3600, help="the length of that day")
    arguments = parser.parse_args()

    synthetic = (row for table in decisions(Corpus()) for row in table.to_pylist())
    register = Register(
        row | {"synthetic": True, "dead": str(row["adjudication_date"])[:4] == str(arguments.dead) and is_a_third(row)}
        for row in (read_rows(arguments.table) if arguments.table else synthetic)
    )
    rada = Rada(synthetic_acts(), arguments.rada_mb * 1e6, day_seconds=arguments.day_seconds)
    server = Server(lambda *request: register.answer(*request) or rada.answer(*request), arguments.port)
    register.url, server.plan = server.url, register.misbehaving(arguments.faults)
    print("# For the home's settings.toml")
    for name in ("portal_url", "register_url", "rada_url"):
        print(f'{name} = "{server.url}"')
    print(f"rada_mb_per_day = {arguments.rada_mb * 0.975}")
    print("requests_per_second = 1000\nrada_requests_per_minute = 60000\nfetch_backoff_seconds = 0.01", flush=True)
    with contextlib.suppress(KeyboardInterrupt):
        server.serve_forever()


if __name__ == "__main__":
    main()
