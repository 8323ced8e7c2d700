"""`ua-statute qa --retriever bm25` against a plain bm25s script, from the zips to recall, at the official size.

The corpus repeats the stand-in: as many passages and questions as the official data, the largest state as large.
"""

import argparse
import csv
import io
import json
import sys
import zipfile
from itertools import cycle, groupby, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from .measuring import UA_STATUTE, measure, reference_data

PASSAGES, LARGEST_STATE, STATES, QUESTIONS = 1_837_403, 155_974, 48, 6_853
IDS_PER_STATE = 1_000_000


def write_corpus(folder: Path, scale: float) -> None:
    import numpy as np
    import pandas as pd
    import pyarrow as pa
    import pyarrow.csv as arrow_csv

    stand_in = reference_data() / "housing"
    codes = list(pd.read_csv(stand_in / "statutes.tsv.zip", sep="\t").groupby("state"))
    with zipfile.ZipFile(stand_in / "questions.json.zip") as archive:
        known = json.loads(archive.read("questions.json"))
    others = len(np.array_split(np.arange(PASSAGES - LARGEST_STATE), STATES - 1)[0])
    sizes = [*[others] * (STATES - 2), PASSAGES - LARGEST_STATE - others * (STATES - 2), LARGEST_STATE]
    asked = map(len, np.array_split(np.arange(QUESTIONS), STATES))
    questions: list[dict[str, object]] = []
    with (
        zipfile.ZipFile(folder / "statutes.tsv.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("statutes.tsv", "w", force_zip64=True) as table,
    ):
        for number, (size, count) in enumerate(islice(zip(sizes, asked, strict=True), max(1, round(STATES * scale)))):
            (original, code), state, first = codes[number % len(codes)], f"state {number}", number * IDS_PER_STATE
            rows = code.iloc[np.arange(size) % len(code)].assign(state=state, idx=first + np.arange(size))
            options = arrow_csv.WriteOptions(include_header=not number, delimiter="\t")
            arrow_csv.write_csv(pa.Table.from_pandas(rows, preserve_index=False), table, options)
            shift = first - int(code["idx"].iloc[0])
            for question in islice(cycle(each for each in known if each["state"].lower() == original), count):
                gold = [{**each, "statute_idx": each["statute_idx"] + shift} for each in question["statutes"]]
                # Wordings must differ within a state, as the official ones do, or a repeat would be scored only once.
                wording = f"{question['question']} q{len(questions)}"
                questions.append(
                    {**question, "idx": len(questions), "state": state, "question": wording, "statutes": gold}
                )
    (folder / "questions.json").write_text(json.dumps(questions))


def plain_script(folder: Path) -> None:
    """What bm25s's README suggests, streamed a state at a time."""
    import bm25s
    import Stemmer  # type: ignore[import-not-found]

    csv.field_size_limit(2**31 - 1)
    questions, stemmer = json.loads((folder / "questions.json").read_text()), Stemmer.Stemmer("porter")
    found = []
    with zipfile.ZipFile(folder / "statutes.tsv.zip") as archive, archive.open("statutes.tsv") as table:
        lines = csv.DictReader(io.TextIOWrapper(table, "utf-8", newline=""), delimiter="\t")
        for state, group in groupby(lines, lambda row: row["state"]):
            rows, asked = list(group), [question for question in questions if question["state"] == state]
            texts = [row["text"] for row in rows], [question["question"] for question in asked]
            passages, queries = (
                bm25s.tokenize(each, stopwords="en", stemmer=stemmer, show_progress=False) for each in texts
            )
            index = bm25s.BM25(k1=0.9, b=0.4)
            index.index(passages, show_progress=False)
            hits, _ = index.retrieve(queries, k=1000, show_progress=False, n_threads=-1)
            for question, places in zip(asked, hits, strict=True):
                ids = {int(rows[place]["idx"]) for place in places}
                found.append(any(gold["statute_idx"] in ids for gold in question["statutes"]))
    print(json.dumps({"retrievers": {"bm25": {"recall_at_1000_upper": sum(found) / len(found)}}}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="the share of the states to write")
    parser.add_argument("--folder", type=Path, help="keep the corpus here, and use it again")
    parser.add_argument("--plain", action="store_true", help="only run the plain script on the folder")
    options = parser.parse_args()
    if options.plain:
        plain_script(options.folder)
        return
    with TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        if not (folder / "questions.json").exists():
            folder.mkdir(parents=True, exist_ok=True)
            write_corpus(folder, options.scale)
        measure(*UA_STATUTE, "qa", reference_data() / "housing", "--json")  # so that numba's kernels are compiled
        seconds = []
        for name, command in (
            ("ua-statute qa", [*UA_STATUTE, "qa", folder, "--retriever", "bm25", "--json"]),
            ("plain bm25s", [sys.executable, "-m", "benchmarks.housing_bm25", "--plain", "--folder", folder]),
        ):
            cost = measure(*command)
            recall = json.loads(cost.output)["retrievers"]["bm25"]["recall_at_1000_upper"]
            print(
                f"{name}: {cost.seconds:.1f} s, {cost.cpu_seconds:.1f} s of CPU, "
                f"{cost.peak_mb:.0f} MB, Recall@1000 {recall:.3f}",
                flush=True,
            )
            seconds.append(cost.seconds)
    print(f"{seconds[1] / seconds[0]:.1f} times as fast")


if __name__ == "__main__":
    main()
