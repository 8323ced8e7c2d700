"""Extraction against one line of `re.findall`: `python -m benchmarks.extraction [DECISIONS]`.

The extractor remembers no text, only what the name of an act or of a part means. On one core that is forgotten before
each pass.
"""

import json
import re
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import date
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from ua_statute_platform.codes.laws import title_key
from ua_statute_platform.extraction.batches import extract_batch
from ua_statute_platform.extraction.citations import extract_citations
from ua_statute_platform.extraction.law_names import law_titled
from ua_statute_platform.extraction.mentions import forget_names
from ua_statute_platform.extraction.parts import spelt

from .measuring import UA_STATUTE, best_seconds, measure, reference_data

LINE = re.compile(r"(?:ст\.|статт\w+)\s*(\d[\d,\s-]*)(ЦК|КК|ГК|ЦПК|КПК|ГПК|КАС|КУпАП)", re.IGNORECASE)
PASSES = 30
ROW_GROUP = 2000

Decision = tuple[str, date]


def accuracy(folder: Path, rows: list[dict[str, str]]) -> None:
    labels = map(json.loads, (folder / "citations.model-labelled.jsonl").read_bytes().splitlines())
    wanted = {(row["doc_id"], each) for row in labels for each in row["explicit"] + row["implied"]}
    found = {
        (row["doc_id"], f"{citation.code} {citation.article}")
        for row in rows
        for citation in extract_citations(row["text"], row["adjudication_date"])
    }
    precision, recall = (len(found & wanted) / len(each) for each in (found, wanted))
    print(f"{len(rows)} decisions, {len(wanted)} labels: precision {precision:.3f}, recall {recall:.3f}")


def one_core(decisions: list[Decision]) -> None:
    def line() -> None:
        for text, _ in decisions:
            LINE.findall(text)

    def ours() -> None:
        forget_names()
        for text, day in decisions:
            extract_citations(text, day)

    texts, days = zip(*decisions, strict=True)
    table = pa.table({"doc_id": range(len(texts)), "adjudication_date": days, "text": texts})

    def everything() -> None:
        for remembering in (law_titled, spelt, title_key):
            remembering.cache_clear()
        forget_names()
        extract_batch(table)

    # In turns, so that all meet the same load.
    timings = [[_cpu_seconds(call) for call in (line, ours, everything)] for _ in range(PASSES)]
    theirs, *owns = (min(seconds) for seconds in zip(*timings, strict=True))
    megabytes = table["text"].nbytes / 1e6
    for what, own in zip(("codes", "with parts, laws and cases, as tables"), owns, strict=True):
        print(f"one core, {what}: {megabytes / own:.0f} MB/s; line {megabytes / theirs:.0f}; ratio {theirs / own:.2f}")


def _cpu_seconds(call: Callable[[], None]) -> float:
    started = time.process_time()
    call()
    return time.process_time() - started


def whole_command(decisions: list[Decision], size: int, folder: Path) -> None:
    texts, days = zip(*(decisions[place % len(decisions)] for place in range(size)), strict=True)
    file = folder / "decisions.parquet"
    table = pa.table({"doc_id": range(size), "adjudication_date": days, "text": texts})
    # Dictionary encoding, or a page that holds a text twice, would make the repeats nearly free to read.
    pq.write_table(table, file, ROW_GROUP, use_dictionary=False, compression="zstd", write_batch_size=16)
    line = best_seconds(lambda: [LINE.findall(text) for text in texts], repeats=2)
    cost = measure(*UA_STATUTE, "extract", file, output=folder / "citations.jsonl")
    print(
        f"extract on {size:,} decisions ({table['text'].nbytes / 1e6:.0f} MB): {cost.seconds:.1f} s,"
        f" {cost.cpu_seconds:.1f} s of CPU, {cost.peak_mb:.0f} MB; line {line:.1f} s; ratio {line / cost.seconds:.2f}"
    )


def extremes(decisions: list[Decision], folder: Path) -> None:
    together = "\n".join(text for text, _ in decisions)
    texts = {
        "«ст. » and 50,000 numbers": "ст. " + ", ".join(map(str, range(1, 50_001))) + " ЦК України",
        "a decision of 20 MB": together * (20_000_000 // len(together.encode()) + 1),
    }
    for name, text in texts.items():
        started = time.perf_counter()
        extract_citations(text, date(2024, 1, 1))
        print(f"{name}: {time.perf_counter() - started:.2f} s")
    small = folder / "1.txt"
    small.write_text(decisions[0][0], "utf-8")
    print(f"extract on one small file: {best_seconds(lambda: measure(*UA_STATUTE, 'extract', small)):.2f} s")


def main(size: int = 50_000) -> None:
    folder = reference_data() / "decisions"
    rows = [json.loads(line) for line in (folder / "decisions.jsonl").read_bytes().splitlines()]
    decisions = [(row["text"], date.fromisoformat(row["adjudication_date"])) for row in rows]
    accuracy(folder, rows)
    one_core(decisions)
    with tempfile.TemporaryDirectory() as scratch:
        extremes(decisions, Path(scratch))
        whole_command(decisions, size, Path(scratch))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
