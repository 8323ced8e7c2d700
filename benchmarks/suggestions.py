"""`suggest` in a home that holds only the real articles: on lay drafts, on real decisions, and its speed.

The weights were chosen on our own drafts, which a model wrote and labelled, and on the development half of the real
decisions. The reference drafts and the other half took no part.
"""

import argparse
import json
import time
from collections.abc import Iterator
from datetime import date
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

import ua_statute_platform as ua
from ua_statute_platform.codes.catalogue import CODES, CONSTITUTION
from ua_statute_platform.evaluation.queries import as_query
from ua_statute_platform.store.home import Home
from ua_statute_platform.suggestion.answering import Answer
from ua_statute_platform.suggestion.knowledge import Knowledge

from .measuring import UA_STATUTE, best_seconds, measure, reference_data
from .text_quality import is_held_out

DAY = date(2026, 6, 1)
OWN_DRAFTS = Path(__file__).with_name("drafts.model-labelled.jsonl")


def rows_of(file: Path) -> list[dict[str, Any]]:
    return list(map(json.loads, file.read_bytes().splitlines()))


def score_drafts(file: Path, home: Path) -> str:
    ranks, seconds, dismissed = [], [], []
    for draft in rows_of(file):
        started = time.perf_counter()
        found = ua.suggest(draft["text"], date=DAY, home=home, warn=lambda warning: None).to_pylist()
        seconds.append(time.perf_counter() - started)
        if draft["any_of"]:
            right = [f"{row['code']} {row['article']}" in draft["any_of"] for row in found]
            ranks.append(right.index(True) + 1 if any(right) else np.inf if found else np.nan)
        else:
            dismissed.append(not found)
    return (
        f"{np.isfinite(ranks).sum()} of {len(ranks)} have an expected article in the top 10, {ranks.count(1)} first; "
        f"{np.isnan(ranks).sum()} get no good match, as do {sum(dismissed)} of {len(dismissed)} that are not law; "
        f"{median(seconds) * 1000:.0f} ms a draft"
    )


def reciprocal_ranks(knowledge: Knowledge, held_out: bool) -> Iterator[tuple[str, float]]:
    """Each labelled article that has a text, against all that are in force and that the decision does not cite."""
    folder = reference_data() / "decisions"
    labels = {
        row["doc_id"]: {*row["explicit"], *row["implied"]} for row in rows_of(folder / "citations.model-labelled.jsonl")
    }
    for row in (row for row in rows_of(folder / "decisions.jsonl") if is_held_out(str(row["doc_id"])) == held_out):
        day, cited = date.fromisoformat(row["adjudication_date"][:10]), labels.get(row["doc_id"], set())
        ranked = (
            f"{each.code} {each.number}" for _, each in Answer(knowledge, as_query(row["text"]), (), day).ranked()
        )
        places = {name: place for place, name in enumerate(name for name in islice(ranked, 1000)) if name in cited}
        for name in cited:
            code, number = name.split()
            if code != CONSTITUTION and knowledge.texts.find(code, CODES[code].edition_on(day).name, number, day):
                ahead = places.get(name, np.inf) - sum(place < places.get(name, 0) for place in places.values())
                yield str(row["doc_id"]), 1 / (ahead + 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path, help="a folder to keep, since embedding the articles takes minutes")
    parser.add_argument("--held-out", action="store_true")
    options = parser.parse_args()
    ua.ingest(reference_data() / "statutes" / "articles.parquet", options.home)
    ua.run(options.home, select="statute_index")
    print("our own drafts:", score_drafts(OWN_DRAFTS, options.home))
    if options.held_out:
        print("reference drafts:", score_drafts(reference_data() / "decisions" / OWN_DRAFTS.name, options.home))
    knowledge = Knowledge.of_home(Home.existing(options.home))
    for held_out in (False, True)[: 1 + options.held_out]:
        cases, values = zip(*reciprocal_ranks(knowledge, held_out), strict=True)
        mrr = ua.estimate_mean(values, cases)
        half = "held-out" if held_out else "development"
        print(f"{half}: {len(set(cases))} decisions, MRR {mrr.value:.3f} ({mrr.low:.3f}-{mrr.high:.3f})")
    long, short = (
        rows_of(file)[0]["text"] for file in (reference_data() / "decisions" / "decisions.jsonl", OWN_DRAFTS)
    )
    for name, asked in {
        "articles": ["--article", "ЦК 625"],
        "a decision": ["--text", long],
        "facts": ["--text", short],
    }.items():
        seconds = best_seconds(partial(measure, *UA_STATUTE, "suggest", *asked, "--home", options.home))
        print(f"the command on {name}: {seconds:.1f} s")


if __name__ == "__main__":
    main()
